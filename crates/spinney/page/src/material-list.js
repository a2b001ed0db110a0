// Each material, with the engine's material that it stands for and the step that found it.

import { MeshBasicMaterial, MeshStandardMaterial } from "three";
import { element, span } from "./dom.js";
import { materialsOf } from "./objects.js";

/** @import { Material, Object3D } from "three" */
/** @import { ResolvedMaterial } from "../types/protocol.js" */

const STEPS = ["path", "name", "texture", "texture stem", "file name"];
const SWATCH_PIXELS = 56;

/** @param {ResolvedMaterial[]} materials @param {Object3D | undefined} root */
export function materialList(materials, root) {
  const drawn = new Map([...(root ? materialsOf(root) : [])].map((it) => [it.name, it]));
  const items = materials.map(({ name, path, step }) =>
    element(
      "li",
      {},
      swatch(drawn.get(name)),
      element("span", { className: "name", title: name }, name || "(no name)"),
      step === null
        ? path === null && span("tag warning", "not found")
        : span("tag", `step ${step} · ${STEPS[step - 1]}`),
      span("path", path ?? "keeps the source's material"),
    ),
  );
  return element("ul", { id: "materials" }, items);
}

/** @param {Material | undefined} material */
function swatch(material) {
  const canvas = element("canvas", { width: SWATCH_PIXELS, height: SWATCH_PIXELS });
  const context = canvas.getContext("2d");
  const isColored =
    material instanceof MeshStandardMaterial || material instanceof MeshBasicMaterial;
  if (!context || !isColored) return canvas;
  context.fillStyle = material.color.getStyle();
  context.fillRect(0, 0, SWATCH_PIXELS, SWATCH_PIXELS);
  const image = material.map?.image;
  if (image instanceof ImageBitmap || image instanceof HTMLImageElement) {
    context.globalCompositeOperation = "multiply";
    context.drawImage(image, 0, 0, SWATCH_PIXELS, SWATCH_PIXELS);
  }
  return canvas;
}
