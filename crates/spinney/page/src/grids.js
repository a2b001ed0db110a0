// How far a world's grids reach.

/** @import { World } from "../types/protocol.js" */

/** The widths of the narrowest and the widest view, in meters. @param {World} world */
export function viewWidths({ grids }) {
  const widths = grids.map((it) => it.sector_size * it.view_sectors);
  return { near: Math.min(...widths), far: Math.max(...widths) };
}
