use spinney_text::fold;
use std::collections::BTreeMap;

/// What a model says about one of its materials. Paths may come from any machine.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Query {
    /// The material's name.
    pub name: String,
    /// The path that the artist gave, usually in [`PATH_PROPERTY`](crate::PATH_PROPERTY).
    pub path: Option<String>,
    /// The material's textures, in the order in which to try them.
    pub textures: Vec<String>,
}

impl Query {
    /// A material that has only a name.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    /// Sets the explicit path.
    #[must_use]
    pub fn with_path(mut self, path: impl Into<String>) -> Self {
        self.path = Some(path.into());
        self
    }

    /// Adds a texture.
    #[must_use]
    pub fn with_texture(mut self, path: impl Into<String>) -> Self {
        self.textures.push(path.into());
        self
    }
}

/// How an engine names its materials.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// The extension of a material file, without its dot. `vmat` by default.
    pub extension: String,
    /// The endings that step 4 removes. `_color` and `_normal` by default.
    pub texture_suffixes: Vec<String>,
    /// The material to use whenever a step proposes a name or path. Both sides may lack the
    /// extension, and letter case is ignored. What is put in is not remapped again.
    pub remaps: BTreeMap<String, String>,
    /// Whether, after all else, a material in any folder will do if it alone has the file name.
    pub match_file_name: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            extension: "vmat".into(),
            texture_suffixes: vec!["_color".into(), "_normal".into()],
            remaps: BTreeMap::new(),
            match_file_name: false,
        }
    }
}

impl Options {
    /// The form in which two keys of [`remaps`](Self::remaps) stand for one material.
    pub fn remap_key(&self, name: &str) -> String {
        let file_name = self.file_name(name);
        let paths = spinney_vfs::mod_relative(&file_name, None);
        fold(paths.first().map_or(&file_name, |path| path.as_str()))
    }

    /// `name`, ending in the material extension exactly once.
    pub(crate) fn file_name(&self, name: &str) -> String {
        let ending = format!(".{}", self.extension);
        format!("{}{ending}", strip_ending(name, &ending).unwrap_or(name))
    }
}

/// `text` less an ending in any letter case.
pub(crate) fn strip_ending<'a>(text: &'a str, ending: &str) -> Option<&'a str> {
    let (stem, tail) = text.split_at_checked(text.len().checked_sub(ending.len())?)?;
    tail.eq_ignore_ascii_case(ending).then_some(stem)
}

/// `name` less the `.001` that Blender gives to a duplicate.
pub(crate) fn strip_duplicate_number(name: &str) -> Option<&str> {
    let (stem, number) = name.rsplit_once('.')?;
    (number.len() >= 3 && number.bytes().all(|byte| byte.is_ascii_digit())).then_some(stem)
}

/// `name` less the `kit:` that Maya puts before what it references or imports.
pub(crate) fn strip_namespace(name: &str) -> Option<&str> {
    let (namespace, rest) = name.rsplit_once(':')?;
    let is_path = namespace.contains(['/', '\\']) || rest.starts_with(['/', '\\']);
    (!is_path).then_some(rest)
}
