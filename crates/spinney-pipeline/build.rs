//! Fingerprints the code that shapes each kind of product, so that a change to it rebuilds them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use blake3::Hasher;

fn main() -> io::Result<()> {
    let folder = |name| PathBuf::from(env::var_os(name).expect("cargo sets it for build scripts"));
    let own = folder("CARGO_MANIFEST_DIR");
    // Published crates never change, so their versions stand for their code. The target folder is
    // usually in the workspace that is being built, whose lock file has the versions in use. Only
    // where they differ from our own do they count, so the wheel and the program share a cache.
    let (ours, hosts) = (locked_near(&own)?, locked_near(&folder("OUT_DIR"))?);
    let series: BTreeSet<_> = ours.iter().map(series_of).collect();
    let in_use = hosts.iter().filter(|it| ours.is_empty() || series.contains(&series_of(it)));
    let versions = format!("{:?}", ours.iter().chain(in_use).collect::<BTreeSet<_>>());

    for (kind, top) in [("MODEL", own.clone()), ("TEXTURE", own.with_file_name("spinney-texture"))]
    {
        let mut hasher = Hasher::new();
        hasher.update(versions.as_bytes());
        // A packaged crate has no others beside it.
        if top.is_dir() {
            for folder in crates_below(&top)? {
                hash(&folder.join("Cargo.toml"), &mut hasher)?;
                hash(&folder.join("src"), &mut hasher)?;
            }
        }
        println!("cargo::rustc-env=SPINNEY_{kind}_CODE={}", hasher.finalize());
    }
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

fn hash(path: &Path, hasher: &mut Hasher) -> io::Result<()> {
    println!("cargo::rerun-if-changed={}", path.display());
    hasher.update(path.file_name().unwrap_or_default().as_encoded_bytes());
    if !path.is_dir() {
        // Git may change line ends on Windows.
        let mut bytes = fs::read(path)?;
        bytes.retain(|&byte| byte != b'\r');
        hasher.update(blake3::hash(&bytes).as_bytes());
        return Ok(());
    }
    let entries = fs::read_dir(path)?.map(|entry| entry.map(|it| it.path()));
    // An editor's lock file may be a link to nothing.
    let entries = entries.collect::<io::Result<BTreeSet<_>>>()?;
    entries.iter().filter(|it| it.exists()).try_for_each(|it| hash(it, hasher))
}
