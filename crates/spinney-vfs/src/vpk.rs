//! The index of a Valve package, version 1 or 2. The packed files themselves are never read.

use std::io::Read;

use spinney_text::fold;

use crate::{AssetPath, ErrorKind};

const MAGIC: u32 = 0x55AA_1234;

/// Entries share their folder's name, so without a limit a small index could fill the memory.
const MAX_PATH_BYTES: usize = 1024;

#[derive(Debug, Default)]
pub(crate) struct Index {
    /// Each path after its look-up key, sorted.
    entries: Vec<(String, AssetPath)>,
}

impl Index {
    pub(crate) fn read(mut archive: impl Read) -> Result<Self, ErrorKind> {
        // The buffer grows with the bytes that arrive, whatever length the header claims.
        let mut take = |length: u32| {
            let mut bytes = Vec::new();
            let read = archive.by_ref().take(length.into()).read_to_end(&mut bytes);
            read.map(|_| bytes).map_err(|cause| ErrorKind::Read(cause.kind()))
        };
        let header = take(12)?;
        let word = |at: usize| header.as_chunks().0.get(at).copied().map(u32::from_le_bytes);
        let (Some(MAGIC), Some(version), Some(length)) = (word(0), word(1), word(2)) else {
            return Err(damaged(
                0,
                if header.starts_with(b"version http") {
                    "this is a Git LFS pointer; run `git lfs pull`"
                } else {
                    "there is no VPK header; of a split archive, name the `_dir.vpk`"
                },
            ));
        };
        let start = match version {
            1 => header.len(),
            2 => header.len() + take(16)?.len(),
            _ => return Err(damaged(4, format!("version {version:#x} is neither 1 nor 2"))),
        };
        let bytes = take(length)?;
        let end = start + bytes.len();
        if bytes.len() < length as usize {
            return Err(damaged(end, format!("the file ends within an index of {length} bytes")));
        }
        let mut tree = Tree(&bytes);
        let mut entries = tree.entries().map_err(|cause| damaged(end - tree.0.len(), cause))?;
        entries.sort_unstable();
        entries.dedup();
        Ok(Self { entries })
    }

    /// The files of that path in any letter case, the exact spelling first.
    pub(crate) fn find(&self, path: &AssetPath) -> Vec<&AssetPath> {
        let key = fold(path.as_str());
        let first = self.entries.partition_point(|entry| entry.0 < key);
        let alike = self.entries[first..].iter().take_while(|entry| entry.0 == key);
        let mut found: Vec<_> = alike.map(|entry| &entry.1).collect();
        found.sort_by_key(|found| *found != path);
        found
    }

    pub(crate) fn paths(&self) -> impl Iterator<Item = &AssetPath> {
        self.entries.iter().map(|entry| &entry.1)
    }
}

fn damaged(offset: usize, message: impl Into<String>) -> ErrorKind {
    ErrorKind::Archive { offset, message: message.into() }
}

/// What is left of three nested lists: extensions, folders and stems.
struct Tree<'a>(&'a [u8]);

impl<'a> Tree<'a> {
    fn entries(&mut self) -> Result<Vec<(String, AssetPath)>, &'static str> {
        let mut entries = Vec::new();
        while let Some(extension) = self.name()? {
            let dot: &[u8] = if extension.is_empty() { b"" } else { b"." };
            while let Some(folder) = self.name()? {
                while let Some(stem) = self.name()? {
                    let path = [b"./", folder, b"/", stem, dot, extension].concat();
                    if path.len() > MAX_PATH_BYTES {
                        return Err("a path is too long");
                    }
                    self.skip_record()?;
                    // No look-up can ask for a path that leaves the mod.
                    if let Ok(path) = AssetPath::new(&spinney_text::decode(&path)) {
                        entries.push((fold(path.as_str()), path));
                    }
                }
            }
        }
        Ok(entries)
    }

    /// `None` at the end of a list. A single space stands for an empty name.
    fn name(&mut self) -> Result<Option<&'a [u8]>, &'static str> {
        let end =
            self.0.iter().position(|&byte| byte == 0).ok_or("the index ends within a list")?;
        let name = &self.0[..end];
        self.0 = &self.0[end + 1..];
        Ok((!name.is_empty()).then_some(if name == b" " { &[] } else { name }))
    }

    /// A checksum, a preload length, where the data lies, a terminator, and the preloaded bytes.
    fn skip_record(&mut self) -> Result<(), &'static str> {
        let (record, rest) = self.0.split_first_chunk::<18>().ok_or("an entry is cut short")?;
        if record[16..] != [0xFF; 2] {
            return Err("an entry lacks its terminator");
        }
        let preload = u16::from_le_bytes([record[4], record[5]]);
        self.0 = rest.get(preload.into()..).ok_or("an entry's preloaded bytes are cut short")?;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn archive() -> Vec<u8> {
        let record = |preload| [&[0; 4][..], &[preload, 0], &[0; 10], &[0xFF; 2]].concat();
        let tree = [&b"vmat_c\0A b\0c\0"[..], &record(2), b"x\0\0\0 \0 \0d\0", &record(0), &[0; 3]];
        let tree = tree.concat();
        [[MAGIC, 1, tree.len() as u32].map(u32::to_le_bytes).concat(), tree].concat()
    }

    fn read(bytes: &[u8]) -> Result<Vec<String>, String> {
        let index = Index::read(bytes).map_err(|error| error.to_string())?;
        Ok(index.paths().map(ToString::to_string).collect())
    }

    #[test]
    fn preloaded_bytes_are_skipped_and_a_space_is_no_name() {
        assert_eq!(read(&archive()).unwrap(), ["A b/c.vmat_c", "d"]);
    }

    #[test]
    fn an_index_cut_anywhere_is_refused() {
        let mut bytes = archive();
        for end in (0..bytes.len()).rev() {
            assert!(read(&bytes[..end]).is_err());
            bytes[8] = end.saturating_sub(12) as u8;
            assert!(read(&bytes).is_err());
        }
    }

    #[test]
    fn any_byte_may_be_wrong() {
        let whole = archive();
        for (place, byte) in (0..whole.len()).flat_map(|at| b"\0\x01 ./\\\xFF".map(|it| (at, it))) {
            let mut bytes = whole.clone();
            bytes[place] = byte;
            match Index::read(&bytes[..]) {
                Ok(index) => assert!(index.paths().all(|path| index.find(path)[0] == path)),
                Err(ErrorKind::Archive { offset, .. }) => assert!(offset <= bytes.len()),
                Err(other) => panic!("{other}"),
            }
        }
    }

    #[test]
    fn a_header_is_not_believed() {
        let mut bytes = archive();
        bytes[8..12].fill(0xFF);
        assert!(read(&bytes).unwrap_err().ends_with("within an index of 4294967295 bytes"));
        bytes[4..8].copy_from_slice(&[2, 0, 3, 0]);
        assert!(read(&bytes).unwrap_err().ends_with("version 0x30002 is neither 1 nor 2"));
    }
}
