//! A bucket's address, and the environment's variables.

use std::collections::BTreeMap;
use std::io;
use std::time::Duration;

use object_store::aws::{AmazonS3Builder, AmazonS3ConfigKey as Key};
use object_store::path::Path;
use object_store::{ClientOptions, RetryConfig};

/// With none of these, the client would ask a cloud's metadata address, which few machines have.
const WAYS_TO_SIGN: [&str; 6] = [
    "AWS_ACCESS_KEY_ID",
    "AWS_WEB_IDENTITY_TOKEN_FILE",
    "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI",
    "AWS_CONTAINER_CREDENTIALS_FULL_URI",
    "AWS_METADATA_ENDPOINT",
    "AWS_SKIP_SIGNATURE",
];

/// The bucket's name and the prefix. As a path on Windows, an address may have other slashes.
pub(crate) fn split(address: &str) -> io::Result<(String, Path)> {
    let mut parts = address.split(['/', '\\']).filter(|it| !it.is_empty());
    let (scheme, bucket) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
    let prefix = Path::parse(Vec::from_iter(parts).join("/")).ok();
    let is_sound =
        scheme.eq_ignore_ascii_case("s3:") && is_name(bucket) && !address.contains(['@', '?']);
    let advice = "its address must be s3://BUCKET/PREFIX, with any credentials in the environment";
    Ok((bucket.to_owned(), prefix.filter(|_| is_sound).ok_or_else(|| invalid(advice))?))
}

pub(crate) fn builder(
    variables: impl Iterator<Item = (String, String)>,
) -> io::Result<AmazonS3Builder> {
    // A CI service sets a missing secret to nothing, and a pasted one often ends in a line break.
    let mut variables: BTreeMap<String, String> =
        variables.map(|(name, value)| (name, value.trim().to_owned())).collect();
    variables.retain(|name, value| name.starts_with("AWS_") && !value.is_empty());
    let is_given =
        |name: &str| variables.get(name).is_some_and(|it| !it.eq_ignore_ascii_case("false"));
    if !WAYS_TO_SIGN.into_iter().any(is_given) {
        return Err(invalid(
            "there are no credentials; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY",
        ));
    }
    if is_given("AWS_ACCESS_KEY_ID") != is_given("AWS_SECRET_ACCESS_KEY") {
        return Err(invalid("AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY must be set together"));
    }

    // Plain HTTP is used only for an endpoint that asks for it. Deadlines are the bucket's own.
    let options = ClientOptions::new().with_allow_http(true).with_timeout_disabled();
    let retry = RetryConfig {
        max_retries: 5,
        retry_timeout: Duration::from_secs(1),
        ..RetryConfig::default()
    };
    let mut builder = AmazonS3Builder::new().with_client_options(options).with_retry(retry);
    for (name, value) in &variables {
        let Ok(key) = name.to_ascii_lowercase().parse() else { continue };
        // The client panics on what cannot stand in a request.
        let (is_sound, expected) = match key {
            Key::AccessKeyId | Key::Token => {
                (value.bytes().all(|it| it.is_ascii_graphic()), "one word of ASCII")
            }
            Key::Region | Key::DefaultRegion => (is_name(value), "a name such as eu-west-1"),
            Key::Endpoint | Key::S3Endpoint | Key::MetadataEndpoint | Key::StsEndpoint => {
                (is_endpoint(value), "an address such as https://host:9000")
            }
            _ => (true, ""),
        };
        if !is_sound {
            return Err(invalid(&format!("{name} must be {expected}")));
        }
        builder = builder.with_config(key, value);
    }
    Ok(builder)
}

pub(crate) fn invalid(message: &str) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidInput, message)
}

fn is_name(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|it| it.is_ascii_alphanumeric() || b"._-".contains(&it))
}

fn is_endpoint(text: &str) -> bool {
    ["http://", "https://"].iter().any(|scheme| text.starts_with(scheme))
        && text.bytes().all(|it| it.is_ascii_alphanumeric() || b":/._-~%[]".contains(&it))
        && url::Url::parse(text).is_ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_may_have_been_through_a_path() {
        for address in ["s3://art/a/b", "S3://art/a/b/", "s3:/art/a/b", r"s3:\art\a\b"] {
            assert_eq!(split(address).unwrap(), ("art".to_owned(), Path::from("a/b")));
        }
        for address in
            ["s3://", "gs://art", "s3://key:secret@art", "s3://key/secret@art", "s3://art/../b"]
        {
            assert!(!split(address).unwrap_err().to_string().contains("secret"));
        }
    }

    #[test]
    fn a_bad_variable_is_named_and_not_quoted() {
        let read = |name: &str, value: &str| {
            let all =
                [("AWS_ACCESS_KEY_ID", "id\r\n"), ("AWS_SECRET_ACCESS_KEY", "key"), (name, value)];
            builder(all.map(|(name, value)| (name.to_owned(), value.to_owned())).into_iter())
        };
        assert_eq!(read("PATH", "").unwrap().get_config_value(&Key::AccessKeyId).unwrap(), "id");
        for (name, value) in [
            ("AWS_ACCESS_KEY_ID", ""),
            ("AWS_SECRET_ACCESS_KEY", " "),
            ("AWS_SESSION_TOKEN", "a\nsecret"),
            ("AWS_REGION", "a secret"),
            ("AWS_ENDPOINT_URL", "secret:9000"),
            ("AWS_ENDPOINT_URL_S3", "https://me:secret@host"),
        ] {
            let message = read(name, value).unwrap_err().to_string();
            assert!(message.contains(name) && !message.contains("secret"), "{message}");
        }
    }
}
