//! The folders that a model's linked files may come from.

use std::io;
use std::path::{Path, PathBuf};

use crate::search::{LEVELS_ABOVE, is_texture_folder};

/// Every path here has its symbolic links resolved.
#[derive(Debug, Clone)]
pub(crate) enum Bound {
    /// A project's roots. A model that is in none of them also has its own folder and its texture
    /// folders.
    Roots(Vec<PathBuf>),
    /// This folder alone.
    Confined(PathBuf),
}

impl Bound {
    /// Whether the model of this stem in `folder` may read `file`.
    pub(crate) fn holds(&self, file: &Path, folder: &Path, model_stem: &str) -> bool {
        let roots = match self {
            Self::Confined(top) => return file.starts_with(top),
            Self::Roots(roots) => roots,
        };
        let is_in_roots = |path: &Path| roots.iter().any(|root| path.starts_with(root));
        if is_in_roots(file) || file.starts_with(folder) {
            return true;
        }
        let is_in_texture_folder_of = |above: &Path| {
            let below = file.parent().and_then(|parent| parent.strip_prefix(above).ok());
            let Some(name) = below.and_then(|below| below.iter().next()) else { return false };
            is_texture_folder(&name.to_string_lossy(), model_stem)
        };
        !is_in_roots(folder)
            && folder.ancestors().take(1 + LEVELS_ABOVE).any(is_in_texture_folder_of)
    }

    /// Why a file outside is not read, and how to allow it.
    pub(crate) fn refusal(&self) -> io::Error {
        refused(match self {
            Self::Confined(_) => {
                "it is not in the folder that linked files are confined to; to allow it, name a folder that holds it"
            }
            Self::Roots(roots) if roots.is_empty() => {
                "it is outside the model's folder and its texture folders; to allow it, name a folder that holds it with --confine, or as the `content` of a spinney.toml"
            }
            Self::Roots(_) => {
                "it is outside the project's content; to allow it, name a folder that holds it with --confine, or add one to `content` in spinney.toml"
            }
        })
    }
}

pub(crate) fn refused(reason: &str) -> io::Error {
    io::Error::new(io::ErrorKind::PermissionDenied, reason)
}
