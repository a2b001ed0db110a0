use glam::Vec3;

/// Why a mesh cannot be worked on.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages say what each variant and field is")]
pub enum Error {
    #[error("index {index} is past the last of {count} vertices")]
    #[non_exhaustive]
    Index { index: u32, count: usize },
    #[error("{found} {attribute} for {expected} positions")]
    #[non_exhaustive]
    AttributeLength { attribute: &'static str, expected: usize, found: usize },
    #[error("vertex {vertex} is infinite or NaN")]
    #[non_exhaustive]
    NotFinite { vertex: usize },
    #[error("the mesh is flat, so it encloses nothing")]
    Flat,
    #[error("{triangles} triangles meet at one point")]
    #[non_exhaustive]
    Crowded { triangles: usize },
    #[error("thousands of triangles lie across one another")]
    Tangled,
    #[error("the mesh reaches more than 1e12 from the origin")]
    Huge,
}

/// Passes if every position is finite and every index in range.
pub(crate) fn check(positions: &[Vec3], indices: &[u32]) -> Result<(), Error> {
    let count = positions.len();
    if let Some(&index) = indices.iter().find(|&&index| index as usize >= count) {
        return Err(Error::Index { index, count });
    }
    match positions.iter().position(|position| !position.is_finite()) {
        Some(vertex) => Err(Error::NotFinite { vertex }),
        None => Ok(()),
    }
}

/// Does as [`check`], and requires that a volume fits in an `f32`.
pub(crate) fn check_solid(positions: &[Vec3], indices: &[u32]) -> Result<(), Error> {
    check(positions, indices)?;
    let is_huge = positions.iter().any(|position| position.abs().max_element() > 1e12);
    if is_huge { Err(Error::Huge) } else { Ok(()) }
}

/// Passes if an attribute has one value for each position.
pub(crate) fn check_length(
    attribute: &'static str,
    found: usize,
    expected: usize,
) -> Result<(), Error> {
    if found == expected {
        Ok(())
    } else {
        Err(Error::AttributeLength { attribute, expected, found })
    }
}
