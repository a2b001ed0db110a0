// Folds the side panels away, to leave a narrow window to the view.

import { byId } from "./dom.js";

/** @typedef {"sidebar" | "inspector"} Panel */

const NARROW_PIXELS = 760;

export function enableFolding() {
  for (const panel of /** @type {Panel[]} */ (["sidebar", "inspector"])) {
    byId(`fold-${panel}`).onclick = () => fold(panel, !byId(panel).classList.contains("folded"));
  }
}

/** @param {Panel} panel */
export function foldIfNarrow(panel) {
  if (innerWidth < NARROW_PIXELS) fold(panel, true);
}

/** @param {Panel} panel @param {boolean} isFolded */
function fold(panel, isFolded) {
  byId(panel).classList.toggle("folded", isFolded);
  byId(`fold-${panel}`).ariaExpanded = String(!isFolded);
  byId(panel).querySelector('[aria-current="true"]')?.scrollIntoView({ block: "nearest" });
}
