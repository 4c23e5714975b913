// Shows a parsed text: each part in its tag's colour, with the words that have no tag between them.

import { byId, element } from "./elements.js";
import { percent, tagName } from "./wording.js";

const DOUBTFUL = 0.8;
const WORD = /[\p{L}\p{N}]/u;
const countryNames = new Intl.DisplayNames("en", { type: "region" });

/** Hides the parts if `parse` is null. */
export function showParts(parse) {
  byId("parse").hidden = !parse;
  if (!parse) return;
  // The API's offsets count code points, and a string's own count UTF-16 units.
  const characters = Array.from(parse.text);
  const items = [];
  let end = 0;
  for (const span of parse.spans) {
    items.push(untagged(characters.slice(end, span.start).join("")), tagged(span));
    end = span.end;
  }
  items.push(untagged(characters.slice(end).join("")));
  byId("parts").replaceChildren(...items.filter(Boolean));
  const country = parse.country_code ? `${countryNames.of(parse.country_code)} · ` : "";
  byId("parse-summary").textContent = `${country}${percent(parse.confidence)} sure of the whole`;
}

function tagged({ tag, text, confidence }) {
  const caption = element("small", "", `${tagName(tag)} `, element("span", "", percent(confidence)));
  const item = element("li", confidence < DOUBTFUL ? "doubtful" : "", element("bdi", "", text), caption);
  item.dataset.tag = tag;
  return item;
}

function untagged(text) {
  return WORD.test(text) && element("li", "untagged", element("bdi", "", text.trim()), element("small", "", "no tag"));
}
