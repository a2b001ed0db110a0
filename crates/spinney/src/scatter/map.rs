//! The view from above, with +X to the right and +Z downward, and a legend beside it.

use std::collections::BTreeMap;

use glam::{Vec2, Vec3, Vec3Swizzles};
use spinney_vegetation::{Aabb, Instance};

use super::Planting;
use super::canvas::{Canvas, GLYPH};
use super::models::Models;
use super::relief::{Relief, round_down};
use crate::output;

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
    instances: Vec<&'a Instance>,
    radius_meters: f32,
    height_meters: f32,
}

pub(super) fn draw(planting: &Planting, models: &mut Models, pixels: usize) -> Canvas {
    let species = census(planting, models);
    let relief = Relief::new(&planting.file.world.surfaces, planting.view, pixels);
    let legend_height = 2 * MARGIN + (species.len().min(MOST_LEGEND_ROWS) + 10) * LINE;
    let size = [pixels + LEGEND_COLUMNS * GLYPH + 2 * MARGIN, pixels.max(legend_height)];
    let mut canvas = Canvas::new(size[0], size[1], PAPER);
    relief.draw(&mut canvas);

    let [min, max] = planting.view;
    let pixels_per_meter = pixels as f64 / (max.x - min.x);
    for (rank, one) in species.iter().enumerate().rev() {
        let discs = one.instances.iter().map(|instance| {
            let center = ((instance.position().xz() - min) * pixels_per_meter).as_vec2();
            (center, (instance.scale() * pixels_per_meter) as f32)
        });
        let radius = |scale: f32| (one.radius_meters * scale).clamp(0.6, pixels as f32 / 8.0);
        for (center, scale) in discs.clone().filter(|&(_, scale)| radius(scale) > 2.5) {
            let shadow =
                Vec2::splat(one.height_meters * scale * 0.11).min(Vec2::splat(radius(scale)));
            canvas.disc(center + shadow, radius(scale), 0.25, |_| INK);
        }
        discs.for_each(|(center, scale)| draw_crown(&mut canvas, center, radius(scale), rank));
    }

    // Crowns at the edge of the view spill over it.
    canvas.rectangle([pixels, 0], size, PAPER);
    canvas.rectangle([0, pixels], [pixels, size[1] - pixels], PAPER);
    let top = draw_species(&mut canvas, pixels + MARGIN, &species);
    draw_measures(&mut canvas, [pixels + MARGIN, top], planting, &relief, pixels_per_meter);
    canvas
}

/// The species, tallest first.
fn census<'a>(planting: &'a Planting, models: &mut Models) -> Vec<Species<'a>> {
    let mut groups: BTreeMap<(&str, &str), Vec<&Instance>> = BTreeMap::new();
    for instance in &planting.instances {
        let descriptor = instance.descriptor();
        groups.entry((&descriptor.name, &descriptor.asset)).or_default().push(instance);
    }
    let settings = planting.file.world.settings;
    let cell_meters = settings.sector_size_in_meters as f32 / settings.sector_point_density as f32;
    let mut species = Vec::new();
    for ((name, asset), instances) in groups {
        // An asset need not be a file. Then it is a dot that fits its grid cell.
        let path = planting.file.asset_path(asset);
        let model = path.is_file().then(|| models.get(&path)).transpose();
        let model =
            model.inspect_err(|error| output::warning(format_args!("{error:#}"))).ok().flatten();
        let bounds = model.map(|model| Aabb::around(model.world_triangles().into_flattened()));
        let (radius_meters, height_meters) = match bounds.filter(|bounds| !bounds.is_empty()) {
            Some(Aabb { min, max }) => ((max - min).xz().element_sum() as f32 / 4.0, max.y as f32),
            None => (0.4 * cell_meters, 0.0),
        };
        species.push(Species { name, instances, radius_meters, height_meters });
    }
    species.sort_by(|a, b| b.height_meters.total_cmp(&a.height_meters));
    species
}

fn draw_crown(canvas: &mut Canvas, center: Vec2, radius: f32, rank: usize) {
    let color =
        Vec3::from(PALETTE[rank % PALETTE.len()]) * 0.7f32.powi((rank / PALETTE.len() % 3) as i32);
    // Lit from the same side as the hills, and darker at the rim, so that crowns stand apart.
    let roundness = ((radius - 1.5) / 3.0).clamp(0.0, 1.0);
    canvas.disc(center, radius, 1.0, |offset| {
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
    let total = species.iter().map(|one| one.instances.len()).sum();
    canvas.text([left, MARGIN], &row("Instances", total, LEGEND_COLUMNS), INK);
    canvas.rectangle([left, MARGIN + LINE - 4], [LEGEND_COLUMNS * GLYPH, 2], INK);
    let mut top = MARGIN + LINE + LINE / 3;
    for (rank, one) in species.iter().enumerate().take(MOST_LEGEND_ROWS) {
        draw_crown(canvas, Vec2::new(left as f32 + 11.0, top as f32 + 7.0), 11.0, rank);
        canvas.text(
            [left + 2 * GLYPH, top],
            &row(one.name, one.instances.len(), LEGEND_COLUMNS - 2),
            INK,
        );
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
    planting: &Planting,
    relief: &Relief,
    pixels_per_meter: f64,
) {
    let [min, max] = planting.view;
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
