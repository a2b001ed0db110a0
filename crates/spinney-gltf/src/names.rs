//! The extensions that both reading and writing name in several places.

pub(crate) const VARIANTS: &str = "KHR_materials_variants";
pub(crate) const XMP: &str = "KHR_xmp_json_ld";
