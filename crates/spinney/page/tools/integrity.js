// Hashes the modules of three.js that the page loads, so that the browser can check the CDN's.

import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { posix } from "node:path";

const PAGE = new URL("../", import.meta.url);
export const INTEGRITY_FILE = new URL("integrity.json", PAGE);

/** What a module imports or exports from. @param {URL} file @returns {string[]} */
function specifiers(file) {
  const statements = /^(?:import|export)\s[\w\s,*{}$]*?from\s+["']([^"']+)["']/gm;
  return Array.from(readFileSync(file, "utf8").matchAll(statements), (match) => match[1]);
}

/** @returns {Record<string, string>} By path in the installed npm package. */
export function computeIntegrity() {
  const paths = new Set(["build/three.module.js"]);
  for (const name of readdirSync(new URL("src", PAGE))) {
    for (const specifier of specifiers(new URL(`src/${name}`, PAGE))) {
      if (specifier.startsWith("three/addons/")) {
        paths.add(specifier.replace("three/addons/", "examples/jsm/"));
      }
    }
  }
  const hashes = [];
  // The loop also visits the paths that it adds.
  for (const path of paths) {
    const file = new URL(`node_modules/three/${path}`, PAGE);
    const hash = createHash("sha384").update(readFileSync(file)).digest("base64");
    hashes.push([path, `sha384-${hash}`]);
    for (const specifier of specifiers(file)) {
      if (specifier.startsWith(".")) paths.add(posix.join(posix.dirname(path), specifier));
    }
  }
  return Object.fromEntries(hashes.sort());
}
