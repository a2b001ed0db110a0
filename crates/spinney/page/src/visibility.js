// KHR_node_visibility and its animation, which three's loader leaves out.

import { BooleanKeyframeTrack } from "three";

/** @import { BufferAttribute, Object3D } from "three" */
/** @import { GLTF } from "three/addons/loaders/GLTFLoader.js" */

const POINTER = /^\/nodes\/(\d+)\/extensions\/KHR_node_visibility\/visible$/;

/** @param {GLTF} gltf @param {Object3D[]} nodes */
export async function applyVisibility({ parser, animations }, nodes) {
  for (const [index, node] of nodes.entries()) {
    node.visible = parser.json.nodes[index].extensions?.KHR_node_visibility?.visible ?? true;
  }
  /** @param {number} index @returns {Promise<BufferAttribute>} */
  const accessor = (index) => parser.getDependency("accessor", index);
  for (const [index, clip] of animations.entries()) {
    const { channels, samplers } = parser.json.animations[index];
    for (const { target, sampler } of channels) {
      const match = POINTER.exec(target.extensions?.KHR_animation_pointer?.pointer ?? "");
      if (!match) continue;
      const times = (await accessor(samplers[sampler].input)).array;
      const output = await accessor(samplers[sampler].output);
      const values = Array.from(times, (_, key) => output.getX(key) !== 0);
      const name = `${nodes[Number(match[1])].uuid}.visible`;
      clip.tracks.push(new BooleanKeyframeTrack(name, times, values));
    }
    clip.resetDuration();
  }
}
