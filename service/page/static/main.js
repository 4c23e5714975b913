// Wires the page together. Nothing that is typed goes into the page's URL or the browser's storage.

import { Latest, Refusal, useKey } from "./api.js";
import { byId } from "./elements.js";
import { PlaceMap } from "./map.js";
import { showParts } from "./parts.js";
import { markSelected, showPlaces } from "./places.js";
import { Suggestions } from "./suggestions.js";
import { counted, position } from "./wording.js";

const TYPING_PAUSE_MS = 400;
// A half-typed name is easily taken for some other place's misspelt one.
const LEAST_CONFIDENCE_WHILE_TYPING = 0.8;
const UNAUTHORIZED = 401;

const address = byId("address");
const questions = new Latest();
const suggestions = new Suggestions(address, byId("suggestions"), search);
const map = new PlaceMap(byId("map"), { onPoint: reverse, onSelect: select, onFault: showError });
let askAgain = search;

/** Geocodes the field's text. `chosen` is the suggestion that the text came from, if any. */
async function search(chosen, isTyping = false) {
  askAgain = () => search(chosen);
  if (!address.value.trim()) return clear();
  const [lon, lat] = chosen?.geometry.coordinates ?? [];
  const answer = await ask("geocode", { q: address.value, debug: true, ...(chosen && { lat, lon }) });
  if (!answer) return;
  if (isTyping && !(answer.features[0]?.properties.confidence >= LEAST_CONFIDENCE_WHILE_TYPING)) {
    return show({ parse: answer.parse, features: [] }, "Press Enter to search, or choose a suggestion.");
  }
  const isChosen = ({ properties }) => properties.id === chosen?.properties.id;
  // Namesakes can share a label, so the search for one does not always find the place that was chosen.
  const features = chosen && !answer.features.some(isChosen) ? [chosen, ...answer.features] : answer.features;
  const status = features.length ? counted(features.length, "place") : "No place found. Try adding a town or postcode.";
  show({ ...answer, features }, status);
  if (chosen) select(features.findIndex(isChosen), false);
}

async function reverse(lat, lon) {
  askAgain = () => reverse(lat, lon);
  const answer = await ask("reverse", { lat, lon });
  if (!answer) return;
  const count = answer.features.length;
  show(answer, `${count ? counted(count, "place") : "No place"} near ${position(lat, lon)}`, [lat, lon]);
}

/** Gives null if the answer came too late, or was an error, which is then on show. */
async function ask(path, parameters) {
  try {
    return await questions.get(path, parameters);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    show({ features: [] }, "");
    showError(error.message);
    if (error.status === UNAUTHORIZED) askForKey();
    return null;
  }
}

function show({ features, parse, debug }, status, asked) {
  showError("");
  byId("status").textContent = status;
  byId("welcome").hidden = Boolean(status);
  showParts(parse);
  showPlaces(features, debug?.candidates ?? [], select);
  map.show(features, asked);
  select(0, false);
}

function clear() {
  questions.cancel();
  show({ features: [] }, "");
}

function select(index, zoom = true) {
  markSelected(index);
  map.markSelected(index);
  if (zoom) map.zoomTo(index);
}

function showError(message) {
  byId("error").textContent = message;
}

function askForKey() {
  showError(byId("key").value ? "The server does not accept that API key." : "This server needs an API key.");
  byId("unlock").hidden = false;
}

address.addEventListener("input", () => questions.after(TYPING_PAUSE_MS, () => search(null, true)));

byId("search").addEventListener("submit", (event) => {
  event.preventDefault();
  suggestions.close();
  search();
});

byId("unlock").addEventListener("submit", (event) => {
  event.preventDefault();
  useKey(byId("key").value.trim());
  byId("unlock").hidden = true;
  address.focus();
  askAgain();
});

for (const example of byId("welcome").querySelectorAll("button")) {
  example.addEventListener("click", () => {
    address.value = example.textContent;
    // The button is about to be hidden, and would take the focus with it.
    address.focus();
    search();
  });
}
