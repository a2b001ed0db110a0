//! Builds the workspace for Windows with MinGW, and runs its tests under Wine.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, ensure};

use crate::{cargo, sample};

const TARGET: &str = "x86_64-pc-windows-gnu";
/// MinGW's other flavor has no threads for C++.
const COMPILERS: [&str; 2] = ["x86_64-w64-mingw32-gcc-posix", "x86_64-w64-mingw32-g++-posix"];

/// `arguments` go to the test programs.
pub(crate) fn check(arguments: &[OsString]) -> anyhow::Result<()> {
    let [c, cpp] = COMPILERS;
    let wine = match env::var_os("WINE") {
        Some(wine) => wine.into(),
        None => {
            cargo::succeed(&mut Command::new(cargo::workspace_root().join(".ci/get-wine")))?;
            sample::target("wine").join("wine")
        }
    };
    // Copied, since Wine may have a /usr of its own.
    let dlls = sample::target("wine-dlls");
    fs::create_dir_all(&dlls)?;
    for name in ["libstdc++-6.dll", "libgcc_s_seh-1.dll", "libwinpthread-1.dll"] {
        let dll = ask(cpp, &format!("-print-file-name={name}"))
            .context("install g++-mingw-w64-x86-64-posix")?;
        fs::copy(&dll, dlls.join(name)).with_context(|| dll.display().to_string())?;
    }

    let mut test =
        cargo::command(&["test", "--workspace", "--exclude", "xtask", "--features", "spinney/s3"]);
    test.args(["--locked", "--tests", "--no-fail-fast", "--target", TARGET]);
    let libraries = ask("rustc", "--print=sysroot")?.join("lib/rustlib");
    if !libraries.join(TARGET).is_dir() {
        ensure!(
            libraries.join("src").is_dir(),
            "run `rustup target add {TARGET}`, or install rust-src"
        );
        // It is the same compiler, so its own standard library builds with it.
        test.env("RUSTC_BOOTSTRAP", "1").arg("-Zbuild-std");
    }
    let target = TARGET.replace('-', "_");
    let setting = |name: &str| format!("CARGO_TARGET_{}_{name}", target.to_uppercase());
    test.env(setting("LINKER"), c).env(setting("RUNNER"), wine);
    test.env(format!("CC_{target}"), c).env(format!("CXX_{target}"), cpp);
    test.env("WINEPREFIX", sample::target("wine-prefix"))
        .env("WINEPATH", dlls)
        .env("WINEDEBUG", "-all");
    // Without it, Wine reads the names of files as ASCII.
    test.env("LC_ALL", "C.UTF-8");
    cargo::succeed(test.arg("--").args(arguments).stdout(Stdio::inherit())).map(drop)
}

fn ask(program: &str, question: &str) -> anyhow::Result<PathBuf> {
    Ok(Path::new(cargo::succeed(Command::new(program).arg(question))?.trim()).to_owned())
}
