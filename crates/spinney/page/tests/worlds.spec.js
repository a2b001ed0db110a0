import { CAR, expect, test } from "./viewer.js";

const ABOVE = { hash: "#camera=8,14,15,0,-50" };

/** Nine sectors of cars, since their red is easy to find on the canvas. */
function carPark(density) {
  return `
    settings = { view_area_grid_size = 3, sector_point_density = ${density} }
    surface = [{ kind = "plane" }]
    area = [{ name = "car park", descriptors = [{ name = "car", asset = "${CAR}" }] }]`;
}

test("sectors stream in and out as the camera flies", async ({ page, viewer }) => {
  viewer.write("world.toml", carPark(2));
  await viewer.open("world.toml", ABOVE);
  await expect(page.locator("#view")).toHaveText("x -1 to 1, z -1 to 1");
  await expect(page.locator("#fill")).toHaveText(/^9 in [\d.]+ m?s$/);
  // Shadows make each frame slow without a GPU.
  await page.getByLabel("Shadows").uncheck();
  await page.getByLabel("Sector grid").check();

  await page.keyboard.down("Shift");
  await page.keyboard.down("d");
  // Until none of the first sectors is left.
  await expect(page.locator("#view")).toHaveText(/^x ([2-9]|\d\d+) to \d+, z -1 to 1$/);
  await page.keyboard.up("d");
  await expect(page.locator("#planted")).toHaveText("36");
  await expect.poll(() => viewer.redShare()).toBeGreaterThan(0.005);
});

test("a saved world is planted again, and a broken one leaves the last", async ({
  page,
  viewer,
}) => {
  // The red that is looked for below is then in a linked file.
  viewer.write("spinney.toml", 'content = "content"\ntextures.shared = true');
  viewer.write("world.toml", carPark(1));
  await viewer.open("world.toml", ABOVE);
  await expect(page.locator("#planted")).toHaveText("9");
  viewer.write("world.toml", carPark(2));
  await expect(page.locator("#planted")).toHaveText("36");
  await expect(page.locator("#areas")).toHaveText("car park36");

  viewer.write("world.toml", `sede = 1\n${carPark(1)}`);
  await expect(page.getByRole("alert")).toContainText(/world\.toml.*sede/s);
  await expect(page.locator("#planted")).toHaveText("36");
  expect(await viewer.redShare()).toBeGreaterThan(0.005);

  viewer.write("world.toml", carPark(1));
  await expect(page.locator("#planted")).toHaveText("9");
  await expect(page.getByRole("alert")).toBeEmpty();
});

test("each grid keeps its own view, and the widest is drawn to its edge", async ({
  page,
  viewer,
}) => {
  viewer.write(
    "world.toml",
    `settings = { view_area_grid_size = 1, sector_point_density = 1 }
    grid.far = { sector_size_in_meters = 64, sector_point_density = 1, view_area_grid_size = 9 }
    surface = [{ kind = "plane" }]
    [[area]]
    name = "near"
    descriptors = [{ name = "crate", asset = "content/models/props/crate.fbx" }]
    [[area]]
    name = "far"
    grid = "far"
    shape = { kind = "box", size = [200, 10, 10], center = [0, 0, -256] }
    descriptors = [{ name = "car", asset = "${CAR}", scale = [14, 14] }]`,
  );
  await viewer.open("world.toml", { hash: "#camera=8,20,8,0,0" });
  await expect(page.locator("#view")).toHaveText("x -4 to 4, z -4 to 4");
  await expect(page.locator("#view-1")).toHaveText("x 0 to 0, z 0 to 0");
  await expect(page.locator("#planted")).toHaveText("4");
  await expect.poll(() => viewer.redShare()).toBeGreaterThan(0.001);

  await page.evaluate(() => (location.hash = "#camera=40,20,8,0,0"));
  await expect(page.locator("#view-1")).toHaveText("x 2 to 2, z 0 to 0");
  await expect(page.locator("#planted")).toHaveText("4");
});
