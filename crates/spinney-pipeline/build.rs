//! Fingerprints the code that shapes products, so that a change to it rebuilds them.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let folder = |name| PathBuf::from(env::var_os(name).expect("cargo sets it for build scripts"));
    let (own, mut hasher) = (folder("CARGO_MANIFEST_DIR"), DefaultHasher::new());

    for folder in crates_below(&own)? {
        hash(&folder.join("Cargo.toml"), &mut hasher)?;
        hash(&folder.join("src"), &mut hasher)?;
    }
    // Published crates never change, so their versions stand for their code. The target folder is
    // usually in the workspace that is being built, whose lock file has the versions in use. Only
    // where they differ from our own do they count, so the wheel and the program share a cache.
    let (own, host) = (locked_near(&own)?, locked_near(&folder("OUT_DIR"))?);
    let series: BTreeSet<_> = own.iter().map(series_of).collect();
    let in_use = host.iter().filter(|it| own.is_empty() || series.contains(&series_of(it)));
    own.iter().chain(in_use).collect::<BTreeSet<_>>().hash(&mut hasher);
    println!("cargo::rustc-env=SPINNEY_CODE_FINGERPRINT={:016x}", hasher.finish());
    Ok(())
}

/// The names and versions in the nearest lock file.
fn locked_near(start: &Path) -> io::Result<BTreeSet<(String, String)>> {
    let lock = start.ancestors().map(|it| it.join("Cargo.lock")).find(|it| it.is_file());
    let Some(lock) = lock else { return Ok(BTreeSet::new()) };
    println!("cargo::rerun-if-changed={}", lock.display());
    let text = fs::read_to_string(lock)?;
    let quoted = |line: &str, key: &str| Some(line.strip_prefix(key)?.trim_matches('"').to_owned());
    let package = |(name, version)| quoted(name, "name = ").zip(quoted(version, "version = "));
    Ok(text.lines().zip(text.lines().skip(1)).filter_map(package).collect())
}

/// What the versions that may replace one another have in common.
fn series_of((name, version): &(String, String)) -> (&str, Vec<&str>) {
    (name, version.split('.').take(if version.starts_with("0.") { 2 } else { 1 }).collect())
}

/// This crate, and those of its workspace that it depends on. A packaged crate has only itself.
fn crates_below(own: &Path) -> io::Result<BTreeSet<PathBuf>> {
    let (mut found, mut pending) = (BTreeSet::new(), vec![own.to_owned()]);
    while let Some(folder) = pending.pop() {
        let manifest = fs::read_to_string(folder.join("Cargo.toml"))?;
        let lines = manifest.lines().take_while(|line| *line != "[dev-dependencies]");
        let names = lines.filter_map(|line| line.split(['.', ' ', '=']).next());
        let siblings =
            names.filter(|it| it.starts_with("spinney-")).map(|it| own.with_file_name(it));
        if found.insert(folder) {
            pending.extend(siblings.filter(|it| it.join("Cargo.toml").is_file()));
        }
    }
    Ok(found)
}

fn hash(path: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    println!("cargo::rerun-if-changed={}", path.display());
    path.file_name().map(|name| name.to_string_lossy()).hash(hasher);
    if !path.is_dir() {
        // Git may change line ends on Windows.
        let mut bytes = fs::read(path)?;
        bytes.retain(|&byte| byte != b'\r');
        bytes.hash(hasher);
        return Ok(());
    }
    let entries = fs::read_dir(path)?.map(|entry| entry.map(|it| it.path()));
    // An editor's lock file may be a link to nothing.
    let entries = entries.collect::<io::Result<BTreeSet<_>>>()?;
    entries.iter().filter(|it| it.exists()).try_for_each(|it| hash(it, hasher))
}
