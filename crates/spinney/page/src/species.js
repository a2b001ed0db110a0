// One model of a world, ready to be drawn many times at its levels of detail.

import * as THREE from "three";
import { loadAsset } from "./asset.js";
import { dullMetals } from "./daylight.js";
import { Instances } from "./instances.js";
import { dispose, materialsOf, visibleBounds } from "./objects.js";

/** @import { Model } from "../types/protocol.js" */

/** @typedef {{ level: number, screen_coverage: number, holder: THREE.Object3D }} Level */

/** An origin this near to a model's footprint is meant, however small the model. */
const NEAR_METERS = 0.5;

export class Species {
  group = new THREE.Group();
  #root;

  /** @param {Model} model */
  static async load(model) {
    const asset = await loadAsset(model);
    if (!asset) return Species.placeholder();
    const { root, parts } = asset;
    dullMetals(materialsOf(root));
    root.position.sub(foot(visibleBounds(root)));
    const shown = parts.filter(([{ holder }]) => isShown(holder));
    return new Species(root, shown);
  }

  static placeholder() {
    const cone = new THREE.Mesh(
      new THREE.ConeGeometry(0.35, 1.5, 6).translate(0, 0.75, 0),
      new THREE.MeshStandardMaterial({ color: 0xe040c0, flatShading: true }),
    );
    return new Species(cone, [[{ level: 0, screen_coverage: 0, holder: cone }]]);
  }

  /** @param {THREE.Object3D} root @param {Level[][]} parts */
  constructor(root, parts) {
    this.#root = root;
    const sphere = visibleBounds(root).getBoundingSphere(new THREE.Sphere());
    /** How far the model reaches from its origin. */
    this.reach = sphere.center.length() + Math.max(sphere.radius, 0);
    this.parts = parts.map((levels) => ({
      size: visibleBounds(levels[0].holder).getSize(new THREE.Vector3()).length(),
      levels: levels.map(({ level, screen_coverage: coverage, holder }) => {
        holder.visible = true;
        return { level, coverage, instances: new Instances(holder) };
      }),
    }));
    this.levels = this.parts.flatMap((part) => part.levels);
    for (const { instances } of this.levels) this.group.add(instances.group);
  }

  dispose() {
    this.group.removeFromParent();
    for (const { instances } of this.levels) instances.dispose();
    dispose(this.#root);
  }
}

/**
 * The point of a model that stands on the ground, as `scatter` finds it.
 * @param {THREE.Box3} bounds
 */
function foot(bounds) {
  const origin = new THREE.Vector3();
  const size = bounds.getSize(new THREE.Vector3());
  const nearest = bounds.clampPoint(origin, new THREE.Vector3());
  const gap = Math.hypot(nearest.x, nearest.z);
  if (bounds.isEmpty() || gap <= Math.max(size.x, size.z, NEAR_METERS)) return origin;
  const isRooted = -size.y / 4 <= bounds.min.y && bounds.min.y <= 0;
  return bounds.getCenter(origin).setY(isRooted ? 0 : bounds.min.y);
}

/** @param {THREE.Object3D | null} object @returns {boolean} */
function isShown(object) {
  return !object || (object.visible && isShown(object.parent));
}
