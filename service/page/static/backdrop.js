// What the map shows under the places: the operator's tiles, or else bundled outlines and the gazetteer's own names.

import { Latest } from "./api.js";
import { element } from "./elements.js";

// Closer than this, the outlines' coasts would put towns in the sea.
const LAST_OUTLINE_ZOOM = 10;
const FIRST_TOWN_ZOOM = 8;
const FIRST_HOUSE_ZOOM = 16;
const NAMES_ASKED = 50;
const NAMES_PAUSE_MS = 150;
// In pixels, around a point: the room for a pin with its label, and for a name.
const PIN_ROOM = [
  [-90, -40],
  [90, 14],
];
const nameRoom = (name) => [
  [-10, -12],
  [20 + 7.5 * name.length, 12],
];

export function drawTiles(map, url) {
  const host = url.match(/\/\/(?:[^/]*\{s\}[^/.]*\.)?([^/]+)/)?.[1] ?? location.host;
  // Leaflet reads a credit as markup.
  L.tileLayer(url, { maxZoom: 19, attribution: element("span", "", `Tiles: ${host}`).outerHTML }).addTo(map);
}

export async function drawOutlines(map) {
  map.createPane("outlines").style.zIndex = 300;
  map.on("zoomend", () => map.getContainer().classList.toggle("close", map.getZoom() > LAST_OUTLINE_ZOOM));
  const world = await (await fetch("page/vendor/countries.json")).json();
  const rings = topojson
    .feature(world, world.objects.countries)
    .features.flatMap(({ geometry }) =>
      geometry?.type === "Polygon" ? [geometry.coordinates] : (geometry?.coordinates ?? []),
    )
    .flatMap((polygon) => polygon.map(unbroken));
  const renderer = L.svg({ pane: "outlines", padding: 0.5 });
  for (const turn of [-360, 0, 360]) {
    const turned = rings.map((ring) => ring.map(([lon, lat]) => [lat, lon + turn]));
    L.polygon(turned, { renderer, className: "land", interactive: false }).addTo(map);
  }
  map.attributionControl.addAttribution("Natural Earth");
}

/** A ring that runs on past the antimeridian instead of jumping back. One around the pole is closed through it. */
function unbroken(ring) {
  let last = ring[0][0];
  const points = ring.map(([lon, lat]) => [(last = lon + 360 * Math.round((last - lon) / 360)), lat]);
  return Math.abs(last - ring[0][0]) < 180 ? points : [...points, [last, -90], [ring[0][0], -90]];
}

/** Names what lies around the map's centre, keeping clear of the points that `taken` gives. */
export function nameSurroundings(map, taken) {
  const names = L.layerGroup().addTo(map);
  const questions = new Latest();

  async function ask() {
    const centre = map.getCenter();
    const layers = map.getZoom() >= FIRST_HOUSE_ZOOM ? "address" : "locality";
    const where = { lat: centre.lat, lon: centre.wrap().lng, limit: NAMES_ASKED, layers };
    // They are only scenery: without them the page still works.
    const answer = await questions.get("reverse", where).catch(() => null);
    if (!answer) return;
    names.clearLayers();
    const around = (point, room) => L.bounds(room.map((corner) => map.project(point).add(corner)));
    const used = taken().map((point) => around(point, PIN_ROOM));
    for (const { geometry, properties } of answer.features) {
      const point = L.GeoJSON.coordsToLatLng(geometry.coordinates);
      const room = around(point, nameRoom(properties.name));
      if (used.some((other) => other.overlaps(room))) continue;
      used.push(room);
      const icon = L.divIcon({ className: "town", html: element("bdi", "", properties.name), iconSize: [6, 6] });
      L.marker(point, { icon, interactive: false, keyboard: false, pane: "shadowPane" }).addTo(names);
    }
  }

  map.on("zoomstart", () => names.clearLayers());
  map.on("moveend", () => questions.after(NAMES_PAUSE_MS, () => map.getZoom() >= FIRST_TOWN_ZOOM && ask()));
}
