// Products that are compressed for shipping.

import { CAR, expect, test } from "./viewer.js";

/** The car's red is in its paint's texture, so it shows only if that is drawn. */
const SETTINGS = {
  bc: 'textures.format = "bc"',
  basis: 'textures.format = "basis"',
  meshopt: "meshes.compress = true",
};

const SHOWROOM = `
  settings = { view_area_grid_size = 3, sector_point_density = 2 }
  surface = [{ kind = "plane" }]
  area = [{ name = "cars", descriptors = [{ name = "car", asset = "${CAR}" }] }]`;

/** @param {string} settings */
function configure(viewer, settings) {
  viewer.write("spinney.toml", `content = "content"\n${settings}`);
}

test("each format looks like the plain model, and has its size shown", async ({ page, viewer }) => {
  configure(viewer, "");
  await viewer.open(CAR);
  await expect.poll(() => viewer.redShare()).toBeGreaterThan(0.02);
  const plain = await viewer.pixels();
  const [disk, gpu] = [page.locator("#disk-bytes"), page.locator("#gpu-bytes")];
  const kibibytes = async (fact) => Number((await fact.textContent()).match(/^([\d.]+) KiB$/)[1]);
  const plainGpu = await kibibytes(gpu);

  for (const [format, settings] of Object.entries(SETTINGS)) {
    await test.step(format, async () => {
      const before = await disk.textContent();
      configure(viewer, settings);
      // The panel changes once the new model has taken the old one's place.
      await expect(disk).not.toHaveText(before);
      await expect(page.getByRole("alert")).toBeEmpty();
      const drawn = await viewer.pixels();
      const changed = drawn.filter((value, at) => Math.abs(value - plain[at]) > 16);
      expect(changed.length / drawn.length).toBeLessThan(0.002);
      expect((await kibibytes(gpu)) / plainGpu).toBeCloseTo(format === "meshopt" ? 1 : 0.25, 1);
    });
  }
});

test("a world's plants are drawn from compressed products", async ({ page, viewer }) => {
  configure(viewer, `${SETTINGS.bc}\n${SETTINGS.meshopt}`);
  viewer.write("world.toml", SHOWROOM);
  await viewer.open("world.toml", { hash: "#camera=8,14,15,0,-50" });
  await expect(page.locator("#planted")).toHaveText("36");
  await expect.poll(() => viewer.redShare()).toBeGreaterThan(0.005);
});
