// KTX2 textures, BC7 or Basis. The server decodes them, each with its own mips.

import { DataTexture, Loader } from "three";
import { get } from "./api.js";

/** @import { GLTFLoaderPlugin, GLTFParser } from "three/addons/loaders/GLTFLoader.js" */

/**
 * By its name, it takes the place of three's plugin, which would ask for a transcoder.
 * @param {GLTFParser} parser
 * @returns {GLTFLoaderPlugin}
 */
export function ktx2Plugin(parser) {
  const loader = new DecodedLoader(parser.options.manager);
  /** @param {number} index */
  const loadTexture = (index) => {
    const texture = parser.json.textures[index];
    const source = texture.extensions?.KHR_texture_basisu?.source ?? texture.source;
    const isKtx2 = parser.json.images[source]?.uri?.endsWith(".ktx2");
    return isKtx2 ? parser.loadTextureImage(index, source, loader) : null;
  };
  return { name: "KHR_texture_basisu", loadTexture };
}

/** @extends {Loader<DataTexture>} */
class DecodedLoader extends Loader {
  /**
   * @override
   * @param {string} uri
   * @param {(texture: DataTexture) => void} onLoad
   * @param {unknown} _onProgress
   * @param {(error: unknown) => void} [onError]
   */
  load(uri, onLoad, _onProgress, onError) {
    fetchTexture(this.manager.resolveURL(uri)).then(onLoad, onError);
  }
}

/** @param {string} url */
async function fetchTexture(url) {
  const body = await (await get(`${url}?decode=true`)).arrayBuffer();
  const view = new DataView(body);
  const levels = [];
  for (let at = 0; at < body.byteLength; ) {
    const [width, height] = [view.getUint32(at, true), view.getUint32(at + 4, true)];
    const data = new Uint8Array(body, at + 8, 4 * width * height);
    levels.push({ data, width, height });
    at += 8 + data.length;
  }
  const texture = new DataTexture(levels[0].data, levels[0].width, levels[0].height);
  texture.mipmaps = levels;
  texture.needsUpdate = true;
  return texture;
}
