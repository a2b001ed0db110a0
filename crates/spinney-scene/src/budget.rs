//! Holds one import to its limits.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::atomic::{AtomicU64, Ordering};

use crate::{Limit, LimitExceeded, Limits};

/// A total is granted again for each of these in the input.
const BYTES_PER_GRANT: u128 = 256 << 10;

/// A file pays for itself 256 times over, which would be too many copies of a large one.
const REPEAT_WEIGHT: usize = 8;

/// What one import has used of its [`Limits`]. Only an importer needs one.
///
/// Threads may share it. Whether a total is passed does not depend on the order of the claims.
#[derive(Debug)]
pub struct Budget {
    limits: Limits,
    input_bytes: u64,
    claimed: [AtomicU64; Limit::ALL.len()],
    linked_files: HashSet<u64>,
}

impl Budget {
    /// The budget of a model file of this size.
    pub fn new(limits: &Limits, input_bytes: usize) -> Self {
        Self {
            limits: limits.clone(),
            input_bytes: input_bytes as u64,
            claimed: Default::default(),
            linked_files: HashSet::new(),
        }
    }

    /// Counts a file that the model links as input. A model can spell one path in many ways, so
    /// bytes that were seen before count as unpacked instead.
    pub fn add_linked_file(&mut self, bytes: &[u8]) -> Result<(), LimitExceeded> {
        // A few samples are enough, since a mistake only makes the budget a little smaller.
        let mut fingerprint = DefaultHasher::new();
        bytes.len().hash(&mut fingerprint);
        for part in bytes.chunks((bytes.len() / 64).max(64)) {
            part[..part.len().min(64)].hash(&mut fingerprint);
        }
        if !self.linked_files.insert(fingerprint.finish()) {
            return self.claim(Limit::UnpackedBytes, bytes.len().saturating_mul(REPEAT_WEIGHT));
        }
        self.add_input(bytes.len());
        Ok(())
    }

    /// Counts a linked file as input, when it is known not to have been counted before.
    pub fn add_input(&mut self, bytes: usize) {
        self.input_bytes += bytes as u64;
    }

    /// Fails if the size of one thing is past a limit.
    pub fn check(&self, limit: Limit, size: usize) -> Result<(), LimitExceeded> {
        self.judge(limit, size as u64)
    }

    /// Adds to what has been used of a total, and fails if that is now past it. So does every
    /// later claim, even one of nothing.
    pub fn claim(&self, limit: Limit, amount: usize) -> Result<(), LimitExceeded> {
        let add = |claimed: u64| claimed.saturating_add(amount as u64);
        let before = self.claimed[limit as usize].update(Ordering::Relaxed, Ordering::Relaxed, add);
        self.judge(limit, add(before))
    }

    /// What is left of a total, for a decoder that learns sizes only as it goes.
    pub fn remaining(&self, limit: Limit) -> u64 {
        self.allowed(limit).saturating_sub(self.claimed[limit as usize].load(Ordering::Relaxed))
    }

    fn judge(&self, limit: Limit, used: u64) -> Result<(), LimitExceeded> {
        let (value, allowed) = (self.limits.get(limit), self.allowed(limit));
        if used > allowed { Err(LimitExceeded { limit, value, allowed }) } else { Ok(()) }
    }

    fn allowed(&self, limit: Limit) -> u64 {
        let value = self.limits.get(limit);
        let growth = match limit {
            Limit::UnpackedBytes | Limit::AnimationSamples | Limit::ImagePixels => {
                u128::from(value) * u128::from(self.input_bytes) / BYTES_PER_GRANT
            }
            _ => 0,
        };
        value.saturating_add(growth.try_into().unwrap_or(u64::MAX))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn budget(unpacked_bytes: u64, input_bytes: usize) -> Budget {
        Budget::new(&Limits { unpacked_bytes, nodes: 5, ..Limits::default() }, input_bytes)
    }

    #[test]
    fn only_totals_grow_with_the_input() {
        let budget = budget(100, 512 << 10);
        assert_eq!(budget.claim(Limit::UnpackedBytes, 300), Ok(()));
        assert_eq!(
            budget.claim(Limit::UnpackedBytes, 1).unwrap_err().to_string(),
            "the file unpacks to more than 300 bytes; to allow that, raise the limit `unpacked_bytes` from 100"
        );
        assert!(budget.claim(Limit::UnpackedBytes, 0).is_err());
        assert!(budget.check(Limit::Nodes, 5).is_ok() && budget.check(Limit::Nodes, 6).is_err());
    }

    #[test]
    fn file_that_is_linked_again_costs_instead_of_paying() {
        let (mut budget, file) = (budget(2 << 20, 0), vec![1; 256 << 10]);
        let verdicts = [(); 4].map(|()| budget.add_linked_file(&file).is_ok());
        assert_eq!(verdicts, [true, true, true, false]);
    }

    #[test]
    fn largest_value_lifts_a_limit() {
        let budget = budget(u64::MAX, usize::MAX);
        assert!((0..3).all(|_| budget.claim(Limit::UnpackedBytes, usize::MAX).is_ok()));
    }
}
