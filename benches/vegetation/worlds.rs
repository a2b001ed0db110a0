//! Generates the world files that are measured, and the hills under them.

use std::fs;
use std::path::{Path, PathBuf};

use spinney_vegetation::World;

use crate::inputs::Store;

// Sectors along a side of the view, at 400 points to a sector.
pub(super) const ONE_SECTOR: u32 = 1;
pub(super) const DEFAULT_VIEW: u32 = 13;
pub(super) const TENTH_VIEW: u32 = 23;
pub(super) const LARGEST_VIEW: u32 = 72;

const HEIGHTMAP_PIXELS: u32 = 641;
const HILLS: &str = r#"
seed = 7

[[surface]]
kind = "heightmap"
file = "hills.png"
min = [-640, -640]
max = [640, 640]
range = [0, 60]
"#;

const MEADOW: &str = r#"
[[area]]
name = "meadow"
descriptors = [{ name = "grass" }]
"#;

const FOREST: &str = r#"
[gradient.groves]
kind = "perlin"
frequency = 0.05

[[area]]
name = "forest"
descriptors = [{ name = "oak", weight = 3 }, { name = "ash" }]
selector = {}
filters = [{ kind = "distribution", gradient = "groves", range = [0.5, 1] }, { kind = "distance_between", radius = 1 }]
modifiers = [{ kind = "position" }, { kind = "rotation" }, { kind = "scale", range = [0.8, 1.3] }]
"#;

const CLEARINGS: &str = r#"
[[area]]
name = "heath"
descriptors = [{ name = "heather" }]
filters = [{ kind = "distribution", gradient = "groves", range = [0, 0.35] }]
modifiers = [{ kind = "position" }, { kind = "rotation" }, { kind = "scale", range = [0.8, 1.3] }]
"#;

#[derive(Debug, Clone, Copy)]
pub(super) enum Planting {
    /// One plain spawner, which plants every point.
    Meadow,
    /// Noise, spacing and three modifiers.
    Forest,
    /// The forest, and a second area in its clearings.
    Woodland,
}

impl Planting {
    pub(super) fn file(self, store: &Store, view: u32) -> anyhow::Result<PathBuf> {
        store.entry("hills.png", write_hills)?;
        let areas = match self {
            Self::Meadow => MEADOW,
            Self::Forest => FOREST,
            Self::Woodland => &[FOREST, CLEARINGS].concat(),
        };
        let path = store.folder.join(format!("{self:?}-{view}.toml"));
        fs::write(&path, format!("settings.view_area_grid_size = {view}{HILLS}{areas}"))?;
        Ok(path)
    }
}

pub(super) fn load(file: &Path) -> anyhow::Result<World> {
    Ok(spinney_world::load(file, &mut |_| Err("these worlds have no models".into()))?.world)
}

fn write_hills(path: &Path) -> anyhow::Result<()> {
    let height = |pixel: u32| {
        let [x, z] = [pixel % HEIGHTMAP_PIXELS, pixel / HEIGHTMAP_PIXELS].map(f64::from);
        let share = 0.5 + 0.45 * (0.031 * x).sin() * (0.043 * z).cos() + 0.01 * (0.7 * x + z).sin();
        ((share * f64::from(u16::MAX)) as u16).to_be_bytes()
    };
    let heights: Vec<u8> = (0..HEIGHTMAP_PIXELS.pow(2)).flat_map(height).collect();
    let mut encoder =
        png::Encoder::new(fs::File::create(path)?, HEIGHTMAP_PIXELS, HEIGHTMAP_PIXELS);
    encoder.set_depth(png::BitDepth::Sixteen);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&heights)?;
    Ok(writer.finish()?)
}
