// Keeps a choice in the address, so that a reload or a bookmark comes back to it.

/** @param {string} key */
export function recall(key) {
  return new URLSearchParams(location.hash.slice(1)).get(key);
}

/** Changes the address in place. @param {string} key @param {string} value */
export function remember(key, value) {
  history.replaceState(null, "", hashOf(key, value));
}

/** Goes to a new address, from which Back returns. @param {string} key @param {string} value */
export function visit(key, value) {
  location.hash = hashOf(key, value);
}

/** @param {string} key @param {string} value */
export function hashOf(key, value) {
  return `#${key}=${encodeURIComponent(value).replace(/%2F|%2C/g, decodeURIComponent)}`;
}
