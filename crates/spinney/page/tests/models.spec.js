import { readFileSync } from "node:fs";
import { computeIntegrity, INTEGRITY_FILE } from "../tools/integrity.js";
import { CAR, expect, test, THREE } from "./viewer.js";

const MARKUP = "<img src=x onerror=window.wasRun=true>";

/** A red triangle that a clip shrinks to nothing, with `name` wherever a name can stand. */
function triangle(name) {
  const floats = new Float32Array([0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 2, 1, 1, 1, 0, 0, 0]);
  const data = Buffer.from(floats.buffer).toString("base64");
  const accessor = (start, count, type, bounds) => {
    return { bufferView: 0, byteOffset: 4 * start, componentType: 5126, count, type, ...bounds };
  };
  const paint = { baseColorFactor: [1, 0, 0, 1], metallicFactor: 0 };
  return JSON.stringify({
    asset: { version: "2.0" },
    scenes: [{ nodes: [0] }],
    nodes: [{ name, mesh: 0, children: [1], extras: { [name]: name } }, { name: `SOCKET_${name}` }],
    meshes: [{ primitives: [{ attributes: { POSITION: 0 }, material: 0 }] }],
    materials: [{ name, pbrMetallicRoughness: paint }],
    animations: [
      {
        name,
        samplers: [{ input: 1, output: 2 }],
        channels: [{ sampler: 0, target: { node: 0, path: "scale" } }],
      },
    ],
    accessors: [
      accessor(0, 3, "VEC3", { min: [0, 0, 0], max: [1, 1, 0] }),
      accessor(9, 2, "SCALAR", { min: [0], max: [2] }),
      accessor(11, 2, "VEC3"),
    ],
    bufferViews: [{ buffer: 0, byteLength: floats.byteLength }],
    buffers: [
      { byteLength: floats.byteLength, uri: `data:application/octet-stream;base64,${data}` },
    ],
  });
}

test("the car is drawn, and has fewer triangles at a coarser level", async ({ page, viewer }) => {
  await viewer.open(CAR);
  await expect(page.locator("#triangles")).toHaveText("2,662");
  expect(await viewer.redShare()).toBeGreaterThan(0.02);
  await expect(page.locator("#materials li", { hasText: "CarPaint" })).toContainText("step 1");
  await expect(page.locator("#materials")).not.toContainText("car_far.vmat");

  expect(await viewer.outlineShare()).toBe(0);
  await page.getByLabel("Colliders").check();
  await expect.poll(() => viewer.outlineShare()).toBeGreaterThan(0.0005);

  await page.getByRole("button", { name: "LOD 2 150 triangles" }).click();
  await expect(page.locator("#triangles")).toHaveText("150");
  await expect(page.locator("#materials li", { hasText: "car_far.vmat" })).toContainText("override");
  await expect(page.locator("#materials")).not.toContainText(/CarPaint|not found/);
});

test("a broken save shows its error over the last good model", async ({ page, viewer }) => {
  await viewer.open(CAR);
  await expect(page.locator("#triangles")).toHaveText("2,662");
  viewer.write(CAR, "no model");
  await expect(page.getByRole("alert")).toContainText("car.fbx");
  await expect(page.locator("#triangles")).toHaveText("2,662");
  expect(await viewer.redShare()).toBeGreaterThan(0.01);

  viewer.write(CAR, viewer.read("content/models/props/crate.fbx"));
  await expect(page.getByRole("alert")).toBeEmpty();
  await expect(page.locator("#entities")).toContainText("crate_lod0");
  await expect.poll(() => viewer.redShare()).toBeLessThan(0.001);
});

test("a folder's models are searched, and a saved material shows", async ({ page, viewer }) => {
  await viewer.open(".");
  await page.getByRole("searchbox").fill("CAR.fbx");
  await expect(page.locator("#models button")).toHaveCount(1);
  await page.locator("#models button").click();
  await expect(page.locator("#triangles")).toHaveText("2,662");
  expect(await viewer.redShare()).toBeGreaterThan(0.02);
  const grass = viewer.read("content/materials/nature/ground_color.png");
  viewer.write("content/materials/vehicles/car_paint_color.png", grass);
  await expect.poll(() => viewer.redShare()).toBeLessThan(0.001);
});

test("names and values that look like markup stay text", async ({ page, viewer }) => {
  viewer.write("content/markup.gltf", triangle(MARKUP));
  await viewer.open("content/markup.gltf");
  for (const place of [
    "#entities",
    "#entity dt",
    "#entity dd",
    "#materials",
    "option",
    ".marker",
  ]) {
    await expect(page.locator(place, { hasText: MARKUP }), place).toHaveCount(1);
  }
  await expect(page.locator("img")).toHaveCount(0);
  expect(await page.evaluate(() => window.wasRun)).toBeUndefined();
});

test("a clip plays, and its slider poses the model", async ({ page, viewer }) => {
  viewer.write("content/shrinks.gltf", triangle("shrinks"));
  await viewer.open("content/shrinks.gltf");
  await page.getByRole("button", { name: "Play" }).click();
  await expect(page.locator(".clock")).not.toHaveText("0.00 s");
  await page.getByRole("slider").fill("0");
  await expect.poll(() => viewer.redShare()).toBeGreaterThan(0.02);
  await page.getByRole("slider").fill("1.95");
  await expect.poll(() => viewer.redShare()).toBeLessThan(0.001);
  await page.getByRole("button", { name: "Frame" }).click();
  await expect.poll(() => viewer.redShare()).toBeGreaterThan(0.02);
});

test("the page says what to do when three.js cannot be had", async ({ page, viewer }) => {
  await viewer.open(CAR, { hasThree: false });
  await expect(page.getByRole("alert")).toContainText("three.js could not be loaded");
  await expect(page.getByRole("alert")).toContainText(/three@\d+\.\d+\.\d+\/.*SPINNEY_THREE/s);
});

test("without a local copy, the pinned three.js comes from the CDN", async ({ page, viewer }) => {
  const { version } = JSON.parse(readFileSync(`${THREE}/package.json`));
  const cdn = `https://cdn.jsdelivr.net/npm/three@${version}`;
  let addition = "";
  // The installed copy stands in for it.
  await page.route(`${cdn}/**`, (route) => {
    const path = route
      .request()
      .url()
      .replace(cdn, () => THREE);
    const body = readFileSync(path, "utf8") + (path.endsWith("three.core.js") ? addition : "");
    const headers = { "access-control-allow-origin": "*", "content-type": "text/javascript" };
    return route.fulfill({ body, headers });
  });
  viewer.write("content/one.gltf", triangle("one"));
  await viewer.open("content/one.gltf", { hasThree: false });
  await expect(page.locator("#triangles")).toHaveText("1");

  addition = "window.wasRun = true;";
  await page.reload();
  await expect(page.getByRole("alert")).toContainText("three.js could not be loaded");
  expect(await page.evaluate(() => window.wasRun)).toBeUndefined();
});

test("the integrity hashes are those of the installed three.js", () => {
  const stored = JSON.parse(readFileSync(INTEGRITY_FILE, "utf8"));
  expect(stored, "run `npm run integrity`").toEqual(computeIntegrity());
});
