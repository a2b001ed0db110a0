//! The page's own files, which are compiled in, and three.js, which is not.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::ensure;
use include_dir::{Dir, include_dir};
use serde_json::json;

use super::http::Reply;

static FILES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/crates/spinney/page/src");
const INDEX: &str = include_str!("../../page/index.html");
const PACKAGE: &str = include_str!("../../page/package.json");
/// The hash of each module of three.js that the page loads, by its path in the package.
const INTEGRITY: &str = include_str!("../../page/integrity.json");
const SCRIPT: &str = "text/javascript; charset=utf-8";

pub(super) struct Page {
    three: Three,
    import_map: String,
    /// Lets the import map run, and no other inline script.
    nonce: String,
}

enum Three {
    Folder(PathBuf),
    Cdn(String),
}

impl Three {
    fn import_map(&self) -> serde_json::Result<String> {
        let (base, hashes): (&str, BTreeMap<&str, &str>) = match self {
            // The user's own copy may be of another version.
            Self::Folder(_) => ("/three", BTreeMap::new()),
            Self::Cdn(url) => (url, serde_json::from_str(INTEGRITY)?),
        };
        let integrity: BTreeMap<_, _> =
            hashes.into_iter().map(|(path, hash)| (format!("{base}/{path}"), hash)).collect();
        let imports = json!({
            "three": format!("{base}/build/three.module.js"),
            "three/addons/": format!("{base}/examples/jsm/"),
        });
        Ok(json!({ "imports": imports, "integrity": integrity }).to_string())
    }
}

impl Page {
    pub(super) fn new(local_three: Option<PathBuf>) -> anyhow::Result<Self> {
        let package: serde_json::Value = serde_json::from_str(PACKAGE)?;
        let version = package["dependencies"]["three"].as_str().unwrap_or_default();
        let three = match local_three {
            Some(folder) => {
                ensure!(
                    folder.join("build/three.module.js").is_file(),
                    "{}: is no copy of three.js; `npm install three@{version}` puts one in node_modules/three",
                    folder.display()
                );
                Three::Folder(folder)
            }
            None => Three::Cdn(format!("https://cdn.jsdelivr.net/npm/three@{version}")),
        };
        Ok(Self {
            import_map: three.import_map()?,
            three,
            nonce: format!("{:016x}", getrandom::u64()?),
        })
    }

    pub(super) fn cdn(&self) -> Option<&str> {
        match &self.three {
            Three::Cdn(url) => Some(url),
            Three::Folder(_) => None,
        }
    }

    /// The Content Security Policy, which also keeps a model's links from reaching the network.
    pub(super) fn policy(&self) -> String {
        let cdn = self.cdn().map(|url| format!(" {url}/")).unwrap_or_default();
        // The decoder of compressed meshes is WebAssembly.
        let scripts = format!("script-src 'self' 'wasm-unsafe-eval' 'nonce-{}'{cdn}", self.nonce);
        format!(
            "default-src 'self' blob: data:; {scripts}; base-uri 'none'; frame-ancestors 'none'"
        )
    }

    pub(super) fn file(&self, path: &str) -> Option<Reply> {
        if path == "/" {
            let html = INDEX.replace("{{IMPORT_MAP}}", &self.import_map);
            let html = html.replace("{{NONCE}}", &self.nonce);
            return Some(Reply::ok("text/html; charset=utf-8", html));
        }
        if let (Some(rest), Three::Folder(folder)) = (path.strip_prefix("/three/"), &self.three) {
            return three_file(folder, rest);
        }
        let file = FILES.get_file(path.strip_prefix("/src/")?)?;
        let media_type = if path.ends_with(".css") { "text/css; charset=utf-8" } else { SCRIPT };
        Some(Reply::ok(media_type, file.contents()))
    }
}

fn three_file(folder: &Path, path: &str) -> Option<Reply> {
    let is_plain = |name: &str| {
        name.starts_with(|first: char| first.is_ascii_alphanumeric())
            && name.chars().all(|it| it.is_ascii_alphanumeric() || "._-".contains(it))
    };
    let is_module = (path.starts_with("build/") || path.starts_with("examples/jsm/"))
        && path.ends_with(".js")
        && path.split('/').all(is_plain);
    is_module.then(|| fs::read(folder.join(path)).ok())?.map(|bytes| Reply::ok(SCRIPT, bytes))
}
