use std::fmt;
use std::path::{Path, PathBuf};

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use spinney_text::{nearest, printable};

/// The most columns that an excerpt takes.
const EXCERPT_WIDTH: usize = 110;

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

/// Something in a world file that is valid, and probably not what was meant.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Warning {
    /// The world file.
    pub path: PathBuf,
    /// Where in it.
    pub place: Place,
    /// What follows from it, and what to do.
    pub message: String,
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
    /// A picture, a list or a model that the world names cannot be used.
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
        f.write_str(&printable(&format!("{}{place}: {cause}", self.path.display())))?;
        if let Some([line, mark]) = self.excerpt.as_deref() {
            write!(f, "\n {line}\n {mark}")?;
        }
        Ok(())
    }
}

impl Warning {
    /// From offsets and messages, in the order of the text.
    pub(crate) fn locate_all(
        mut found: Vec<(usize, String)>,
        path: &Path,
        text: &str,
    ) -> Vec<Self> {
        found.sort();
        let (mut place, mut done) = (Place { line: 1, column: 1 }, 0);
        let locate = |(offset, message): (usize, String)| {
            let offset = text.floor_char_boundary(offset);
            for letter in text[done..offset].chars() {
                place = match letter {
                    '\n' => Place { line: place.line.saturating_add(1), column: 1 },
                    _ => Place { column: place.column.saturating_add(1), ..place },
                };
            }
            done = offset;
            Self { path: path.to_owned(), place, message }
        };
        found.into_iter().map(locate).collect()
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&printable(&format!(
            "{}:{}: {}",
            self.path.display(),
            self.place,
            self.message
        )))
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.line, self.column)
    }
}

/// An error that knows only its byte offset so far, or not even that if serde made it.
#[derive(Debug, thiserror::Error)]
#[error("{kind}")]
pub(crate) struct Fault {
    offset: Option<usize>,
    kind: Box<ErrorKind>,
}

pub(crate) type Result<T, E = Fault> = std::result::Result<T, E>;

impl Fault {
    pub(crate) fn new(offset: usize, kind: ErrorKind) -> Self {
        Self { offset: Some(offset), kind: Box::new(kind) }
    }

    pub(crate) fn unplaced(kind: ErrorKind) -> Self {
        Self { offset: None, kind: Box::new(kind) }
    }

    /// Gives a fault that has no place that of the value under `key`.
    pub(crate) fn or_at(mut self, offset: usize, key: &str) -> Self {
        if self.offset.is_none()
            && let ErrorKind::Invalid(message) = &mut *self.kind
        {
            *message = format!("`{key}` {message}");
        }
        self.offset.get_or_insert(offset);
        self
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
        let (before, after) = text.split_at(text.floor_char_boundary(self.offset.unwrap_or(0)));
        let line = before.matches('\n').count() + 1;
        let before = before.rsplit('\n').next().unwrap_or("");
        let count = |number: usize| u32::try_from(number).unwrap_or(u32::MAX);
        let place = Place { line: count(line), column: count(before.chars().count() + 1) };
        let excerpt = excerpt(line, before, after.lines().next().unwrap_or(""));
        Error { path: path.to_owned(), place: Some(place), kind: *self.kind, excerpt }
    }
}

/// A line, and a mark between its two parts. `None` if the line is blank.
fn excerpt(number: usize, before: &str, after: &str) -> Option<Box<[String; 2]>> {
    let [before, after] = [before, after].map(|part| printable(&part.replace('\t', "    ")));
    let mark = AnnotationKind::Primary.span(before.len()..before.len());
    let line = before + &after;
    if line.trim_matches(' ').is_empty() {
        return None;
    }
    let snippet = Snippet::source(line).line_start(number).annotation(mark);
    let report = [Group::with_level(Level::ERROR).element(snippet)];
    let shown = Renderer::plain().term_width(EXCERPT_WIDTH).render(&report);
    // It starts with an empty margin.
    let mut lines = shown.lines().skip(1).map(str::to_owned);
    Some(Box::new([lines.next()?, lines.next()?]))
}

fn hint(nearest: Option<&str>, known: &[String]) -> String {
    match nearest {
        Some(nearest) => format!("did you mean `{nearest}`?"),
        None if known.is_empty() => "the file defines none".to_owned(),
        None => format!("expected one of `{}`", known.join("`, `")),
    }
}
