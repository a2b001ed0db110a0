/// Why a [`UserRule`](crate::UserRule) cannot be made.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages say what each variant and field is")]
pub enum Error {
    #[error("unknown key `{key}`{}", did_you_mean(*nearest))]
    #[non_exhaustive]
    UnknownKey { key: String, nearest: Option<&'static str> },
    #[error("`{key}` is {value}, but must be {expected}")]
    #[non_exhaustive]
    Value { key: String, value: String, expected: String },
    #[error("{0}")]
    Pattern(String),
}

fn did_you_mean(nearest: Option<&str>) -> String {
    nearest.map(|name| format!("; did you mean `{name}`?")).unwrap_or_default()
}
