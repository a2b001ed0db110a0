// Requests to the server.

/** @import { Sectors, State, View } from "../types/protocol.js" */

/** The server refused a request. */
export class Refusal extends Error {
  /** @param {number} status @param {string} message */
  constructor(status, message) {
    super(message || `status ${status}`);
    this.status = status;
  }
}

/** @param {string} url */
export async function get(url) {
  const response = await fetch(url);
  if (!response.ok) throw new Refusal(response.status, await response.text());
  return response;
}

/**
 * @param {string} since
 * @returns {Promise<State | null>} Null if that revision is current.
 */
export async function fetchState(since) {
  const response = await get(`/api/state?${new URLSearchParams({ since })}`);
  return response.status === 204 ? null : response.json();
}

/** @param {number} x @param {number} z */
export function groundUrl(x, z) {
  return `/api/ground?x=${x.toFixed(3)}&z=${z.toFixed(3)}`;
}

/**
 * Moves the vegetation system's camera, and gets the sectors of its view that are not yet held.
 * @param {number} x
 * @param {number} z
 * @param {{ revision: string, views: View[] } | null} held
 * @returns {Promise<Sectors>}
 */
export async function fetchSectors(x, z, held) {
  const query = new URLSearchParams({ x: String(x), z: String(z) });
  if (held) query.set("revision", held.revision);
  const url = `/api/sectors?${query}${held ? `&held=${held.views.flat().join(",")}` : ""}`;
  const body = await (await get(url)).arrayBuffer();
  const length = new DataView(body).getUint32(0, true);
  const header = JSON.parse(new TextDecoder().decode(new Uint8Array(body, 4, length)));
  return { ...header, instances: new Float32Array(body, 4 + length) };
}
