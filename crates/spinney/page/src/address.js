// Keeps a choice in the address, so that a reload or a bookmark comes back to it.

/** @param {string} key */
export function recall(key) {
  return new URLSearchParams(location.hash.slice(1)).get(key);
}

/** @param {string} key @param {string} value */
export function remember(key, value) {
  const readable = encodeURIComponent(value).replace(/%2F|%2C/g, decodeURIComponent);
  history.replaceState(null, "", `#${key}=${readable}`);
}
