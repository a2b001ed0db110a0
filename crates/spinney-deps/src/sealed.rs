//! State files that only save time. Each has a header with its version, a body and a checksum.

use crate::Fingerprint;

/// `bytes` start with their header.
pub(crate) fn seal(mut bytes: Vec<u8>) -> Vec<u8> {
    bytes.extend(*Fingerprint::of(&bytes).as_bytes());
    bytes
}

/// The body, unless the bytes are damaged or have another header.
pub(crate) fn unseal<'a>(bytes: &'a [u8], header: &[u8]) -> Option<&'a [u8]> {
    let (sealed, sum) = bytes.split_last_chunk::<32>()?;
    sealed.strip_prefix(header).filter(|_| Fingerprint::of(sealed).as_bytes() == sum)
}
