// Loads a GLB for drawing under the page's own lights.

import { Light, LoadingManager, Mesh, SkinnedMesh } from "three";
import { MeshoptDecoder } from "three/addons/libs/meshopt_decoder.module.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { get } from "./api.js";
import { splitPath } from "./dom.js";
import { ktx2Plugin } from "./ktx2.js";
import { materialsOf, texturesOf } from "./objects.js";
import { applyVisibility } from "./visibility.js";

/** @import { Object3D } from "three" */

/**
 * Gives every node by its index too, since the scene lacks those of the coarser levels.
 * @param {string} url
 * @param {Record<string, string>} textures The URL of each file that it links, by file name.
 */
export async function loadGlb(url, textures = {}) {
  const manager = new LoadingManager().setURLModifier((uri) => textures[splitPath(uri)[1]] ?? uri);
  const loader = new GLTFLoader(manager).register(ktx2Plugin).setMeshoptDecoder(MeshoptDecoder);
  const gltf = await loader.parseAsync(await (await get(url)).arrayBuffer(), "");
  /** @type {Object3D[]} */
  const nodes = gltf.parser.json.nodes ? await gltf.parser.getDependencies("node") : [];
  await applyVisibility(gltf, nodes);
  const root = gltf.scene;
  for (const top of [root, ...nodes.filter((node) => !node.parent)]) prepare(top);
  return { root, nodes, clips: gltf.animations };
}

/** @param {Object3D} root */
function prepare(root) {
  root.traverse((object) => {
    if (object instanceof Mesh) object.castShadow = object.receiveShadow = true;
    // Its bounds are those of one pose.
    if (object instanceof SkinnedMesh) object.frustumCulled = false;
    // Layers, unlike `visible`, leave the node's children alone.
    if (object instanceof Light) object.layers.disableAll();
  });
  for (const texture of [...materialsOf(root)].flatMap(texturesOf)) texture.anisotropy = 4;
}
