// Finds the part under a click.

import { Raycaster, SkinnedMesh, Vector2 } from "three";
import { shownLevels } from "./asset.js";
import { visibleMeshes } from "./objects.js";

/** @import { Camera, Object3D } from "three" */
/** @import { Asset } from "./asset.js" */

/** A pointer that moves farther while it is down orbits the camera. */
const CLICK_PIXELS = 4;

/**
 * @param {HTMLCanvasElement} canvas
 * @param {(point: Vector2) => void} listener Takes normalized device coordinates.
 */
export function onCanvasClick(canvas, listener) {
  const start = new Vector2();
  let hasDragged = false;
  canvas.addEventListener("pointerdown", ({ clientX, clientY }) => {
    start.set(clientX, clientY);
    hasDragged = false;
  });
  canvas.addEventListener("pointermove", ({ clientX, clientY }) => {
    hasDragged ||= Math.hypot(clientX - start.x, clientY - start.y) > CLICK_PIXELS;
  });
  canvas.addEventListener("click", ({ offsetX, offsetY }) => {
    const [x, y] = [offsetX / canvas.clientWidth, offsetY / canvas.clientHeight];
    if (!hasDragged) listener(new Vector2(2 * x - 1, 1 - 2 * y));
  });
}

/** @param {Asset} asset @param {Camera} camera @param {Vector2} point @returns {number | null} */
export function entityAt(asset, camera, point) {
  const meshes = visibleMeshes(asset.root);
  // Three tests a ray against this first, and keeps that of the first pose.
  for (const mesh of meshes) if (mesh instanceof SkinnedMesh) mesh.computeBoundingSphere();
  const raycaster = new Raycaster();
  raycaster.setFromCamera(point, camera);
  const levels = shownLevels(asset);
  /** @type {Object3D | null | undefined} */
  let object = raycaster.intersectObjects(meshes, false).at(0)?.object;
  for (; object; object = object.parent) {
    const level = levels.find(({ holder }) => holder === object);
    if (level) return level.entity;
  }
  return null;
}
