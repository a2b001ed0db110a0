// A built model: its drawn file joined to its prefab.

import { Group, Object3D } from "three";
import { get } from "./api.js";
import { loadGlb } from "./glb.js";

/** @import { AnimationClip } from "three" */
/** @import { Entity, Lod, Prefab } from "../types/prefab.js" */
/** @import { Model } from "../types/protocol.js" */

/** @typedef {Lod & { holder: Group, entity: number }} Level */

/**
 * @typedef {object} Asset
 * @property {Object3D} root
 * @property {AnimationClip[]} clips
 * @property {Entity[]} entities
 * @property {Object3D[]} anchors Each entity's place in `root`.
 * @property {Level[][]} parts Each part's levels, finest first.
 */

/** Changes whenever a file of the model does. @param {Model} model */
export function versionOf({ name, model, prefab, physics, textures }) {
  return [name, model, prefab, physics, ...Object.values(textures)].join("\n");
}

/** @param {Model} model @returns {Promise<Asset | null>} Null if the model never built. */
export async function loadAsset({ model, prefab, textures }) {
  if (model === null || prefab === null) return null;
  /** @type {Prefab} */
  const { entities } = await (await get(prefab)).json();
  const { root, nodes, clips } = await loadGlb(model, textures);
  const parts = entities
    .flatMap(({ components }, entity) =>
      components.filter((it) => it.type === "mesh").map(({ lods }) => ({ lods, entity })),
    )
    .map(({ lods, entity }) => {
      const parent = nodes[lods[0].node].parent ?? root;
      return lods.map((lod) => {
        // The switch is on a holder, since clips may show and hide the node itself.
        const holder = new Group().add(nodes[lod.node]);
        holder.visible = lod === lods[0];
        parent.add(holder);
        return { ...lod, holder, entity };
      });
    });
  return { root, clips, entities, parts, anchors: findAnchors(root, entities) };
}

/** The levels that any part has, finest first. @param {Asset} asset */
export function levelsOf({ parts }) {
  return [...new Set(parts.flat().map(({ level }) => level))].sort((a, b) => a - b);
}

/** A part that lacks the level shows its next finer one. @param {Asset} asset @param {number} level */
export function showLevel({ parts }, level) {
  for (const levels of parts) {
    const shown = levels.findLast((it) => it.level <= level) ?? levels[0];
    for (const it of levels) it.holder.visible = it === shown;
  }
}

/** The level that each part shows now. @param {Asset} asset */
export function shownLevels({ parts }) {
  return parts.flat().filter(({ holder }) => holder.visible);
}

/**
 * Finds each entity's node by name, so that sockets follow clips. One without a node gets its own.
 * @param {Object3D} root
 * @param {Entity[]} entities
 */
function findAnchors(root, entities) {
  /** @type {Object3D[]} */
  const anchors = [];
  /** @type {Map<Object3D, Map<string, Object3D[]>>} */
  const unclaimed = new Map();
  for (const entity of entities) {
    const parent = entity.parent === null ? root : anchors[entity.parent];
    const byName =
      unclaimed.get(parent) ?? Map.groupBy(parent.children, (child) => child.userData.name);
    unclaimed.set(parent, byName);
    let anchor = byName.get(entity.name)?.shift();
    if (!anchor) {
      anchor = new Object3D();
      anchor.position.fromArray(entity.translation);
      anchor.quaternion.fromArray(entity.rotation);
      anchor.scale.fromArray(entity.scale);
      parent.add(anchor);
    }
    anchors.push(anchor);
  }
  return anchors;
}
