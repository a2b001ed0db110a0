//! The kinds of job in a build's state.

use spinney_deps::Store;

use crate::compile::textures::is_texture_path;

/// No model has such a name, since a texture's or a world's ends in no model's extension.
const TEXTURE_PREFIX: &str = "texture:";
const WORLD_PREFIX: &str = "world:";

/// Each kind is rebuilt only for changes to its own code.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum JobKind {
    /// It is known by its source's path.
    Model,
    /// It is known by its product's path.
    Texture,
    /// Likewise.
    World,
}

impl JobKind {
    /// The name in the store of the job with this path.
    pub(crate) fn job(self, path: &str) -> String {
        match self {
            Self::Model => path.to_owned(),
            Self::Texture => format!("{TEXTURE_PREFIX}{path}"),
            Self::World => format!("{WORLD_PREFIX}{path}"),
        }
    }

    /// The paths of the jobs of this kind that are on record.
    pub(crate) fn jobs(self, store: &Store) -> Vec<String> {
        let path = |job: String| {
            let texture = job.strip_prefix(TEXTURE_PREFIX).filter(|path| is_texture_path(path));
            let world = job.strip_prefix(WORLD_PREFIX).filter(|path| path.ends_with(".toml"));
            match (self, texture, world) {
                (Self::Texture, Some(path), _) | (Self::World, _, Some(path)) => {
                    Some(path.to_owned())
                }
                (Self::Model, None, None) => Some(job),
                _ => None,
            }
        };
        store.jobs().into_iter().filter_map(path).collect()
    }

    /// Changes with the code that shapes this kind's products.
    pub(crate) fn code_fingerprint(self) -> &'static str {
        match self {
            Self::Model | Self::World => env!("SPINNEY_MODEL_CODE"),
            Self::Texture => env!("SPINNEY_TEXTURE_CODE"),
        }
    }
}
