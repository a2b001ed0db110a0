use spinney_scene::LimitExceeded;

/// Why some bytes give no texture.
#[derive(Debug, Clone, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages say what each variant is")]
pub enum Error {
    #[error("it is no PNG, JPEG, TGA, BMP, TIFF, WebP, PSD, DDS or KTX2 image")]
    UnknownFormat,
    #[error("it is a Git LFS pointer; run `git lfs pull`")]
    LfsPointer,
    #[error("it is damaged or cut short")]
    Damaged,
    #[error(transparent)]
    Limit(#[from] LimitExceeded),
    #[error("its {0} by {1} pixels are too many; to allow them, raise `pixels` in [limits]")]
    TooManyPixels(usize, usize),
    #[error("{0} is not supported")]
    Unsupported(String),
    #[error("{0}")]
    Codec(String),
}

impl From<image::ImageError> for Error {
    fn from(cause: image::ImageError) -> Self {
        match cause {
            // The file is in memory, so reading fails only at its end.
            image::ImageError::IoError(_) => Self::Damaged,
            other => Self::Codec(other.to_string()),
        }
    }
}

impl From<tiff::TiffError> for Error {
    fn from(cause: tiff::TiffError) -> Self {
        match cause {
            tiff::TiffError::IoError(_) => Self::Damaged,
            other => Self::Codec(other.to_string()),
        }
    }
}
