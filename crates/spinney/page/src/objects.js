// Walks over three.js objects.

import { Box3, Line, Mesh, Points, SkinnedMesh, Texture } from "three";

/** @import { Material, Object3D } from "three" */

/** @param {Object3D} object @returns {object is Mesh | Line | Points} */
function isDrawable(object) {
  return object instanceof Mesh || object instanceof Line || object instanceof Points;
}

/** @param {Object3D} root @returns {Mesh[]} */
export function visibleMeshes(root) {
  /** @type {Mesh[]} */
  const meshes = [];
  root.traverseVisible((object) => object instanceof Mesh && meshes.push(object));
  return meshes;
}

/** @param {Object3D} root */
export function materialsOf(root) {
  /** @type {Set<Material>} */
  const materials = new Set();
  root.traverse((object) => {
    if (isDrawable(object))
      for (const material of [object.material].flat()) materials.add(material);
  });
  return materials;
}

/** @param {Material} material @returns {Texture[]} */
export function texturesOf(material) {
  return Object.values(material).filter((value) => value instanceof Texture);
}

/** @param {Object3D} root */
export function visibleTriangles(root) {
  const corners = visibleMeshes(root).map(
    ({ geometry }) => (geometry.index ?? geometry.getAttribute("position"))?.count ?? 0,
  );
  return corners.reduce((sum, count) => sum + count, 0) / 3;
}

/** The box of what is drawn, as it is posed now. @param {Object3D} root */
export function visibleBounds(root) {
  const bounds = new Box3();
  root.updateWorldMatrix(true, false);
  root.updateMatrixWorld(true);
  root.traverseVisible((object) => isDrawable(object) && bounds.expandByObject(object, true));
  return bounds;
}

/** Takes objects out of the scene, and frees what they hold on the GPU. @param {Object3D} root */
export function dispose(root) {
  root.removeFromParent();
  root.traverse((object) => {
    if (isDrawable(object)) object.geometry.dispose();
    if (object instanceof SkinnedMesh) object.skeleton.dispose();
  });
  for (const material of materialsOf(root)) {
    for (const texture of texturesOf(material)) {
      texture.dispose();
      if (texture.image instanceof ImageBitmap) texture.image.close();
    }
    material.dispose();
  }
}
