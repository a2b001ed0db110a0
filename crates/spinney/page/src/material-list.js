// The materials of the shown level: the engine material that each stands for, why, and its repairs.

import { DataTexture, MeshBasicMaterial, MeshStandardMaterial } from "three";
import { shownLevels } from "./asset.js";
import { element, nameSpan, section, span } from "./dom.js";
import { materialsOf } from "./objects.js";

/** @import { Material } from "three" */
/** @import { Model, ResolvedMaterial } from "../types/protocol.js" */
/** @import { Asset } from "./asset.js" */

const STEPS = ["path", "name", "texture", "texture stem", "file name"];
const SWATCH_PIXELS = 56;

/** A section, or nothing if the level has no materials. @param {Model} model @param {Asset} asset */
export function materialList(model, asset) {
  const drawn = shownLevels(asset).flatMap(({ holder }) => [...materialsOf(holder)]);
  // Three copies a material for meshes with and without vertex colors or tangents.
  const distinct = new Map(drawn.map((it) => [keyOf(it.name, pathOf(it)), it]));
  const rows = new Map(model.materials.map((it) => [keyOf(it.name, it.path), it]));
  const items = [...distinct].map(([key, material]) => {
    const row = rows.get(key);
    return element(
      "li",
      {},
      swatch(material),
      nameSpan(material.name || "(no name)"),
      originTag(material, row, model.seeks_materials),
      span("path", pathOf(material) ?? "the model's own material"),
      repairLines(row?.repairs ?? []),
    );
  });
  return items.length > 0 && section("Materials", element("ul", { id: "materials" }, items));
}

/** @param {string} name @param {string | null} path */
function keyOf(name, path) {
  return JSON.stringify([name, path]);
}

/** The same path as in the prefab. @param {Material} material @returns {string | null} */
function pathOf(material) {
  return material.userData.material_path ?? null;
}

/** @param {Material} material @param {ResolvedMaterial | undefined} row @param {boolean} isSought */
function originTag(material, row, isSought) {
  // An override is no material of the source, and the build names it by its path.
  if (!row) return material.name === pathOf(material) && span("tag", "override");
  if (row.remapped) return span("tag", "remapped");
  if (row.step !== null) return span("tag", `step ${row.step} · ${STEPS[row.step - 1]}`);
  return isSought && span("tag warning", "not found");
}

/** @param {NonNullable<ResolvedMaterial["repairs"]>} repairs */
function repairLines(repairs) {
  return [...Map.groupBy(repairs, ({ by }) => by)].map(([by, keys]) => {
    const lines = keys.map(({ key, value }) => `${key} = ${JSON.stringify(value)}`);
    return span("path repair", [`Repaired by ${by}`, ...lines].join("\n"));
  });
}

/** @param {Material} material */
function swatch(material) {
  const canvas = element("canvas", { width: SWATCH_PIXELS, height: SWATCH_PIXELS });
  const context = canvas.getContext("2d");
  const isColored =
    material instanceof MeshStandardMaterial || material instanceof MeshBasicMaterial;
  if (!context || !isColored) return canvas;
  context.fillStyle = material.color.getStyle();
  context.fillRect(0, 0, SWATCH_PIXELS, SWATCH_PIXELS);
  const image = material.map instanceof DataTexture ? smallMip(material.map) : material.map?.image;
  if (image) {
    context.globalCompositeOperation = "multiply";
    context.drawImage(image, 0, 0, SWATCH_PIXELS, SWATCH_PIXELS);
  }
  return canvas;
}

/** The smallest mip that fills a swatch, as a canvas. @param {DataTexture} texture */
function smallMip({ mipmaps }) {
  const levels = /** @type {{ data: Uint8Array, width: number, height: number }[]} */ (mipmaps);
  const { data, width, height } = levels.findLast((it) => it.width >= SWATCH_PIXELS) ?? levels[0];
  const canvas = element("canvas", { width, height });
  canvas.getContext("2d")?.putImageData(new ImageData(new Uint8ClampedArray(data), width), 0, 0);
  return canvas;
}
