//! The view from above, with +X to the right and +Z downward, and a legend beside it.

use std::collections::{BTreeMap, HashMap};

use glam::{DVec2, Vec2, Vec3, Vec3Swizzles};
use rayon::prelude::*;
use spinney_pipeline::WorldHost;
use spinney_vegetation::{Aabb, Instance};
use spinney_world::WorldFile;

use super::canvas::{Band, Canvas, GLYPH};
use super::extent::Extent;
use super::relief::{Relief, round_down};
use super::{Sink, Site};
use crate::output::{self, Draft};

const PAPER: Vec3 = Vec3::new(247.0, 245.0, 238.0);
const INK: Vec3 = Vec3::new(40.0, 44.0, 48.0);
const FAINT_INK: Vec3 = Vec3::new(112.0, 114.0, 116.0);
/// Handed out from the tallest species down.
const PALETTE: [[f32; 3]; 10] = [
    [30.0, 92.0, 68.0],
    [164.0, 182.0, 70.0],
    [168.0, 84.0, 62.0],
    [122.0, 128.0, 142.0],
    [104.0, 152.0, 66.0],
    [60.0, 122.0, 190.0],
    [232.0, 160.0, 40.0],
    [150.0, 90.0, 170.0],
    [60.0, 180.0, 176.0],
    [226.0, 120.0, 160.0],
];
const MARGIN: usize = 24;
const LINE: usize = 30;
const LEGEND_COLUMNS: usize = 22;
const MOST_LEGEND_ROWS: usize = 30;

/// The instances of one descriptor.
struct Species<'a> {
    name: &'a str,
    asset: &'a str,
    count: usize,
    radius_meters: f32,
    height_meters: f32,
}

pub(super) struct Map<'a> {
    site: Site<'a>,
    /// The tallest first.
    species: Vec<Species<'a>>,
    /// By species, the center and the scale of each instance, in pixels.
    undrawn: Vec<Vec<(Vec2, f32)>>,
    relief: Relief,
    canvas: Canvas,
    /// The size of the map itself, and of the picture with its legend.
    pixels: [usize; 2],
    size: [usize; 2],
    pixels_per_meter: f64,
}

impl<'a> Map<'a> {
    pub(super) fn new(site: Site<'a>, models: &mut WorldHost, longer_side: usize) -> Self {
        let species = species(site.file, models);
        let meters = site.bounds[1] - site.bounds[0];
        let pixels_per_meter = longer_side as f64 / meters.max_element();
        let pixels =
            (meters * pixels_per_meter).round().to_array().map(|side| (side as usize).max(1));
        let relief = Relief::new(&site.file.world.surfaces, site.bounds, pixels, pixels_per_meter);
        let legend_height = 2 * MARGIN + (species.len().min(MOST_LEGEND_ROWS) + 10) * LINE;
        let size = [pixels[0] + LEGEND_COLUMNS * GLYPH + 2 * MARGIN, pixels[1].max(legend_height)];
        let mut canvas = Canvas::new(size[0], size[1], PAPER);
        relief.draw(&mut canvas);
        let undrawn = vec![Vec::new(); species.len()];
        Self { site, species, undrawn, relief, canvas, pixels, size, pixels_per_meter }
    }

    fn draw(&mut self) {
        let largest = self.pixels[0].max(self.pixels[1]) as f32 / 8.0;
        self.canvas.bands(rayon::current_num_threads()).par_iter_mut().for_each(|band| {
            for (rank, (one, discs)) in self.species.iter().zip(&self.undrawn).enumerate().rev() {
                let radius = |scale: f32| (one.radius_meters * scale).clamp(0.6, largest);
                // A shadow lies over shorter species, and under its own.
                let layer = u16::MAX - 2 * rank.min(30_000) as u16 - 1;
                for &(center, scale) in discs.iter().filter(|&&(_, scale)| radius(scale) > 2.5) {
                    let shadow = (one.height_meters * scale * 0.11).min(radius(scale));
                    band.disc(center + shadow, radius(scale), 0.25, layer - 1, |_| INK);
                }
                for &(center, scale) in discs {
                    draw_crown(band, center, radius(scale), rank, layer);
                }
            }
        });
        for (one, discs) in self.species.iter_mut().zip(&mut self.undrawn) {
            one.count += discs.drain(..).len();
        }
    }
}

impl Sink for Map<'_> {
    fn add(&mut self, instances: &[Instance], _: &mut Draft) -> anyhow::Result<()> {
        let ranks: HashMap<(&str, &str), usize> =
            self.species.iter().map(|one| (one.name, one.asset)).zip(0..).collect();
        for instance in instances {
            let descriptor = instance.descriptor();
            let center = (instance.position().xz() - self.site.bounds[0]) * self.pixels_per_meter;
            let scale = instance.scale() * self.pixels_per_meter;
            self.undrawn[ranks[&(&*descriptor.name, &*descriptor.asset)]]
                .push((center.as_vec2(), scale as f32));
        }
        // Edges blend best when drawn species by species, but a region may not fit in memory.
        if matches!(self.site.extent, Extent::Region(_)) {
            self.draw();
        }
        Ok(())
    }

    fn finish(mut self: Box<Self>, _: &mut WorldHost, file: &mut Draft) -> anyhow::Result<()> {
        self.draw();
        let Self {
            site,
            species,
            relief,
            mut canvas,
            pixels: [width, height],
            size,
            pixels_per_meter,
            undrawn,
        } = *self;
        drop(undrawn);
        // Crowns at the edge of the map spill over it.
        canvas.rectangle([width, 0], size, PAPER);
        canvas.rectangle([0, height], [width, size[1] - height], PAPER);
        let top = draw_species(&mut canvas, width + MARGIN, &species);
        draw_measures(&mut canvas, [width + MARGIN, top], site.bounds, &relief, pixels_per_meter);
        file.write(|out| canvas.write_png(out))
    }
}

/// All that the world could plant, tallest first, so that every map of it has the same colors.
fn species<'a>(file: &'a WorldFile, models: &mut WorldHost) -> Vec<Species<'a>> {
    let world = &file.world;
    // Each with the side of a cell of its grid.
    let mut distinct: BTreeMap<(&str, &str), f32> = BTreeMap::new();
    for area in &world.areas {
        let grid =
            area.grid.as_ref().and_then(|name| world.grids.get(name)).unwrap_or(&world.settings);
        let cell_meters = grid.sector_size_in_meters as f32 / grid.sector_point_density as f32;
        for it in area.descriptors.iter().filter(|it| !it.asset.is_empty()) {
            distinct.entry((&it.name, &it.asset)).or_insert(cell_meters);
        }
    }
    let mut species = Vec::new();
    for ((name, asset), cell_meters) in distinct {
        // An asset need not be a file. Then it is a dot that fits its grid cell.
        let path = file.asset_path(asset);
        let model = path.is_file().then(|| models.model(&path)).transpose();
        let model =
            model.inspect_err(|error| output::warning(format_args!("{error:#}"))).ok().flatten();
        let bounds = model.map(|model| Aabb::around(model.world_triangles().into_flattened()));
        let (radius_meters, height_meters) = match bounds.filter(|bounds| !bounds.is_empty()) {
            Some(bounds @ Aabb { min, max }) => (
                (max - min).xz().element_sum() as f32 / 4.0,
                (max - super::parts::foot(bounds)).y as f32,
            ),
            None => (0.4 * cell_meters, 0.0),
        };
        species.push(Species { name, asset, count: 0, radius_meters, height_meters });
    }
    species.sort_by(|a, b| b.height_meters.total_cmp(&a.height_meters));
    species
}

fn draw_crown(band: &mut Band<'_>, center: Vec2, radius: f32, rank: usize, layer: u16) {
    let color =
        Vec3::from(PALETTE[rank % PALETTE.len()]) * 0.7f32.powi((rank / PALETTE.len() % 3) as i32);
    // Lit from the same side as the hills, and darker at the rim, so that crowns stand apart.
    let roundness = ((radius - 1.5) / 3.0).clamp(0.0, 1.0);
    band.disc(center, radius, 1.0, layer, |offset| {
        let light =
            0.12 - 0.2 * offset.element_sum() - 0.26 * offset.length_squared().min(1.0).powi(2);
        color * (1.0 + roundness * light)
    });
}

/// Returns the top of the space that is left.
fn draw_species(canvas: &mut Canvas, left: usize, species: &[Species<'_>]) -> usize {
    let row = |name: &str, count: usize, columns: usize| {
        let count = count.to_string();
        let room = columns - count.len() - 1;
        format!("{name:room$.room$} {count}")
    };
    let total = species.iter().map(|one| one.count).sum();
    canvas.text([left, MARGIN], &row("Instances", total, LEGEND_COLUMNS), INK);
    canvas.rectangle([left, MARGIN + LINE - 4], [LEGEND_COLUMNS * GLYPH, 2], INK);
    let mut top = MARGIN + LINE + LINE / 3;
    for (rank, one) in species.iter().enumerate().take(MOST_LEGEND_ROWS) {
        draw_crown(
            &mut canvas.bands(1)[0],
            Vec2::new(left as f32 + 11.0, top as f32 + 7.0),
            11.0,
            rank,
            u16::MAX,
        );
        canvas.text([left + 2 * GLYPH, top], &row(one.name, one.count, LEGEND_COLUMNS - 2), INK);
        top += LINE;
    }
    if species.len() > MOST_LEGEND_ROWS {
        canvas.text(
            [left, top],
            &format!("and {} more", species.len() - MOST_LEGEND_ROWS),
            FAINT_INK,
        );
    }
    top + LINE
}

fn draw_measures(
    canvas: &mut Canvas,
    [left, mut top]: [usize; 2],
    [min, max]: [DVec2; 2],
    relief: &Relief,
    pixels_per_meter: f64,
) {
    let lines = [
        Some(format!("X {} to {}, right", min.x, max.x)),
        Some(format!("Z {} to {}, down", min.y, max.y)),
        relief.extremes.map(|(low, high)| format!("Y {low:.1} to {high:.1}")),
        relief.contour_meters().map(|meters| format!("Contours every {meters} m")),
    ];
    for line in lines.iter().flatten() {
        canvas.text([left, top], line, FAINT_INK);
        top += LINE;
    }
    let bar_meters = round_down((LEGEND_COLUMNS * GLYPH) as f64 / pixels_per_meter);
    canvas.rectangle(
        [left, top + LINE],
        [(bar_meters * pixels_per_meter).round() as usize, 6],
        INK,
    );
    canvas.text([left, top + LINE + 14], &format!("{bar_meters} m"), INK);
}
