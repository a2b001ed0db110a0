//! The page's own files, which are compiled in, and three.js, which is not.

use std::fs;
use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};

use anyhow::ensure;

use super::http::Reply;

macro_rules! sources {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("../../page/src/", $name)))),*]
    };
}

const FILES: &[(&str, &str)] = sources![
    "address.js",
    "api.js",
    "app.js",
    "asset.js",
    "colliders.js",
    "controls.css",
    "daylight.js",
    "diagnostics.js",
    "dom.js",
    "entity-details.js",
    "entity-tree.js",
    "flight.js",
    "glb.js",
    "ground.js",
    "inspector.js",
    "instances.js",
    "layout.css",
    "level-switch.js",
    "main.js",
    "markers.js",
    "material-list.js",
    "model-list.js",
    "model-view.js",
    "notices.js",
    "objects.js",
    "panels.css",
    "plants.js",
    "playback.js",
    "species.js",
    "stage.js",
    "streamer.js",
    "studio.js",
    "visibility.js",
    "world-panel.js",
    "world-view.js",
];
const INDEX: &str = include_str!("../../page/index.html");
const PACKAGE: &str = include_str!("../../page/package.json");
const SCRIPT: &str = "text/javascript; charset=utf-8";

pub(super) struct Page {
    three: Three,
    /// Lets the import map run, and no other inline script.
    nonce: String,
}

enum Three {
    Folder(PathBuf),
    Cdn(String),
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
        Ok(Self { three, nonce: format!("{:016x}", RandomState::new().hash_one(())) })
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
        let scripts = format!("script-src 'self' 'nonce-{}'{cdn}", self.nonce);
        format!(
            "default-src 'self' blob: data:; {scripts}; base-uri 'none'; frame-ancestors 'none'"
        )
    }

    pub(super) fn file(&self, path: &str) -> Option<Reply> {
        if path == "/" {
            let html = INDEX.replace("{{THREE}}", self.cdn().unwrap_or("/three"));
            let html = html.replace("{{NONCE}}", &self.nonce);
            return Some(Reply::ok("text/html; charset=utf-8", html));
        }
        if let (Some(rest), Three::Folder(folder)) = (path.strip_prefix("/three/"), &self.three) {
            return three_file(folder, rest);
        }
        let (name, text) =
            FILES.iter().find(|(name, _)| path.strip_prefix("/src/") == Some(name))?;
        Some(Reply::ok(
            if name.ends_with(".css") { "text/css; charset=utf-8" } else { SCRIPT },
            *text,
        ))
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_source_of_the_page_is_compiled_in() {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("crates/spinney/page/src");
        let names = fs::read_dir(folder).unwrap().map(|it| it.unwrap().file_name());
        let mut names: Vec<_> = names.map(|it| it.into_string().unwrap()).collect();
        // An editor's or a file manager's own files.
        names.retain(|it| !it.starts_with('.') && !it.ends_with('~'));
        names.sort();
        assert_eq!(FILES.iter().map(|(name, _)| *name).collect::<Vec<_>>(), names);
    }
}
