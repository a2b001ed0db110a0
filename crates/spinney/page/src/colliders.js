// The physics file, drawn as outlines over the model.

import { EdgesGeometry, Group, LineBasicMaterial, LineSegments } from "three";
import { loadGlb } from "./glb.js";
import { dispose, visibleMeshes } from "./objects.js";

const COLOR = 0x5cf2c0;

/** @param {string | null} url */
export async function loadColliders(url) {
  const overlay = new Group();
  if (url === null) return overlay;
  const { root } = await loadGlb(url);
  const shared = { color: COLOR, transparent: true, toneMapped: false, depthWrite: false };
  // Colliders often lie inside the model, so their hidden edges show faintly.
  const inFront = new LineBasicMaterial({ ...shared, opacity: 0.9 });
  const behind = new LineBasicMaterial({ ...shared, opacity: 0.22, depthTest: false });
  root.updateMatrixWorld(true);
  // The file hides its triangles from engines.
  root.traverse((object) => (object.visible = true));
  for (const mesh of visibleMeshes(root)) {
    const edges = new EdgesGeometry(mesh.geometry, 1).applyMatrix4(mesh.matrixWorld);
    overlay.add(new LineSegments(edges, inFront), new LineSegments(edges, behind));
  }
  dispose(root);
  return overlay;
}
