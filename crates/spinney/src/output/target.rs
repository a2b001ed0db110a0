//! Where an output really goes, and whether it may.

use std::path::{Component, Path, PathBuf};
use std::{fs, io};

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

/// An output that would destroy a file. It is a mistake in the command line.
#[derive(Debug)]
pub(crate) struct Refusal(pub(crate) String);

impl std::fmt::Display for Refusal {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for Refusal {}

/// Fails if writing `target` would replace one of `inputs`, however either is spelled or linked.
pub(crate) fn spare_inputs(
    target: &Path,
    inputs: impl IntoIterator<Item = impl AsRef<Path>>,
) -> Result<(), Refusal> {
    // Only plain files are compared, since that opens them.
    let Some(real) = resolve(target).ok().filter(|real| real.is_file()) else { return Ok(()) };
    for input in inputs {
        let input = input.as_ref();
        if input.is_file() && same_file::is_same_file(input, &real).unwrap_or(false) {
            let (target, input) = (target.display(), input.display());
            return Err(Refusal(format!(
                "{target}: the output would replace the input {input}; name another"
            )));
        }
    }
    Ok(())
}

/// Fails if something is at `target`, which the user did not name, and `is_ours` disowns it.
pub(crate) fn spare_foreign_file(
    target: &Path,
    is_ours: impl FnOnce(fs::File) -> bool,
) -> Result<(), Refusal> {
    if !target.exists() || (target.is_file() && fs::File::open(target).is_ok_and(is_ours)) {
        return Ok(());
    }
    let target = target.display();
    Err(Refusal(format!(
        "{target}: exists, and spinney did not write it; to replace it, or to write elsewhere, name the output with -o"
    )))
}

/// The path with its symbolic links followed. Unlike `canonicalize`, it need not exist.
pub(super) fn resolve(path: &Path) -> io::Result<PathBuf> {
    let mut links_left = MOST_LINKS;
    follow(&std::path::absolute(path)?, &mut links_left)
}

fn follow(path: &Path, links_left: &mut usize) -> io::Result<PathBuf> {
    let mut real = PathBuf::new();
    for part in path.components() {
        if part == Component::ParentDir {
            real.pop();
            continue;
        }
        real.push(part);
        if let Ok(destination) = fs::read_link(&real) {
            *links_left = links_left
                .checked_sub(1)
                .ok_or_else(|| io::Error::other("its symbolic links form a loop"))?;
            real.pop();
            real = follow(&real.join(destination), links_left)?;
        }
    }
    Ok(real)
}
