//! Tells a picture's format, and whether its file is whole, without decoding it.

use image::ImageFormat;

use crate::Error;

/// This much of a file's start tells its format.
pub const SIGNATURE_BYTES: u64 = 32;

/// Whether a file that starts with these [`SIGNATURE_BYTES`] may be a picture.
pub fn has_signature(start: &[u8]) -> bool {
    format(start).is_ok()
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Format {
    Png,
    Jpeg,
    Dds,
    Ktx2,
    Psd,
    Tiff,
    /// One that the `image` crate decodes, and that needs no care of its own.
    Other(ImageFormat),
}

pub(crate) fn format(bytes: &[u8]) -> Result<Format, Error> {
    Ok(match bytes {
        [b'8', b'B', b'P', b'S', ..] => Format::Psd,
        [0xAB, b'K', b'T', b'X', b' ', b'2', b'0', ..] => Format::Ktx2,
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => {
            Format::Other(ImageFormat::WebP)
        }
        [0x89, b'P', b'N', b'G', ..] => Format::Png,
        [0xFF, 0xD8, 0xFF, ..] => Format::Jpeg,
        [b'B', b'M', ..] => Format::Other(ImageFormat::Bmp),
        [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..] => Format::Tiff,
        [b'D', b'D', b'S', b' ', ..] => Format::Dds,
        // TGA has no signature, but its palette flag, image type and depth have few values.
        [_, 0 | 1, 1..=3 | 9..=11, ..] if matches!(bytes.get(16), Some(8 | 15 | 16 | 24 | 32)) => {
            Format::Other(ImageFormat::Tga)
        }
        _ if bytes.starts_with(b"version https://git-lfs") => return Err(Error::LfsPointer),
        _ => return Err(Error::UnknownFormat),
    })
}

/// Checksums find damage at a small part of the cost of decoding.
pub(crate) fn png_is_whole(bytes: &[u8]) -> bool {
    let walk = || {
        let mut rest = bytes.get(8..)?;
        loop {
            let (length, body) = rest.split_first_chunk()?;
            let length = (u32::from_be_bytes(*length) as usize).checked_add(4)?;
            let (chunk, after) = body.split_at_checked(length)?;
            let (checksum, after) = after.split_first_chunk()?;
            // Readers skip a damaged chunk that is optional, which a lowercase name marks.
            if chunk[0].is_ascii_uppercase() && crc32fast::hash(chunk).to_be_bytes() != *checksum {
                return None;
            }
            if chunk.starts_with(b"IEND") {
                return Some(());
            }
            rest = after;
        }
    };
    walk().is_some()
}

/// The length of a JPEG up to its end marker, after which phones append clips and depth maps.
pub(crate) fn jpeg_length(bytes: &[u8]) -> Option<usize> {
    let mut at = 2;
    loop {
        at += bytes.get(at..)?.iter().position(|&byte| byte == 0xFF)? + 1;
        match *bytes.get(at)? {
            0xD9 => return Some(at + 1),
            // Padding, an escaped byte of a scan, and the markers that have no segment.
            0xFF | 0x00 | 0x01 | 0xD0..=0xD8 => {}
            // A segment is skipped whole, since a thumbnail in it has an end marker of its own.
            _ => at += 1 + usize::from(u16::from_be_bytes(*bytes.get(at + 1..)?.first_chunk()?)),
        }
    }
}
