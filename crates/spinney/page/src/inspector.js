// The panel about one model.

import { Vector3 } from "three";
import { diagnosticList } from "./diagnostics.js";
import { byId, byteSize, count, element, facts, fill, section, span, splitPath } from "./dom.js";
import { EntityTree } from "./entity-tree.js";
import { materialList } from "./material-list.js";

/** @import { Box3 } from "three" */
/** @import { Model } from "../types/protocol.js" */
/** @import { Asset } from "./asset.js" */

export class Inspector {
  #summary = element("section");
  #warnings = element("div");
  #materials = element("div");
  #triangles = span("", "");
  #entities;

  /** @param {(entity: number | null) => void} onPick */
  constructor(onPick) {
    this.tree = new EntityTree(onPick);
    this.#entities = section("Entities", this.tree.elements);
    fill(byId("inspector"), this.#summary, this.#warnings, this.#entities, this.#materials);
  }

  /** @param {Model | undefined} model @param {Asset | undefined} asset @param {Box3} bounds */
  describe(model, asset, bounds) {
    byId("inspector").hidden = !model;
    if (!model) return;
    const edges = bounds.getSize(new Vector3()).toArray();
    const size = `${edges.map((edge) => Number(edge.toPrecision(3))).join(" × ")} m`;
    fill(
      this.#summary,
      element("h2", { id: "model-name", title: model.name }, splitPath(model.name)[1]),
      asset &&
        facts([
          ["Triangles", this.#triangles, "triangles"],
          ["Size", size],
          ...byteRows(model),
        ]),
    );
    const hasFailed = model.diagnostics.some(({ severity }) => severity === "error");
    fill(this.#warnings, diagnosticList(hasFailed ? "Problems" : "Warnings", model.diagnostics));
    this.#entities.hidden = !asset;
    fill(this.#materials, asset && materialList(model, asset));
  }

  /** @param {number} triangles */
  setTriangles(triangles) {
    this.#triangles.textContent = count(triangles);
  }
}

/** @param {Model} model @returns {[name: string, value: string, id: string][]} */
function byteRows({ bytes }) {
  if (!bytes) return [];
  return [
    ["On disk", byteSize(bytes.disk), "disk-bytes"],
    ["Textures on GPU", byteSize(bytes.gpu), "gpu-bytes"],
  ];
}
