// Looking over a pack, whose models take their color from a texture file.

import { expect, test } from "./viewer.js";

const LONG = "CharacterArmature|CharacterArmature|";
const RED_PIXEL = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGM4wcAAAAJcAMlDyBJGAAAAAElFTkSuQmCC",
  "base64",
);

/** Two white squares, one behind the other, that a picture paints. @param {string} picture */
function squares(picture) {
  const corners = [-1, -1, 1, -1, 1, 1, -1, -1, 1, 1, -1, 1];
  const positions = corners.flatMap((it, at) => (at % 2 ? [it, 0] : [it]));
  const floats = new Float32Array([...positions, ...corners, 0, 1, 1, 1, 1, 2, 2, 2]);
  const uri = `data:application/octet-stream;base64,${Buffer.from(floats.buffer).toString("base64")}`;
  const accessor = (start, count, type, bounds) => {
    return { bufferView: 0, byteOffset: 4 * start, componentType: 5126, count, type, ...bounds };
  };
  const paint = { baseColorTexture: { index: 0 }, metallicFactor: 0 };
  return JSON.stringify({
    asset: { version: "2.0" },
    scenes: [{ nodes: [0, 1] }],
    nodes: [
      { name: "back", mesh: 0, translation: [0, 0, -0.2] },
      { name: "front", mesh: 1 },
    ],
    meshes: [0, 1].map((material) => ({
      primitives: [{ attributes: { POSITION: 0, TEXCOORD_0: 1 }, material }],
    })),
    materials: ["Paint", "Trim"].map((name) => ({ name, pbrMetallicRoughness: paint })),
    textures: [{ source: 0 }],
    images: [{ uri: picture }],
    animations: ["Run", "Walk"].map((name) => ({
      name: LONG + name,
      samplers: [{ input: 2, output: 3 }],
      channels: [{ sampler: 0, target: { node: 0, path: "scale" } }],
    })),
    accessors: [
      accessor(0, 6, "VEC3", { min: [-1, -1, 0], max: [1, 1, 0] }),
      accessor(18, 6, "VEC2"),
      accessor(30, 2, "SCALAR", { min: [0], max: [1] }),
      accessor(32, 2, "VEC3"),
    ],
    bufferViews: [{ buffer: 0, byteLength: floats.byteLength }],
    buffers: [{ byteLength: floats.byteLength, uri }],
  });
}

/** Writes `pack/m10.gltf` and on, with no project above. @param {number} count */
function writePack(viewer, count) {
  viewer.remove("spinney.toml");
  viewer.write("pack/red.png", RED_PIXEL);
  for (let at = 0; at < count; at++) viewer.write(`pack/m${10 + at}.gltf`, squares("red.png"));
}

test("a plain folder is looked over in a narrow window", async ({ page, viewer }) => {
  writePack(viewer, 40);
  viewer.write("pack/m11.gltf", squares("lost.png"));
  await page.setViewportSize({ width: 683, height: 400 });
  await viewer.open("pack", { hash: "#model=m49.gltf" });
  const [name, alert] = [page.locator("#model-name"), page.getByRole("alert")];

  await test.step("the chosen row is in sight, and the model has its texture", async () => {
    await expect(name).toHaveText("m49.gltf");
    await expect(page.getByRole("button", { name: "m49.gltf" })).toBeInViewport();
    await expect.poll(() => viewer.redShare()).toBeGreaterThan(0.05);
    await expect(page.locator("option")).toHaveText(["Rest pose", "…Run", "…Walk"]);
  });
  await test.step("panels fold, and a click selects a part", async () => {
    await expect(name).toBeHidden();
    await page.getByRole("button", { name: "Right panel" }).click();
    await expect(page.locator("#materials li")).toHaveText([/^Paintthe model's/, /^Trimthe model's/]);
    await page.getByRole("button", { name: "Left panel" }).click();
    await expect(page.locator("#models")).toBeHidden();
    await page.locator("#canvas").click();
    await expect(page.locator('#entities [aria-current="true"]')).toContainText("front");
    await page.getByRole("button", { name: "Left panel" }).click();
  });
  await test.step("a deleted model is named, below the buttons", async () => {
    viewer.remove("pack/m49.gltf");
    await expect(alert).toContainText(/is gone.*m49\.gltf/);
    await expect(name).toHaveText("m49.gltf");
    const toolbar = await page.locator("#toolbar").boundingBox();
    expect((await alert.boundingBox()).y).toBeGreaterThanOrEqual(toolbar.y + toolbar.height);
  });
  await test.step("Back returns to the model before, or says that there is none", async () => {
    for (const model of ["m48.gltf", "m47.gltf"]) {
      await page.getByRole("button", { name: model }).click();
      await expect(name).toHaveText(model);
    }
    await page.goBack();
    await expect(name).toHaveText("m48.gltf");
    await page.goBack();
    await expect(alert).toContainText(/no such model.*m49\.gltf/);
    await expect(name).toBeHidden();
  });
  await test.step("the sheet draws what is in sight, and marks warnings", async () => {
    await page.getByRole("button", { name: "All thumbnails" }).click();
    await expect(page.locator(".tile")).toHaveCount(39);
    await expect.poll(() => viewer.redShare(".tile >> nth=0")).toBeGreaterThan(0.05);
    await expect(page.locator(".tile:has(.warning) .name")).toHaveText(["m11.gltf"]);
    const last = page.locator(".tile").last();
    await expect(last.locator("img")).toHaveCount(0);
    await last.scrollIntoViewIfNeeded();
    await last.locator("img").click();
    await expect(name).toHaveText("m48.gltf");
    await page.goBack();
    await expect(last).toBeInViewport();
    await page.getByLabel("Only with warnings").check();
    await expect(page.locator(".tile")).toHaveCount(1);
  });
});

test("remaps and repairs are listed, and a deleted output is rebuilt", async ({ page, viewer }) => {
  writePack(viewer, 2);
  const settings = (materials) => `
    content = "pack"
    textures.shared = true
    materials = { ${materials} }
    material = [{ name = "Trim", roughness = 0.75 }]`;
  viewer.write("pack/grid.vmat", "");
  viewer.write("spinney.toml", settings('remap = { Paint = "grid" }'));
  await viewer.open(".");
  const rows = page.locator("#materials li");
  await expect(rows).toHaveText([/remapped.*grid\.vmat/, /not found.*roughness = 0\.75/s]);
  viewer.write("spinney.toml", settings("resolve = false"));
  await expect(rows).toHaveText([/^Paintthe model's own/, /^Trimthe model's own.*roughness/s]);

  viewer.remove("out");
  await page.getByRole("button", { name: "m11.gltf" }).click();
  await expect(page.locator('[title="m11.gltf"]#model-name ~ dl')).toContainText("Triangles4");
  await expect(page.getByRole("alert")).toBeEmpty();
  await expect.poll(() => viewer.redShare()).toBeGreaterThan(0.02);
});
