//! Threads for large work only: starting a pool takes longer than importing a small file.

/// How much stored data makes threads worth their start.
#[cfg(feature = "parallel")]
const WORTHWHILE_BYTES: usize = 256 << 10;

#[cfg_attr(not(feature = "parallel"), expect(unused_variables))]
pub(crate) fn join<A: Send, B: Send>(
    bytes: usize,
    first: impl FnOnce() -> A + Send,
    second: impl FnOnce() -> B + Send,
) -> (A, B) {
    #[cfg(feature = "parallel")]
    if bytes >= WORTHWHILE_BYTES {
        return rayon::join(first, second);
    }
    (first(), second())
}

#[cfg_attr(not(feature = "parallel"), expect(unused_variables))]
pub(crate) fn map<T: Sync, U: Send>(
    bytes: usize,
    items: &[T],
    work: impl Fn(&T) -> U + Sync + Send,
) -> Vec<U> {
    #[cfg(feature = "parallel")]
    if bytes >= WORTHWHILE_BYTES {
        use rayon::prelude::*;
        // In short runs, or one thread is left with a long one at the end.
        return items.par_iter().with_max_len(16).map(work).collect();
    }
    items.iter().map(work).collect()
}
