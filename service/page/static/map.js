// The map: numbered places in their circles of uncertainty, and the point that was asked about.

import { drawOutlines, drawTiles, nameSurroundings } from "./backdrop.js";
import { byId, element } from "./elements.js";

const WORLD = { center: [28, 8], zoom: 2, minZoom: 1, maxZoom: 19 };
const CLOSEST_FIT = 17;
// Without tiles or streets there is little to see closer than this.
const CLOSE_ZOOM = 10;
const MARGIN = 56;
const PIN_SIZE = [26, 26];
// The second click of a double click zooms, and asks nothing.
const DOUBLE_CLICK_MS = 250;

export class PlaceMap {
  #map;
  #drawn = L.layerGroup();
  #places = [];
  #hasTiles;

  /** `onPoint` is given a latitude and a longitude, and `onSelect` a place's index. */
  constructor(container, { onPoint, onSelect, onFault }) {
    this.onSelect = onSelect;
    const map = (this.#map = L.map(container, { ...WORLD, zoomControl: false, worldCopyJump: true }));
    map.attributionControl.setPrefix("Leaflet");
    L.control.zoom({ position: "bottomright" }).addTo(map);
    L.control.scale({ imperial: false }).addTo(map);
    this.#drawn.addTo(map);
    this.#hasTiles = Boolean(container.dataset.tileUrl);
    if (this.#hasTiles) drawTiles(map, container.dataset.tileUrl);
    else {
      drawOutlines(map).catch(() => onFault("The map's outlines could not be loaded."));
      nameSurroundings(map, () => this.#places.map(({ pin }) => pin.getLatLng()));
    }

    const askAt = (point) => onPoint(point.lat, point.wrap().lng);
    let firstClick;
    map.on("click dblclick", ({ type, latlng }) => {
      clearTimeout(firstClick);
      if (type === "click") firstClick = setTimeout(() => askAt(latlng), DOUBLE_CLICK_MS);
    });
    map.on("keydown", ({ originalEvent }) => originalEvent.key === "Enter" && askAt(map.getCenter()));
    byId("at-centre").addEventListener("click", () => askAt(map.getCenter()));
    new ResizeObserver(() => map.invalidateSize()).observe(container);
  }

  /** `asked` is the point of a reverse search. A close view that holds its first place stays as the user left it. */
  show(features, asked) {
    this.#drawn.clearLayers();
    this.#places = features.map((feature, index) => this.#draw(feature, index));
    if (asked) {
      const icon = L.divIcon({ className: "asked", iconSize: [14, 14] });
      L.marker(asked, { icon, interactive: false, keyboard: false, zIndexOffset: 2000 }).addTo(this.#drawn);
    }
    if (!features.length) return;
    const bounds = L.latLngBounds(asked ? [asked] : []);
    for (const { circle, pin } of this.#places) bounds.extend(asked ? pin.getLatLng() : circle.getBounds());
    const isInView = this.#map.getBounds().contains(this.#places[0].pin.getLatLng());
    if (asked && isInView && this.#map.getZoom() >= CLOSE_ZOOM) return;
    this.#fit(bounds, this.#hasTiles || features[0].properties.street ? CLOSEST_FIT : CLOSE_ZOOM);
  }

  markSelected(index) {
    this.#places.forEach(({ pin, circle }, own) => {
      for (const layer of [pin, circle]) layer.getElement().classList.toggle("selected", own === index);
      pin.setZIndexOffset(own === index ? 1000 : -own);
      if (own === index) pin.openTooltip();
      else pin.closeTooltip();
    });
  }

  zoomTo(index) {
    this.#fit(this.#places[index].circle.getBounds().pad(0.5), CLOSEST_FIT);
  }

  #draw({ geometry, properties }, index) {
    const point = L.GeoJSON.coordsToLatLng(geometry.coordinates);
    const circle = L.circle(point, { radius: properties.uncertainty_m, className: "uncertainty", interactive: false });
    const icon = L.divIcon({ className: "pin", html: element("span", "", String(index + 1)), iconSize: PIN_SIZE });
    // The list has a button for each place, so the pins need not lengthen the way through the page.
    const pin = L.marker(point, { icon, keyboard: false }).on("click", () => this.onSelect(index));
    // Leaflet would read a string as markup.
    const name = element("bdi", "", [...new Set([properties.name, properties.locality ?? properties.name])].join(", "));
    pin.bindTooltip(name, { permanent: true, direction: "top", offset: [0, -10] });
    this.#drawn.addLayer(circle).addLayer(pin);
    return { pin, circle };
  }

  #fit(bounds, maxZoom) {
    // On a wide screen the parts lie over the top of the map.
    const covered = byId("parse").getBoundingClientRect().bottom - this.#map.getContainer().getBoundingClientRect().top;
    const paddingTopLeft = [MARGIN, MARGIN + (byId("parse").hidden ? 0 : Math.max(covered, 0))];
    this.#map.fitBounds(bounds, { maxZoom, paddingTopLeft, paddingBottomRight: [MARGIN, MARGIN], animate: false });
  }
}
