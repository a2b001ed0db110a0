// Gives each test `spinney view` on its own copy of the sample project.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { test as base, expect } from "@playwright/test";

const near = (path) => fileURLToPath(new URL(path, import.meta.url));
const BINARY = process.env.SPINNEY_BINARY ?? near("../../../../target/debug/spinney");
const SAMPLE = near("../../../../docs/sample");
export const THREE = near("../node_modules/three");

export const CAR = "content/models/vehicles/car.fbx";

class Viewer {
  #page;
  #folder = mkdtempSync(join(tmpdir(), "spinney-page-"));
  #server;
  #stopped;

  constructor(page) {
    this.#page = page;
    for (const name of ["content", "game", "island", "spinney.toml", "world.toml"]) {
      cpSync(join(SAMPLE, name), join(this.#folder, name), { recursive: true });
    }
  }

  read(path) {
    return readFileSync(join(this.#folder, path));
  }

  write(path, content) {
    mkdirSync(dirname(join(this.#folder, path)), { recursive: true });
    writeFileSync(join(this.#folder, path), content);
  }

  /** @param {string} path */
  remove(path) {
    rmSync(join(this.#folder, path), { recursive: true });
  }

  async open(path, { hash = "", hasThree = true } = {}) {
    const env = { ...process.env, SPINNEY_THREE: hasThree ? THREE : undefined };
    this.#server = spawn(BINARY, ["view", "--no-open", path], { cwd: this.#folder, env });
    this.#stopped = once(this.#server, "close");
    let log = "";
    this.#server.stderr.on("data", (text) => (log += text));
    const [url] = await Promise.race([
      once(createInterface(this.#server.stdout), "line"),
      this.#stopped.then(() => Promise.reject(new Error(`spinney stopped: ${log}`))),
    ]);
    await this.#page.goto(url + hash);
  }

  /** The share of an element that has the red of the car's paint, which nothing else has. */
  redShare(selector = "#canvas") {
    return this.#share(selector, "red");
  }

  /** The share of the canvas that has the color of colliders' outlines. */
  outlineShare() {
    return this.#share("#canvas", "mint");
  }

  /** @param {string} selector @param {"red" | "mint"} color */
  async #share(selector, color) {
    const data = await this.pixels(selector);
    let found = 0;
    for (let at = 0; at < data.length; at += 4) {
      const [r, g, b] = data.subarray(at, at + 3);
      if (color === "red" ? r > 100 && r > 3 * Math.max(g, b) : g > r + 60 && b > r + 40) found++;
    }
    return found / (data.length / 4);
  }

  /** An element as it is on the screen, in RGBA. */
  async pixels(selector = "#canvas") {
    const clip = await this.#page.locator(selector).boundingBox();
    const png = (await this.#page.screenshot({ clip })).toString("base64");
    return this.#page.evaluate(async (png) => {
      const image = await createImageBitmap(
        await (await fetch(`data:image/png;base64,${png}`)).blob(),
      );
      const context = new OffscreenCanvas(image.width, image.height).getContext("2d");
      context.drawImage(image, 0, 0);
      return context.getImageData(0, 0, image.width, image.height).data;
    }, png);
  }

  async close() {
    this.#server?.kill();
    await this.#stopped;
    rmSync(this.#folder, { recursive: true });
  }
}

export const test = base.extend({
  viewer: async ({ page }, use) => {
    const errors = [];
    page.on("pageerror", (error) => errors.push(error.message));
    // Three reports a shader that does not compile, and goes on.
    page.on(
      "console",
      (it) => /THREE\./.test(it.text()) && it.type() === "error" && errors.push(it.text()),
    );
    await page.route(
      ({ protocol, hostname }) => protocol.startsWith("http") && hostname !== "127.0.0.1",
      (route) => route.abort(),
    );
    const viewer = new Viewer(page);
    await use(viewer);
    await viewer.close();
    expect(errors).toEqual([]);
  },
});

export { expect };
