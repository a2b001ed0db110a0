// A button for each level of detail, with its triangles.

import { levelsOf, showLevel } from "./asset.js";
import { counted, element, fill, span } from "./dom.js";
import { visibleTriangles } from "./objects.js";

/** @import { Asset } from "./asset.js" */

export class LevelSwitch {
  element = element("div", { id: "levels", className: "bar", role: "group", hidden: true });
  #onChange;
  #level = 0;

  /** @param {() => void} onChange */
  constructor(onChange) {
    this.#onChange = onChange;
  }

  /** @param {Asset | null} asset @param {boolean} isReload Whether to stay on the same level. */
  setAsset(asset, isReload) {
    const levels = asset ? levelsOf(asset) : [];
    this.element.hidden = levels.length === 0;
    if (!asset) return;
    /** @param {number} level */
    const choose = (level) => {
      this.#level = level;
      showLevel(asset, level);
      buttons.forEach((button, index) => (button.ariaPressed = String(levels[index] === level)));
      this.#onChange();
    };
    const buttons = levels.map((level) => {
      showLevel(asset, level);
      const triangles = span("detail", counted(visibleTriangles(asset.root), "triangle"));
      return element("button", { onclick: () => choose(level) }, `LOD ${level}`, triangles);
    });
    fill(this.element, buttons);
    choose(isReload && levels.includes(this.#level) ? this.#level : levels[0]);
  }
}
