// Starts the page. Nothing here imports three.js statically, so that its absence can be reported.

import { enableFolding } from "./folding.js";
import { describe, setNotice, setStatus } from "./notices.js";

async function loadApp() {
  try {
    return await import("./app.js");
  } catch (error) {
    setNotice(
      "start",
      "three.js could not be loaded",
      `It was looked for at ${import.meta.resolve("three")}\n` +
        "A copy from the CDN is also refused if it differs from the npm package.\n\n" +
        "Connect to the internet and reload, or give spinney a copy of the npm package `three` " +
        `with --three DIR or SPINNEY_THREE=DIR.\n\n${describe(error)}`,
    );
    return null;
  }
}

enableFolding();
const app = await loadApp();
setStatus("");
await app?.run();
