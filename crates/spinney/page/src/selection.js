// Marks the selected entity in the view: its axes and name, and a box around what it draws.

import { Box3, Box3Helper } from "three";
import { shownLevels } from "./asset.js";
import { Markers } from "./markers.js";
import { visibleBounds } from "./objects.js";

/** @import { Asset } from "./asset.js" */
/** @import { Stage } from "./stage.js" */

export class Selection {
  #markers;
  #outline = new Box3Helper(new Box3(), 0xffffff);
  /** @type {{ asset: Asset, index: number } | null} */
  #selected = null;

  /** @param {Stage} stage */
  constructor(stage) {
    this.#markers = new Markers(stage, "selection");
    stage.scene.add(this.#outline);
  }

  /** @param {Asset | undefined} asset @param {number | null} index */
  set(asset, index) {
    this.#selected = asset && index !== null ? { asset, index } : null;
    if (!asset || index === null) return this.#markers.set([]);
    this.#markers.set([{ name: asset.entities[index].name, anchor: asset.anchors[index] }]);
  }

  follow() {
    this.#markers.follow();
    const box = this.#outline.box.makeEmpty();
    for (const { entity, holder } of this.#selected ? shownLevels(this.#selected.asset) : []) {
      if (entity === this.#selected?.index) box.union(visibleBounds(holder));
    }
    this.#outline.visible = !box.isEmpty();
  }
}
