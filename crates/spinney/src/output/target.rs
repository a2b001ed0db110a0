//! Where an output really goes, and whether it may.

use std::fs;
use std::path::Path;

use spinney_deps::Draft;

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
    let Some(real) = Draft::destination_of(target).ok().filter(|real| real.is_file()) else {
        return Ok(());
    };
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
