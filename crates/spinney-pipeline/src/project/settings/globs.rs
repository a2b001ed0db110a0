//! The conditions of the tables that apply to some sources, materials or pictures.

use serde::Deserialize;
use spinney_text::Glob;

#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(untagged, expecting = "expected a string or a list of strings")]
pub(super) enum OneOrMore {
    One(String),
    More(Vec<String>),
}

impl OneOrMore {
    pub(super) fn iter(&self) -> impl Iterator<Item = &str> {
        let items = match self {
            Self::One(item) => std::slice::from_ref(item),
            Self::More(items) => items,
        };
        items.iter().map(String::as_str)
    }
}

/// A condition that holds if any glob matches, or if there is none.
#[derive(Debug, Clone, Default)]
pub(crate) struct Globs(Vec<(String, Glob)>);

impl Globs {
    pub(super) fn new(
        written: Option<&OneOrMore>,
        parse: impl Fn(&str) -> Result<Glob, String>,
    ) -> Result<Self, String> {
        if written.is_some_and(|list| list.iter().next().is_none()) {
            return Err(
                "an empty list matches nothing; leave the key out to match everything".into()
            );
        }
        let globs = written.into_iter().flat_map(OneOrMore::iter);
        globs.map(|it| Ok((it.to_owned(), parse(it)?))).collect::<Result<_, _>>().map(Self)
    }

    /// For paths in the content folder, with either slash.
    pub(super) fn for_sources(written: Option<&OneOrMore>) -> Result<Self, String> {
        Self::new(written, path_glob)
    }

    pub(crate) fn matches(&self, text: &str) -> bool {
        self.0.is_empty() || self.0.iter().any(|(_, glob)| glob.matches(text))
    }

    /// As the user wrote them.
    pub(crate) fn written(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(written, _)| written.as_str())
    }
}

/// One glob of `exclude`.
#[derive(Debug, Clone)]
pub(crate) struct Exclusion {
    pub(crate) written: String,
    glob: Glob,
}

impl Exclusion {
    pub(super) fn new(written: &str) -> Result<Self, String> {
        Ok(Self {
            written: written.to_owned(),
            glob: path_glob(written.trim_end_matches(['/', '\\']))?,
        })
    }

    /// A glob that matches a folder excludes all in it.
    pub(crate) fn covers(&self, source: &str) -> bool {
        let folders = source.match_indices('/').map(|(end, _)| &source[..end]);
        folders.chain([source]).any(|path| self.glob.matches(path))
    }
}

fn path_glob(written: &str) -> Result<Glob, String> {
    Glob::for_paths(written.replace('\\', "/").trim_start_matches("./"))
}
