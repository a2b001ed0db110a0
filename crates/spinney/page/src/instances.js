// Many copies of one level of detail, in one draw call for each of its materials.

import * as THREE from "three";
import { visibleMeshes } from "./objects.js";

export class Instances {
  group = new THREE.Group();
  count = 0;
  #primitives;
  #matrices = new THREE.InstancedBufferAttribute(new Float32Array(), 16);
  /** @type {THREE.InstancedMesh[]} */
  #meshes = [];

  /** @param {THREE.Object3D} level Its world matrices must be current. */
  constructor(level) {
    this.#primitives = visibleMeshes(level).map((mesh) => ({
      geometry: bake(mesh),
      material: mesh.material,
    }));
  }

  /**
   * Adds the matrix at `start`, with another translation.
   * @param {Float32Array} source
   * @param {number} start
   * @param {THREE.Vector3} translation
   */
  add(source, start, translation) {
    if (this.count === this.#matrices.count) this.#grow();
    const [target, at] = [this.#matrices.array, 16 * this.count++];
    for (let cell = 0; cell < 12; cell++) target[at + cell] = source[start + cell];
    translation.toArray(target, at + 12);
    target[at + 15] = 1;
  }

  upload() {
    this.group.visible = this.count > 0;
    if (this.count === 0) return;
    for (const mesh of this.#meshes) mesh.count = this.count;
    this.#matrices.clearUpdateRanges();
    this.#matrices.addUpdateRange(0, 16 * this.count);
    this.#matrices.needsUpdate = true;
  }

  /** The materials stay their model's to free. */
  dispose() {
    for (const mesh of this.#meshes) mesh.dispose();
    for (const { geometry } of this.#primitives) geometry.dispose();
  }

  #grow() {
    const array = new Float32Array(16 * Math.max(256, 2 * this.count));
    array.set(this.#matrices.array);
    this.#matrices = new THREE.InstancedBufferAttribute(array, 16);
    this.#matrices.setUsage(THREE.DynamicDrawUsage);
    for (const mesh of this.#meshes) mesh.removeFromParent().dispose();
    this.#meshes = this.#primitives.map(({ geometry, material }) => {
      const mesh = new THREE.InstancedMesh(geometry, material, 0);
      mesh.instanceMatrix = this.#matrices;
      mesh.castShadow = mesh.receiveShadow = true;
      mesh.frustumCulled = false;
      this.group.add(mesh);
      return mesh;
    });
  }
}

/** A mesh's geometry as it is posed, in its model's space. @param {THREE.Mesh} mesh */
function bake(mesh) {
  const geometry = mesh.geometry.clone();
  for (const name of ["position", "normal", "tangent"]) {
    if (geometry.hasAttribute(name)) geometry.setAttribute(name, floats(geometry.getAttribute(name)));
  }
  if (mesh instanceof THREE.SkinnedMesh || mesh.morphTargetInfluences?.some(Boolean)) {
    const [positions, point] = [geometry.getAttribute("position"), new THREE.Vector3()];
    for (let index = 0; index < positions.count; index++) {
      mesh.getVertexPosition(index, point);
      positions.setXYZ(index, point.x, point.y, point.z);
    }
    geometry.computeVertexNormals();
  }
  geometry.morphAttributes = {};
  geometry.applyMatrix4(mesh.matrixWorld);
  if (mesh.matrixWorld.determinant() < 0) {
    // A mirror turns the faces inside out.
    const corners = geometry.index?.array ?? Array(geometry.getAttribute("position").count).keys();
    geometry.setIndex([...corners].reverse());
  }
  return geometry;
}

/**
 * A quantized attribute has no room for transformed values.
 * @param {THREE.BufferAttribute | THREE.InterleavedBufferAttribute} attribute
 */
function floats(attribute) {
  const { count, itemSize } = attribute;
  const values = new Float32Array(count * itemSize).map((_, at) =>
    attribute.getComponent(Math.floor(at / itemSize), at % itemSize),
  );
  return new THREE.BufferAttribute(values, itemSize);
}
