// The prefab's entities as a tree, above the details of the selected one.

import { element, fill, nameSpan, span } from "./dom.js";
import { entityDetails } from "./entity-details.js";

/** @import { Entity } from "../types/prefab.js" */

/** A larger tree starts folded, and its rows are made as it is opened. */
const MOST_UNFOLDED = 300;

export class EntityTree {
  #tree = element("div", { id: "entities" });
  #details = element("div", { id: "entity" });
  elements = [this.#tree, this.#details];
  #onPick;
  /** @type {Entity[]} */
  #entities = [];
  /** @type {string[]} Paths, which outlast a reload as indices do not. */
  #keys = [];
  /** @type {Map<number | null, number[]>} */
  #children = new Map();
  /** @type {Map<string, boolean>} */
  #isOpen = new Map();
  /** @type {Map<number, HTMLElement>} */
  #rows = new Map();
  /** @type {string | null} */
  #picked = null;

  /** @param {(index: number | null) => void} onPick */
  constructor(onPick) {
    this.#onPick = onPick;
  }

  /** @param {Entity[]} entities @param {boolean} isReload Whether to keep folds and selection. */
  setEntities(entities, isReload) {
    if (!isReload) this.#isOpen.clear();
    this.#entities = entities;
    this.#keys = uniquePaths(entities);
    this.#children = Map.groupBy(entities.keys(), (index) => entities[index].parent ?? null);
    this.#rows.clear();
    fill(this.#tree, this.#branches(null));
    this.#pick(isReload ? this.#picked : null);
  }

  /** Selects an entity, and unfolds and scrolls to its row. @param {number | null} index */
  reveal(index) {
    if (index === null) return this.#pick(null);
    let above = this.#entities[index].parent;
    for (; above !== null; above = this.#entities[above].parent) {
      this.#isOpen.set(this.#keys[above], true);
    }
    this.#picked = this.#keys[index];
    this.setEntities(this.#entities, true);
    this.#rows.get(index)?.scrollIntoView({ block: "nearest" });
  }

  /** @param {string | null} key */
  #pick(key) {
    this.#picked = key;
    const index = key === null ? -1 : this.#keys.indexOf(key);
    const shown = Math.max(index, 0);
    for (const [other, row] of this.#rows) row.ariaCurrent = String(other === shown);
    fill(this.#details, this.#entities.length > 0 && entityDetails(this.#entities[shown]));
    this.#onPick(index < 0 ? null : index);
  }

  /** @param {number | null} parent @returns {HTMLElement[]} */
  #branches(parent) {
    return (this.#children.get(parent) ?? []).map((index) => {
      const key = this.#keys[index];
      const below = element("div", { className: "below" });
      const fold = element("button", { className: "fold", ariaLabel: "Children" });
      /** @param {boolean} isOpen */
      const open = (isOpen) => {
        this.#isOpen.set(key, isOpen);
        fold.ariaExpanded = String(isOpen);
        below.hidden = !isOpen;
        if (isOpen && !below.hasChildNodes()) fill(below, this.#branches(index));
      };
      fold.disabled = !this.#children.has(index);
      fold.onclick = () => open(!this.#isOpen.get(key));
      open(this.#isOpen.get(key) ?? this.#entities.length <= MOST_UNFOLDED);
      return element("div", { className: "branch" }, fold, this.#row(index), below);
    });
  }

  /** @param {number} index */
  #row(index) {
    const { name, hidden, components } = this.#entities[index];
    const key = this.#keys[index];
    const onclick = () => this.#pick(this.#picked === key ? null : key);
    const types = [...new Set(components.map(({ type }) => type))];
    const row = element(
      "button",
      { className: "row", title: name, onclick },
      nameSpan(name || "(no name)"),
      [...types, ...(hidden ? ["hidden"] : [])].map((type) => span(`tag ${type}`, type)),
    );
    this.#rows.set(index, row);
    return row;
  }
}

/** @param {Entity[]} entities */
function uniquePaths(entities) {
  /** @type {string[]} */
  const paths = [];
  /** @type {Map<string, number>} */
  const uses = new Map();
  for (const { name, parent } of entities) {
    const path = `${parent === null ? "" : paths[parent]}/${name}`;
    uses.set(path, (uses.get(path) ?? 0) + 1);
    paths.push(`${path}#${uses.get(path)}`);
  }
  return paths;
}
