//! The products that the page may fetch. A request names one by a number, never by a path.

use std::collections::HashMap;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use spinney_disk::Resolve;

#[derive(Default)]
pub(super) struct Files(HashMap<String, Product>);

enum Product {
    InMemory(Vec<u8>),
    OnDisk(PathBuf),
}

/// Each gives a URL that changes when the file does.
impl Files {
    pub(super) fn add_bytes(&mut self, bytes: Vec<u8>) -> String {
        self.add(url_of(&bytes), Product::InMemory(bytes))
    }

    /// A build writes no links, and one could lead anywhere.
    pub(super) fn add_path(&mut self, path: PathBuf) -> Option<String> {
        let file = fs::symlink_metadata(&path).ok().filter(fs::Metadata::is_file)?;
        Some(self.add(url_of(&(&path, file.len(), file.modified().ok())), Product::OnDisk(path)))
    }

    /// `None` if `path` leads out of `folder`.
    pub(super) fn add_below(&mut self, folder: &Path, path: &str) -> Option<String> {
        let (real, root) = (folder.join(path).resolve().ok()?, folder.resolve().ok()?);
        real.starts_with(root).then(|| self.add_path(real))?
    }

    fn add(&mut self, url: String, product: Product) -> String {
        self.0.insert(url.clone(), product);
        url
    }
}

impl Files {
    pub(super) fn read(&self, url: &str) -> Option<Vec<u8>> {
        match self.0.get(url)? {
            Product::InMemory(bytes) => Some(bytes.clone()),
            Product::OnDisk(path) => fs::read(path).ok(),
        }
    }

    /// Whether `url` named a product on disk that has been deleted. It says so only once.
    pub(super) fn forget_if_deleted(&mut self, url: &str) -> bool {
        let is_deleted = matches!(self.0.get(url), Some(Product::OnDisk(path)) if !path.exists());
        is_deleted && self.0.remove(url).is_some()
    }

    pub(super) fn keep_only<'a>(&mut self, urls: impl Iterator<Item = &'a String>) {
        self.0 = urls.filter_map(|url| self.0.remove_entry(url)).collect();
    }
}

fn url_of(identity: &impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    identity.hash(&mut hasher);
    format!("/files/{:016x}", hasher.finish())
}
