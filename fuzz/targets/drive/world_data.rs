//! Takes bytes as each kind of data that a world names, through to planting.

use std::path::Path;

use spinney_vegetation::glam::DVec3;
use spinney_world::{Host, HostError, Picture, Samples};

const COMMON: &str = "limits = { pixels = 65536, items = 10000 }";
const USES: [&str; 8] = [
    "removed = 'data.csv'",
    "area = [{ name = 'a', kind = 'placed', file = 'data.csv' }]",
    "area = [{ name = 'a', kind = 'blocker', shape = { kind = 'path', file = 'data.geojson', smooth = true } }]",
    "surface = [{ kind = 'mesh', mesh.file = 'data.triangles' }]",
    "surface = [{ kind = 'heightmap', file = 'data.r16', min = [-4, -4], max = [4, 4], range = [0, 3] }]",
    "surface = [{ kind = 'heightmap', file = 'data.r32', min = [-4, -4], max = [4, 4] }]",
    "surface = [{ kind = 'heightmap', file = 'data.exr', min = [-4, -4], max = [4, 4], range = [0, 3] }]",
    "gradient.mask = { kind = 'image', file = 'data.png', min = [-4, -4], max = [4, 4], channel = 'a' }",
];

/// Every file has these bytes.
struct OneFile<'a>(&'a [u8]);

impl Host for OneFile<'_> {
    fn bytes(&mut self, _: &Path) -> Result<Vec<u8>, HostError> {
        Ok(self.0.to_vec())
    }

    fn triangles(&mut self, _: &Path) -> Result<Vec<[DVec3; 3]>, HostError> {
        Err("there are no models".into())
    }

    fn decode(&mut self, bytes: &[u8], most_pixels: u64) -> Result<Picture, HostError> {
        let mut decoded = spinney_texture::decode_channels(bytes, most_pixels)?;
        Ok(Picture {
            columns: decoded.width,
            channels: 1,
            samples: Samples::Floats(decoded.values.swap_remove(0)),
        })
    }
}

/// Whether the bytes load as any kind. A world that loads must plant.
pub(crate) fn plant(bytes: &[u8]) -> bool {
    let mut loads = false;
    for text in USES.map(|it| format!("{COMMON}\n{it}")) {
        let file = spinney_world::from_bytes(
            text.as_bytes(),
            Path::new("world.toml"),
            &mut OneFile(bytes),
        );
        let Ok(mut world) = file.map(|it| it.world) else { continue };
        let mut meadow = spinney_vegetation::Area::spawner("meadow");
        meadow.descriptors.push(spinney_vegetation::Descriptor::new("grass"));
        world.areas.push(meadow);
        super::world::grow(world);
        loads = true;
    }
    loads
}
