use std::io::Cursor;

use exr::prelude::{Image, SpecificChannels, Vec2, WritableImage};
use tiff::encoder::{TiffEncoder, colortype};

use crate::{Error, decode_channels};

const METERS: [f32; 4] = [-3.5, 0.0, 12.25, 8848.0];

fn tiff_of(write: impl FnOnce(&mut TiffEncoder<&mut Cursor<Vec<u8>>>)) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    write(&mut TiffEncoder::new(&mut bytes).unwrap());
    bytes.into_inner()
}

#[test]
fn heights_in_meters_keep_their_values() {
    let mut exr = Cursor::new(Vec::new());
    let pixel = |at: Vec2<usize>| (METERS[2 * at.1 + at.0],);
    let channels = SpecificChannels::build().with_channel::<f32>("Y").with_pixel_fn(pixel);
    Image::from_channels((2, 2), channels).write().non_parallel().to_buffered(&mut exr).unwrap();
    let floats = tiff_of(|it| it.write_image::<colortype::Gray32Float>(2, 2, &METERS).unwrap());
    let signed = tiff_of(|it| {
        it.write_image::<colortype::GrayI16>(2, 2, &METERS.map(|it| it as i16)).unwrap()
    });
    for (bytes, expected) in
        [(exr.into_inner(), METERS), (floats, METERS), (signed, METERS.map(f32::trunc))]
    {
        let decoded = decode_channels(&bytes, 4).unwrap();
        assert_eq!(
            (decoded.width, decoded.is_unbounded, decoded.values),
            (2, true, vec![expected.to_vec()])
        );
        assert!(matches!(decode_channels(&bytes, 3), Err(Error::TooManyPixels(2, 2))));
    }
}

#[test]
fn sixteen_bits_are_kept() {
    let bytes = tiff_of(|it| it.write_image::<colortype::Gray16>(2, 1, &[1, 65535]).unwrap());
    let decoded = decode_channels(&bytes, 2).unwrap();
    assert_eq!((decoded.is_unbounded, decoded.values), (false, vec![vec![1.0 / 65535.0, 1.0]]));
}
