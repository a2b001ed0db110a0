//! Starts the comparison with ufbx, which lives in `tests/conformance` to keep the xtask light.

use std::ffi::OsString;
use std::process::Command;

use crate::cargo;

/// Runs from the user's folder, so that a relative path means what it says.
pub(crate) fn command(arguments: &[OsString]) -> anyhow::Result<Command> {
    let mut command = Command::new(cargo::build_release("--example", "conformance")?);
    command.args(arguments);
    Ok(command)
}
