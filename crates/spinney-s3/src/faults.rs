//! Says why a request failed, in words of our own: S3's answers repeat the access key and the token.

use std::error::Error;
use std::io::{self, ErrorKind};
use std::iter::successors;

use object_store::client::{HttpError, HttpErrorKind};

/// S3's codes, and what they mean here.
const CODES: [(&str, &str); 9] = [
    ("NoSuchBucket", "there is no such bucket"),
    ("InvalidAccessKeyId", "the server does not know AWS_ACCESS_KEY_ID"),
    ("SignatureDoesNotMatch", "AWS_SECRET_ACCESS_KEY is wrong"),
    ("ExpiredToken", "AWS_SESSION_TOKEN has expired"),
    ("InvalidToken", "AWS_SESSION_TOKEN is wrong"),
    ("RequestTimeTooSkewed", "this machine's clock is too far from the server's"),
    ("AuthorizationHeaderMalformed", "the bucket is in another region; set AWS_REGION"),
    ("AccessDenied", "these credentials may not do that"),
    ("SlowDown", "the server is overloaded"),
];

pub(crate) fn describe(error: object_store::Error) -> io::Error {
    let text = error.to_string();
    if let Some((_, meaning)) =
        CODES.iter().find(|(code, _)| text.contains(&format!("<Code>{code}<")))
    {
        return io::Error::other(*meaning);
    }
    let causes = || successors(Some(&error as &dyn Error), |&it| it.source());
    let transport = causes().find_map(|it| it.downcast_ref::<HttpError>()).map(HttpError::kind);
    match (&error, transport) {
        (object_store::Error::NotFound { .. }, _) => ErrorKind::NotFound.into(),
        (_, Some(HttpErrorKind::Timeout)) => too_slow(),
        // Nothing has been sent yet, and the last cause is the system's or that of TLS.
        (_, Some(HttpErrorKind::Connect)) => {
            io::Error::other(format!("no connection: {}", causes().last().unwrap_or(&error)))
        }
        (_, Some(_)) => io::Error::other("the connection broke"),
        _ if text.contains("redirect") => {
            io::Error::other("the bucket is elsewhere; set AWS_REGION")
        }
        _ => io::Error::other(match status(&text) {
            Some(status) => format!("the server answered with status {status}"),
            None => "the server's answer is not that of S3".to_owned(),
        }),
    }
}

pub(crate) fn too_slow() -> io::Error {
    io::Error::new(ErrorKind::TimedOut, "the server is too slow")
}

/// The client gives it only as text.
fn status(text: &str) -> Option<u16> {
    text.split_once("status code: ")?.1.get(..3)?.parse().ok()
}
