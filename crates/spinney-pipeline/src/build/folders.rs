//! Refuses pairs of content and output folders that would cost the user files.

use std::fs;
use std::path::Path;

use serde::{Deserialize, Serialize};
use spinney_deps::{STATE_FOLDER, Store};
use spinney_disk::Resolve;
use spinney_vfs::{AssetPath, RootKind, Vfs};

use super::drives::{Identities, Identity, identity};
use super::sources::{is_product, is_source};
use crate::build::job::JobKind;
use crate::error::{Error, ErrorKind};
use crate::project::Project;
use crate::project::paths::{real_path, route};

/// Writes nothing, so that a mistyped folder leaves no trace.
pub(super) fn check(Project { content, out, .. }: &Project) -> Result<(), Error> {
    fs::read_dir(content).map_err(|cause| Error::new(content, ErrorKind::Read(cause)))?;
    let (real_content, Ok(real_out)) = (real_path(content)?, real_path(out)) else { return Ok(()) };
    if real_out == real_content {
        return Err(Error::new(out, ErrorKind::OutputIsContent));
    }
    if real_out.starts_with(real_content) && !out.join(STATE_FOLDER).exists() {
        let vfs = Vfs::new().with_root(RootKind::Content, out);
        let mut paths = vfs.walk(RootKind::Content).files.into_iter().map(|file| file.path);
        if let Some(source) = paths.find(|path| is_source(path) && !is_product(path, &vfs)) {
            return Err(Error::new(out, ErrorKind::OutputHoldsSource(source.to_string())));
        }
    }
    Ok(())
}

/// An output folder above the content folder may hold it under the very path that a source has.
pub(crate) fn check_destinations(project: &Project, sources: &[AssetPath]) -> Result<(), Error> {
    let (content, Ok(out)) = (real_path(&project.content)?, real_path(&project.out)) else {
        return Ok(());
    };
    let way_down = content.strip_prefix(out).ok().filter(|way| *way != "");
    let Some(way_down) = way_down else { return Ok(()) };
    match sources.iter().find(|source| Path::new(source.as_str()).starts_with(way_down)) {
        Some(it) => Err(Error::new(&project.out, ErrorKind::OutputAmongSources(it.to_string()))),
        None => Ok(()),
    }
}

/// The content folder that an output folder was last built from.
#[derive(PartialEq, Serialize, Deserialize)]
pub(super) struct Owner {
    version: u32,
    /// From the output folder, so that the two can move together.
    content: String,
    identity: Identity,
    #[serde(default)]
    pub(super) folders: Identities,
}

impl Owner {
    pub(super) fn of(project: &Project, folders: Identities) -> Result<Self, Error> {
        let (content, out) = (real_path(&project.content)?, real_path(&project.out)?);
        Ok(Self {
            version: 1,
            content: route(&out, &content),
            identity: identity(&content),
            folders,
        })
    }

    /// Whether the store was last built from this very content folder.
    pub(super) fn is_of(store: &Store, project: &Project) -> Result<bool, Error> {
        let now = Self::of(project, Identities::new())?;
        Ok(store.owner::<Self>().is_some_and(|last| last.is_same_folder(&now)))
    }

    fn is_same_folder(&self, other: &Self) -> bool {
        (&self.content, self.identity) == (&other.content, other.identity)
    }

    /// Fails if the `missing` sources look less like deleted files than like the wrong folder.
    pub(super) fn check_succession(
        &self,
        project: &Project,
        store: &Store,
        missing: &[String],
        has_sources: bool,
    ) -> Result<(), Error> {
        if missing.is_empty() {
            return Ok(());
        }
        let last = store.owner::<Self>();
        let is_same = |it: &Self| it.is_same_folder(self);
        if !has_sources && (self.identity.is_none() || !last.as_ref().is_some_and(is_same)) {
            return Err(Error::new(&project.content, ErrorKind::NoSources(missing.len())));
        }
        let Some(last) = last.filter(|last| last.content != self.content) else { return Ok(()) };
        let other = real_path(&project.out)?.join(&last.content);
        let are_elsewhere = missing.iter().any(|source| other.join(source).exists());
        if are_elsewhere || missing.len() == JobKind::Model.jobs(store).len() {
            let other = other.resolve().unwrap_or(other);
            return Err(Error::new(&project.out, ErrorKind::OutputOfOtherContent(other)));
        }
        Ok(())
    }
}
