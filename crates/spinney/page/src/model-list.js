// The searchable list of models, by folder.

import { visit } from "./address.js";
import { diagnosticTag } from "./diagnostics.js";
import { element, fill, nameSpan, splitPath } from "./dom.js";

/** @import { Model } from "../types/protocol.js" */

export class ModelList {
  #search = element("input", { type: "search", placeholder: "Search models", ariaLabel: "Search" });
  #list = element("div", { id: "models" });
  #sheet = element("button", { id: "open-sheet", className: "row" }, "All thumbnails");
  elements = [this.#search, this.#sheet, this.#list];
  #onFilter;
  /** @type {Model[]} */
  #models = [];
  /** @type {Map<string, HTMLElement>} */
  #rows = new Map();
  /** @type {string | null} */
  #selected = "";

  /** @param {(found: Model[]) => void} onFilter Takes the models that match the search. */
  constructor(onFilter) {
    this.#onFilter = onFilter;
    this.#sheet.onclick = () => visit("view", "sheet");
    this.#search.oninput = () => this.#render();
    this.#search.onkeydown = ({ key }) => key !== "Enter" || [...this.#rows.values()][0]?.click();
  }

  /** @param {Model[]} models */
  setModels(models) {
    this.#models = models;
    this.#sheet.hidden = models.length < 2;
    this.#render();
  }

  /** @param {string | null} name Null for the sheet. */
  mark(name) {
    const isNew = name !== this.#selected;
    this.#selected = name;
    this.#sheet.ariaCurrent = String(name === null);
    for (const [other, row] of this.#rows) row.ariaCurrent = String(other === name);
    // A save must not scroll the list away from someone who is reading it.
    if (isNew && name !== null) this.#rows.get(name)?.scrollIntoView({ block: "nearest" });
  }

  #render() {
    const words = fold(this.#search.value).split(/\s+/);
    const found = this.#models.filter(({ name }) => words.every((it) => fold(name).includes(it)));
    this.#rows.clear();
    const folders = [...Map.groupBy(found, ({ name }) => splitPath(name)[0])];
    const rows = folders.flatMap(([folder, models]) => [
      folder && element("h3", { title: folder }, folder),
      ...models.map((model) => this.#row(model)),
    ]);
    fill(this.#list, rows, found.length === 0 && element("p", { className: "none" }, "No models"));
    this.mark(this.#selected);
    this.#onFilter(found);
  }

  /** @param {Model} model */
  #row({ name, diagnostics }) {
    const row = element(
      "button",
      { className: "row", title: name, onclick: () => visit("model", name) },
      nameSpan(splitPath(name)[1]),
      diagnosticTag(diagnostics),
    );
    this.#rows.set(name, row);
    return row;
  }
}

/** Drops case and accents. @param {string} text */
function fold(text) {
  return text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
}
