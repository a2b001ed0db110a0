//! The kinds of job in a build's state.

use spinney_deps::Store;

use crate::compile::textures::is_texture_path;

/// No source has such a name, since a texture's ends in no model's extension.
const TEXTURE_PREFIX: &str = "texture:";

/// Each kind is rebuilt only for changes to its own code.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum JobKind {
    /// It is known by its source's path.
    Model,
    /// It is known by its product's path.
    Texture,
}

impl JobKind {
    /// The name in the store of the job with this path.
    pub(crate) fn job(self, path: &str) -> String {
        match self {
            Self::Model => path.to_owned(),
            Self::Texture => format!("{TEXTURE_PREFIX}{path}"),
        }
    }

    /// The paths of the jobs of this kind that are on record.
    pub(crate) fn jobs(self, store: &Store) -> Vec<String> {
        let path = |job: String| {
            let texture = job.strip_prefix(TEXTURE_PREFIX).filter(|path| is_texture_path(path));
            match (self, texture) {
                (Self::Texture, Some(path)) => Some(path.to_owned()),
                (Self::Model, None) => Some(job),
                _ => None,
            }
        };
        store.jobs().into_iter().filter_map(path).collect()
    }

    /// Changes with the code that shapes this kind's products.
    pub(crate) fn code_fingerprint(self) -> &'static str {
        match self {
            Self::Model => env!("SPINNEY_MODEL_CODE"),
            Self::Texture => env!("SPINNEY_TEXTURE_CODE"),
        }
    }
}
