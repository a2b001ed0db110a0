//! Encodes pixels as blocks of 4 by 4, for the GPU.

use std::borrow::Cow;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use block_compression::encode::compress_rgba8;
use block_compression::{BC7Settings, CompressionVariant};
use image::RgbaImage;

use crate::Error;
use crate::encoding::TextureFormat;

/// The rows that a thread takes at a time.
const STRIP_ROWS: usize = 64;
/// A color that is off by more is another color.
const MOST_PALETTE_ERROR: u8 = 32;

/// The threads that are encoding, in the whole process.
static BUSY: AtomicUsize = AtomicUsize::new(0);

/// One byte for each pixel, with the sides rounded up to whole blocks.
pub(crate) fn encode(picture: &RgbaImage, format: TextureFormat) -> Result<Vec<u8>, Error> {
    let picture = padded(picture);
    let strips: Vec<_> = picture.chunks(4 * picture.width() as usize * STRIP_ROWS).collect();
    let results: Vec<OnceLock<Option<Vec<u8>>>> = strips.iter().map(|_| OnceLock::new()).collect();
    let next = AtomicUsize::new(0);
    let encode_next = || {
        let at = next.fetch_add(1, Ordering::Relaxed);
        strips
            .get(at)
            .map(|strip| results[at].set(encode_strip(strip, picture.width(), format)))
            .is_some()
    };
    // Not on rayon's threads: while it waited, this one could take up a model that waits for this
    // very texture. Helpers join only while fewer threads encode than the build may use.
    let most = rayon::current_num_threads();
    std::thread::scope(|scope| {
        let _busy = Busy::join();
        while encode_next() {
            if BUSY.load(Ordering::Relaxed) < most
                && next.load(Ordering::Relaxed) + 1 < strips.len()
            {
                let busy = Busy::join();
                // Without a helper it only takes longer.
                _ = std::thread::Builder::new().spawn_scoped(scope, || {
                    let _busy = busy;
                    while BUSY.load(Ordering::Relaxed) <= most && encode_next() {}
                });
            }
        }
    });
    let strips: Option<Vec<_>> = results.into_iter().map(|strip| strip.into_inner()?).collect();
    let too_wide = || Error::Unsupported("a Basis texture of over 16384 pixels".into());
    Ok(strips.ok_or_else(too_wide)?.concat())
}

/// Whether the colors within its blocks are too unlike for one block to hold them.
pub(crate) fn would_be_spoiled(picture: &RgbaImage) -> bool {
    let picture = padded(picture);
    let blocks = bc7(&picture, picture.width());
    (0..).zip(blocks.as_chunks::<16>().0).any(|(number, block)| {
        let mut decoded = [0; 64];
        bcdec_rs::bc7(block, &mut decoded, 16);
        let (left, top) = (number * 4 % picture.width(), number * 4 / picture.width() * 4);
        let originals = (0..16).flat_map(|at| picture[(left + at % 4, top + at / 4)].0);
        originals.zip(decoded).any(|(old, new)| old.abs_diff(new) > MOST_PALETTE_ERROR)
    })
}

fn encode_strip(rgba: &[u8], width: u32, format: TextureFormat) -> Option<Vec<u8>> {
    match format {
        TextureFormat::Basis => spinney_basis::uastc_blocks(rgba, width),
        _ => Some(bc7(rgba, width)),
    }
}

fn bc7(rgba: &[u8], width: u32) -> Vec<u8> {
    let is_opaque = rgba.as_chunks::<4>().0.iter().all(|pixel| pixel[3] == u8::MAX);
    // The next better settings take forty times as long.
    let settings =
        if is_opaque { BC7Settings::opaque_ultra_fast() } else { BC7Settings::alpha_ultrafast() };
    let (mut blocks, height) = (vec![0; rgba.len() / 4], (rgba.len() / 4) as u32 / width);
    compress_rgba8(CompressionVariant::BC7(settings), rgba, &mut blocks, width, height, 4 * width);
    blocks
}

/// Repeats the last row and column up to whole blocks.
fn padded(picture: &RgbaImage) -> Cow<'_, RgbaImage> {
    let (width, height) = picture.dimensions();
    if width.is_multiple_of(4) && height.is_multiple_of(4) {
        return Cow::Borrowed(picture);
    }
    let pixel = |x: u32, y: u32| picture[(x.min(width - 1), y.min(height - 1))];
    Cow::Owned(RgbaImage::from_fn(width.next_multiple_of(4), height.next_multiple_of(4), pixel))
}

/// Counts one thread in [`BUSY`].
struct Busy;

impl Busy {
    fn join() -> Self {
        BUSY.fetch_add(1, Ordering::Relaxed);
        Self
    }
}

impl Drop for Busy {
    fn drop(&mut self) {
        BUSY.fetch_sub(1, Ordering::Relaxed);
    }
}
