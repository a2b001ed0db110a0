//! What a buffer's or an image's `uri` stands for.

use data_url::{DataUrl, DataUrlError};
use percent_encoding::percent_decode_str;

use super::ReadErrorKind;

pub(super) enum Uri {
    Data(Vec<u8>),
    Path(String),
}

pub(super) fn parse(uri: &str) -> Result<Uri, ReadErrorKind> {
    match DataUrl::process(uri) {
        Ok(data) => Ok(Uri::Data(data.decode_to_vec().map_err(|_| ReadErrorKind::DataUri)?.0)),
        Err(DataUrlError::NoComma) => Err(ReadErrorKind::DataUri),
        Err(DataUrlError::NotADataUrl) => {
            let path = match uri.split_once("://") {
                Some((scheme, path)) if scheme.eq_ignore_ascii_case("file") => path,
                _ => uri,
            };
            let decoded = percent_decode_str(path).decode_utf8();
            Ok(Uri::Path(decoded.unwrap_or(path.into()).into_owned()))
        }
    }
}
