//! The bare BC7 encoder, on pixels and mips that are ready for it.

use std::fs::{self, File};
use std::hint::black_box;
use std::io::Read;
use std::path::{Path, PathBuf};

use block_compression::encode::compress_rgba8;
use block_compression::{BC7Settings, CompressionVariant};
use rayon::prelude::*;

use super::projects::picture;
use crate::inputs::Store;

/// A folder with a file of bare RGBA for each level of each picture, down to one block.
pub(super) fn levels(store: &Store, pictures: usize, side: usize) -> anyhow::Result<PathBuf> {
    store.entry(&format!("levels-{pictures}-{side}"), |folder| {
        fs::create_dir_all(folder)?;
        (0..pictures).into_par_iter().try_for_each(|number| {
            let opaque = |[red, green, blue]: [u8; 3]| [red, green, blue, u8::MAX];
            let mut pixels: Vec<[u8; 4]> = picture(number, side).into_iter().map(opaque).collect();
            while pixels.len() >= 16 {
                let side = pixels.len().isqrt();
                fs::write(folder.join(format!("{number}-{side}")), pixels.as_flattened())?;
                pixels = halved(&pixels, side);
            }
            Ok(())
        })
    })
}

fn halved(pixels: &[[u8; 4]], side: usize) -> Vec<[u8; 4]> {
    let mean = |at: usize| {
        let corner = 2 * (at / (side / 2) * side + at % (side / 2));
        let square = [0, 1, side, side + 1].map(|offset| pixels[corner + offset]);
        [0, 1, 2, 3]
            .map(|it| (square.iter().map(|pixel| u16::from(pixel[it])).sum::<u16>() / 4) as u8)
    };
    (0..pixels.len() / 4).map(mean).collect()
}

/// Encodes every file of [`levels`] on all cores, with the settings that a build uses.
pub(crate) fn encode_levels(folder: &Path) -> anyhow::Result<()> {
    let files: Vec<_> = fs::read_dir(folder)?.collect::<Result<_, _>>()?;
    let buffers = || (Vec::new(), Vec::new());
    files.iter().par_bridge().try_for_each_init(buffers, |(pixels, blocks), file| {
        pixels.clear();
        File::open(file.path())?.read_to_end(pixels)?;
        blocks.resize(pixels.len() / 4, 0);
        let side = blocks.len().isqrt() as u32;
        let variant = CompressionVariant::BC7(BC7Settings::opaque_ultra_fast());
        compress_rgba8(variant, pixels, blocks, side, side, 4 * side);
        black_box(blocks);
        Ok(())
    })
}
