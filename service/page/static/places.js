// The ranked list of places, each with the reasons for its rank.

import { byId, element } from "./elements.js";
import { distance, fallbackNote, layerName, percent, position, signed, surroundings, termName } from "./wording.js";

const SMALLEST_TERM = 0.005;

/** `candidates` are those of `debug=true`, best first. */
export function showPlaces(features, candidates, onSelect) {
  const scored = features.map(({ properties }) => candidates.find(({ id }) => id === properties.id));
  const largest = Math.max(...scored.flatMap((one) => (one ? worths(one) : [])).map(([, worth]) => Math.abs(worth)));
  const items = features.map((feature, index) => {
    const why = scored[index] ? termTable(scored[index], largest) : plainReason(feature.properties);
    return element("li", "place", heading(feature, index, onSelect), element("div", "more", facts(feature), why));
  });
  byId("places").replaceChildren(...items);
}

export function markSelected(index) {
  [...byId("places").children].forEach((item, own) => {
    item.querySelector("button").setAttribute("aria-expanded", own === index);
    item.querySelector(".more").hidden = own !== index;
  });
}

function heading({ properties: place }, index, onSelect) {
  const reach = "distance_m" in place ? `${distance(place.distance_m)} away` : `± ${distance(place.uncertainty_m)}`;
  const button = element(
    "button",
    "",
    element("span", "rank", String(index + 1)),
    element("span", "names", element("bdi", "name", place.name), element("bdi", "around", surroundings(place))),
    element(
      "span",
      "figures",
      element("span", "confidence", percent(place.confidence)),
      element("span", "around", `${layerName(place.layer)}, ${reach}`),
    ),
  );
  button.addEventListener("click", () => onSelect(index));
  return button;
}

function facts({ geometry, properties: place }) {
  const [lon, lat] = geometry.coordinates;
  const isCoarser = place.match === "fallback" && !("distance_m" in place);
  return element(
    "div",
    "facts",
    element("p", "", `${position(lat, lon)} · ${place.source}`),
    isCoarser && element("p", "fallback", fallbackNote(place.layer)),
  );
}

/** What each term adds to the score, the most helpful first. */
function worths({ terms }) {
  return Object.entries(terms)
    .map(([term, { value, weight }]) => [term, value * weight])
    .filter(([, worth]) => Math.abs(worth) >= SMALLEST_TERM)
    .sort(([, one], [, other]) => other - one);
}

function termTable(candidate, largest) {
  const rows = worths(candidate).map(([term, worth]) => {
    const bar = element("span", worth < 0 ? "bar against" : "bar");
    bar.style.width = `${(100 * Math.abs(worth)) / largest}%`;
    return row(termName(term), bar, worth);
  });
  const total = element("tfoot", "", row("Score", "", candidate.score));
  return element("table", "why", element("caption", "", "Why it ranks here"), element("tbody", "", ...rows), total);
}

function row(name, bar, worth) {
  const header = element("th", "", name);
  header.scope = "row";
  return element("tr", "", header, element("td", "", bar), element("td", "", signed(worth)));
}

function plainReason(place) {
  if (!("distance_m" in place)) return element("p", "why", "It matches what you typed or chose.");
  const reason = place.distance_m ? `Ranked by distance: it is ${distance(place.distance_m)} from` : "It contains";
  return element("p", "why", `${reason} your point.`);
}
