use std::fmt;
use std::path::{Path, PathBuf};

use crate::excerpt::{excerpt, harmless};

/// Why a world file was refused.
///
/// It displays as one line with the place and the cause, above that line of the file and a mark.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub struct Error {
    /// The world file.
    pub path: PathBuf,
    /// Where in it, unless it could not be read at all.
    pub place: Option<Place>,
    /// What is wrong there.
    pub kind: ErrorKind,
    excerpt: Option<Box<[String; 2]>>,
}

/// A place in a text, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    /// The line.
    pub line: u32,
    /// The character within the line.
    pub column: u32,
}

/// What is wrong with a world file.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The world file cannot be read.
    #[error("cannot read the file: {0}")]
    Io(std::io::Error),
    /// It is not TOML.
    #[error("{0}")]
    Syntax(String),
    /// It was written for a later release.
    #[error("version {0} is newer than this release reads, which is {max}", max = crate::FORMAT_VERSION)]
    Version(u32),
    /// A key, a choice or a name is not one of those that can stand here.
    #[error("unknown {what} `{name}`; {}", hint(nearest.as_deref(), known))]
    #[non_exhaustive]
    Unknown {
        /// What it was taken for, such as `key` or `gradient`.
        what: Box<str>,
        /// What was written.
        name: Box<str>,
        /// The closest of the known ones, if any is close.
        nearest: Option<Box<str>>,
        /// All that can stand here.
        known: Vec<String>,
    },
    /// A table lacks a key that has no default.
    #[error("missing key `{0}`")]
    MissingKey(String),
    /// A value has the wrong type or form, or contradicts another.
    #[error("{0}")]
    Invalid(String),
    /// The vegetation system refuses a value.
    #[error("{0}")]
    Refused(spinney_vegetation::Error),
    /// The world asks for more than one of its limits allows.
    #[error("the world has more than {value} {meaning}; to allow that, raise `{name}` in [limits]")]
    #[non_exhaustive]
    Limit {
        /// The limit's key.
        name: &'static str,
        /// What it was set to.
        value: u64,
        /// What it counts.
        meaning: &'static str,
    },
    /// A picture or a model that the world names cannot be used.
    #[error("cannot use {}: {reason}", path.display())]
    #[non_exhaustive]
    Asset {
        /// Its path.
        path: PathBuf,
        /// Why not.
        reason: String,
    },
}

impl Error {
    pub(crate) fn unreadable(path: &Path, cause: std::io::Error) -> Self {
        Self { path: path.to_owned(), place: None, kind: ErrorKind::Io(cause), excerpt: None }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let place = self.place.map(|place| format!(":{place}")).unwrap_or_default();
        let cause = self.kind.to_string().lines().collect::<Vec<_>>().join("; ");
        f.write_str(&harmless(&format!("{}{place}: {cause}", self.path.display())))?;
        self.excerpt
            .iter()
            .flat_map(|lines| lines.iter())
            .try_for_each(|line| write!(f, "\n{line}"))
    }
}

impl Place {
    fn after(text: &str) -> Self {
        let last_line = text.rsplit('\n').next().unwrap_or("");
        let next = |count: usize| u32::try_from(count + 1).unwrap_or(u32::MAX);
        Self { line: next(text.matches('\n').count()), column: next(last_line.chars().count()) }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.line, self.column)
    }
}

/// An error that knows only its byte offset so far.
pub(crate) struct Fault {
    offset: usize,
    kind: Box<ErrorKind>,
}

pub(crate) type Result<T, E = Fault> = std::result::Result<T, E>;

impl Fault {
    pub(crate) fn new(offset: usize, kind: ErrorKind) -> Self {
        Self { offset, kind: Box::new(kind) }
    }

    pub(crate) fn unknown<'a>(
        offset: usize,
        what: &str,
        name: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        let known: Vec<String> = known.into_iter().map(str::to_owned).collect();
        let nearest = nearest(name, &known).map(|one| one.as_str().into());
        Self::new(
            offset,
            ErrorKind::Unknown { what: what.into(), name: name.into(), nearest, known },
        )
    }

    pub(crate) fn locate(self, path: &Path, text: &str) -> Error {
        let place = Place::after(&text[..text.floor_char_boundary(self.offset)]);
        let excerpt = excerpt(text, place).map(Box::new);
        Error { path: path.to_owned(), place: Some(place), kind: *self.kind, excerpt }
    }
}

pub(crate) fn nearest<'a, T: AsRef<str>>(name: &str, known: &'a [T]) -> Option<&'a T> {
    // Comparing takes quadratic time, and nobody mistypes so long a name.
    let name = Some(name).filter(|name| name.len() <= 200)?.to_lowercase();
    let scored =
        known.iter().map(|one| (strsim::jaro_winkler(&name, &one.as_ref().to_lowercase()), one));
    scored.filter(|&(score, _)| score >= 0.8).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, one)| one)
}

fn hint(nearest: Option<&str>, known: &[String]) -> String {
    match nearest {
        Some(nearest) => format!("did you mean `{nearest}`?"),
        None if known.is_empty() => "the file defines none".to_owned(),
        None => format!("expected one of `{}`", known.join("`, `")),
    }
}
