// Puts the API's names and numbers into words.

const TERMS = {
  name: "The text names it",
  translated_name: "By its name in another language",
  other_name: "By a variant of its name",
  code: "By its code",
  typo: "Letters were changed to match",
  typo_share: "Share of the name that was changed",
  typo_at_start: "The first letter was changed",
  words_left_over: "Words are left over beside its name",
  not_leading: "Its name does not open the part",
  context_only: "The text asks for something finer",
  unsupported_guess: "Nothing else backs this reading",
  unsupported_start: "Only the first words match",
  unsupported_typo: "Nothing else backs the respelling",
  other_tag: "The parser took the words for something else",
  tagged_as_area: "The parser saw a region or country",
  in_street: "The parser saw a street",
  span_doubt: "The parser doubts this part",
  untagged_words: "Some words have no tag",
  unsure_spans: "The parser doubts the parts",
  unmatched_places: "A place beside it is unknown",
  other_reading: "It needs another reading of the text",
  reading_odds: "Odds of that reading",
  parsed_country: "The text looks like another country's",
  parsed_country_without_street: "The text looks like another country's",
  population: "Population",
  population_at_anchor: "Size matters less with a postcode",
  population_alone: "Size matters more for a bare name",
  population_of_context: "Population",
  unknown_population: "Its population is unknown",
  is_country: "It is a whole country",
  is_region: "It is a whole region",
  is_county: "It is a whole county",
  in_country: "In the stated country",
  address_found: "The house is in the data",
  interpolation_found: "The number fits the street",
  intersection_found: "The streets meet here",
  street_found: "The street is in the data",
  in_region: "In the stated region",
  in_county: "In the stated county",
  near_named_town: "Near a town that the text names",
  town_with_region: "A town given with its region",
  anchor: "Near the postcode",
  full_postcode: "The full postcode is known",
  served_by_postcode: "The postcode serves it",
  postcode_alone: "Only the postcode points here",
  town_ignored: "The text names a town as well",
  away_from_postcode: "Far from the postcode",
  outside_country: "Outside the stated country",
  outside_region: "Outside the stated region",
  country_hint: "In the hinted country",
  focus: "Near the suggestion that you chose",
  country_posterior: "Its country has this postcode",
};
const LAYERS = { postalcode: "postcode", interpolation: "interpolated address" };

export const tagName = (tag) => tag.replaceAll("_", " ");
export const layerName = (layer) => LAYERS[layer] ?? layer;
// Terms come and go with releases, so an unknown one goes by its own name.
export const termName = (term) => TERMS[term] ?? tagName(term).replace(/^./, (first) => first.toUpperCase());

/** Rounds down, so that only certainty reads as 100%. */
export const percent = (share) => `${Math.floor(Math.round(share * 1e4) / 100)}%`;
export const signed = (number) => `${number < 0 ? "−" : "+"}${Math.abs(number).toFixed(2)}`;
export const position = (lat, lon) => `${lat.toFixed(4)}, ${lon.toFixed(4)}`;
export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

export function distance(metres) {
  if (metres < 1000) return `${metres} m`;
  return `${(metres / 1000).toLocaleString("en", { maximumFractionDigits: metres < 10000 ? 1 : 0 })} km`;
}

export function fallbackNote(layer) {
  if (layer === "interpolation") return "This number is not listed, so its position is estimated.";
  return `Not all of the text was found. This is its ${layerName(layer)}.`;
}

/** What a place's label says beyond its name. */
export function surroundings({ name, label }) {
  return label.startsWith(name) ? label.slice(name.length).replace(/^[, ]+/, "") : label;
}
