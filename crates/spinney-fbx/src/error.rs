use std::fmt;

/// What is wrong with a file, and where.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub struct Error {
    /// The place in the file.
    pub location: Location,
    /// The names of the records around that place, joined by `/`. Empty outside any record.
    pub path: String,
    /// The fault.
    pub kind: ErrorKind,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.kind, self.path.as_str()) {
            (ErrorKind::NotFbx | ErrorKind::Empty | ErrorKind::Utf16, _) => {}
            (_, "") => write!(f, "{}: ", self.location)?,
            (_, path) => write!(f, "{}, in {path}: ", self.location)?,
        }
        self.kind.fmt(f)
    }
}

/// A place in a file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Location {
    /// In a binary file, the number of bytes before it.
    Byte(usize),
    /// In an ASCII file.
    Text {
        /// Counted from 1.
        line: usize,
        /// Counted from 1, in characters.
        column: usize,
    },
}

impl Location {
    pub(crate) fn in_text(text: &[u8], offset: usize) -> Self {
        let before = &text[..offset.min(text.len())];
        let line_start = memchr::memrchr(b'\n', before).map_or(0, |end| end + 1);
        let is_continuation = |byte: u8| byte & 0xC0 == 0x80;
        Self::Text {
            line: memchr::memchr_iter(b'\n', before).count() + 1,
            column: before[line_start..].iter().filter(|&&byte| !is_continuation(byte)).count() + 1,
        }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Byte(offset) => write!(f, "byte {offset}"),
            Self::Text { line, column } => write!(f, "line {line}, column {column}"),
        }
    }
}

/// The faults that an FBX file can have.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages say what each variant and field is")]
pub enum ErrorKind {
    #[error("the file is empty")]
    Empty,
    #[error("not an FBX file")]
    NotFbx,
    #[error("the text is UTF-16; save it as UTF-8")]
    Utf16,
    #[error("the file is cut short")]
    Truncated,
    #[error("the record claims to end at byte {end}, outside the room it has")]
    RecordLength { end: u64 },
    #[error("the record's values do not fit the length it declares")]
    ValueLength,
    #[error("unknown value type {:?}", char::from(*code))]
    ValueType { code: u8 },
    #[error("expected {expected}, found {found:?}")]
    Unexpected { expected: &'static str, found: String },
    #[error("records are nested more than {limit} deep")]
    TooDeep { limit: usize },
    #[error("unknown array encoding {encoding}")]
    ArrayEncoding { encoding: u32 },
    #[error("the array declares {declared} elements, which its data does not hold")]
    ArrayLength { declared: usize },
    #[error("the array's compressed data is damaged")]
    Inflate,
    #[error("the embedded data is not base64")]
    Base64,
}

impl ErrorKind {
    pub(crate) fn unexpected(expected: &'static str, found: &[u8]) -> Self {
        let line = found.split(|&byte| byte == b'\n' || byte == b'\r').next().unwrap_or_default();
        let found = String::from_utf8_lossy(&line[..line.len().min(24)]).into_owned();
        Self::Unexpected { expected, found }
    }
}
