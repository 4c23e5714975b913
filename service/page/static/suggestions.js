// The address field's list of suggestions, after the ARIA combobox pattern: the focus stays in the field.

import { Latest } from "./api.js";
import { element } from "./elements.js";
import { layerName } from "./wording.js";

const PAUSE_MS = 100;
const LIMIT = 6;
const NONE = -1;

export class Suggestions {
  #questions = new Latest();
  #features = [];
  #active = NONE;

  constructor(input, list, onChoose) {
    Object.assign(this, { input, list, onChoose });
    input.addEventListener("input", () => {
      this.#activate(NONE);
      this.#questions.after(PAUSE_MS, () => this.#ask());
    });
    input.addEventListener("keydown", (event) => this.#onKey(event));
    input.addEventListener("blur", () => this.close());
    // Or the field would lose the focus, and close the list, before the click arrived.
    list.addEventListener("mousedown", (event) => event.preventDefault());
  }

  close() {
    this.#questions.cancel();
    this.#show([]);
  }

  async #ask() {
    const q = this.input.value;
    if (!q.trim()) return this.close();
    // The search for the same text follows, and it reports any error.
    const answer = await this.#questions.get("autocomplete", { q, limit: LIMIT }).catch(() => ({ features: [] }));
    if (answer) this.#show(answer.features);
  }

  #show(features) {
    this.#features = features;
    this.list.replaceChildren(...features.map((feature, index) => this.#option(feature, index)));
    this.list.hidden = !features.length;
    this.input.ariaExpanded = String(features.length > 0);
    this.#activate(NONE);
  }

  #option({ properties }, index) {
    const option = element(
      "li",
      "",
      element("bdi", "", properties.label),
      element("small", "", layerName(properties.layer)),
    );
    option.id = `suggestion-${index}`;
    option.setAttribute("role", "option");
    option.addEventListener("click", () => this.#choose(index));
    return option;
  }

  #activate(index) {
    this.#active = index;
    [...this.list.children].forEach((option, own) => option.setAttribute("aria-selected", own === index));
    if (index === NONE) return this.input.removeAttribute("aria-activedescendant");
    this.input.setAttribute("aria-activedescendant", this.list.children[index].id);
    this.list.children[index].scrollIntoView({ block: "nearest" });
  }

  #choose(index) {
    const feature = this.#features[index];
    this.input.value = feature.properties.label;
    this.close();
    this.onChoose(feature);
  }

  #onKey(event) {
    // An input method, as for Japanese, needs these keys itself.
    if (event.isComposing) return;
    const count = this.#features.length;
    if (event.key === "ArrowDown" && !count) this.#ask();
    else if (event.key === "ArrowDown") this.#activate((this.#active + 1) % count);
    else if (event.key === "ArrowUp" && count) this.#activate((this.#active > 0 ? this.#active : count) - 1);
    else if (event.key === "Enter" && this.#active !== NONE) this.#choose(this.#active);
    else if (event.key === "Escape") this.close();
    else return;
    event.preventDefault();
  }
}
