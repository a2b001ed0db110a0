//! What an alpha channel does to a surface.

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Coverage {
    Solid,
    CutOut,
    Soft,
}

impl Coverage {
    pub(crate) fn of(alphas: impl Iterator<Item = u8>) -> Self {
        let mut histogram = [0_usize; 256];
        for alpha in alphas {
            histogram[usize::from(alpha)] += 1;
        }
        let count = |range: std::ops::Range<usize>| histogram[range].iter().sum::<usize>();
        if count(0..250) == 0 {
            Self::Solid
        // A leaf's antialiased edge is smaller than both the leaf and the gap around it.
        } else if count(26..230) < count(0..26).min(count(230..256)) {
            Self::CutOut
        } else {
            Self::Soft
        }
    }
}
