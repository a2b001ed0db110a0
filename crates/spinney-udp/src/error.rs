/// Why a [`UserRule`](crate::UserRule) cannot be made.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages say what each variant and field is")]
pub enum Error {
    #[error("unknown key `{key}`; did you mean `{nearest}`?")]
    #[non_exhaustive]
    UnknownKey { key: String, nearest: &'static str },
    #[error("`{key}` is {value}, but must be {expected}")]
    #[non_exhaustive]
    Value { key: String, value: String, expected: String },
    #[error("`{pattern}` is not a pattern: {cause}")]
    #[non_exhaustive]
    Pattern { pattern: String, cause: &'static str },
}
