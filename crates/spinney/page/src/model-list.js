// The searchable list of models, by folder.

import { element, fill, span, splitPath } from "./dom.js";

/** @import { Model } from "../types/protocol.js" */

export class ModelList {
  #search = element("input", { type: "search", placeholder: "Search models", ariaLabel: "Search" });
  #list = element("div", { id: "models" });
  elements = [this.#search, this.#list];
  #onSelect;
  /** @type {Model[]} */
  #models = [];
  /** @type {Map<string, HTMLElement>} */
  #rows = new Map();
  #selected = "";

  /** @param {(name: string) => void} onSelect */
  constructor(onSelect) {
    this.#onSelect = onSelect;
    this.#search.oninput = () => this.#render();
    this.#search.onkeydown = ({ key }) => key !== "Enter" || [...this.#rows.values()][0]?.click();
  }

  /** @param {Model[]} models */
  setModels(models) {
    this.#models = models;
    this.#render();
  }

  /** @param {string} name */
  mark(name) {
    this.#selected = name;
    for (const [other, row] of this.#rows) row.ariaCurrent = String(other === name);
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
  }

  /** @param {Model} model */
  #row({ name, diagnostics }) {
    const severity = diagnostics.some((it) => it.severity === "error") ? "error" : "warning";
    const row = element(
      "button",
      { className: "row", title: name, onclick: () => this.#onSelect(name) },
      span("name", splitPath(name)[1]),
      diagnostics.length > 0 && span(`tag ${severity}`, String(diagnostics.length)),
    );
    this.#rows.set(name, row);
    return row;
  }
}

/** Drops case and accents. @param {string} text */
function fold(text) {
  return text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
}
