// A built model: its drawn file joined to its prefab.

import { Group, Object3D } from "three";
import { get } from "./api.js";
import { loadGlb } from "./glb.js";

/** @import { AnimationClip } from "three" */
/** @import { Entity, Lod, Prefab } from "../types/prefab.js" */

/** @typedef {Lod & { holder: Group }} Level */

/**
 * @typedef {object} Asset
 * @property {Object3D} root
 * @property {AnimationClip[]} clips
 * @property {Entity[]} entities
 * @property {Object3D[]} anchors Each entity's place in `root`.
 * @property {Level[][]} parts Each part's levels, finest first.
 */

/** @param {string} modelUrl @param {string} prefabUrl @returns {Promise<Asset>} */
export async function loadAsset(modelUrl, prefabUrl) {
  /** @type {Prefab} */
  const { entities } = await (await get(prefabUrl)).json();
  const { root, nodes, clips } = await loadGlb(modelUrl);
  const parts = entities
    .flatMap((entity) => entity.components)
    .filter((component) => component.type === "mesh")
    .map(({ lods }) => {
      const parent = nodes[lods[0].node].parent ?? root;
      return lods.map((lod) => {
        // The switch is on a holder, since clips may show and hide the node itself.
        const holder = new Group().add(nodes[lod.node]);
        holder.visible = lod === lods[0];
        parent.add(holder);
        return { ...lod, holder };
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
