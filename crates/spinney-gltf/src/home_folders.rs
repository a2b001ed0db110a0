//! Keeps home folders, which give away people's names, out of files that are shipped.

use std::borrow::Cow;
use std::sync::LazyLock;

use memchr::memmem;
use regex_lite::Regex;

/// Matched by its form and never against this machine's, so that every machine gives equal bytes.
/// `/root` is absent because Godot's node paths start with it.
static HOME_FOLDER: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?x)
        (?:
            # The start of a path, and so not the middle of a web address or of an asset's path.
            (?P<before> ^ | [^\w/\\.:~-] | [^:/\\]/ | file:(?://)? )
            (?:
                \.\. (?: [/\\]+ \.\. )+
                | \\\\+ [^/\\]+ (?: \\+ [^/\\]+ )?
                | /(?: mnt | cygdrive | Volumes )/[^/]+
                | /(?: var | usr | export | [a-z] )
            )?
            (?:
                [/\\]+ home [/\\]+ [^/\\\s"'<>|;,\x00]+
                | [/\\]+ Users [/\\]+ [^/\\\r\n"<>|;,\x00]+
            )
        ) | (?:
            [A-Za-z]: (?: \\+ | / )
            (?i: users | documents(?:\x20|%20)and(?:\x20|%20)settings )
            [/\\]+ [^/\\\r\n"<>|;,\x00]+
        )"#;
    Regex::new(pattern).expect("the pattern is valid")
});

/// Replaces each home folder in the strings and keys of a JSON text with `~`.
pub fn without_home_folders(json: Vec<u8>) -> Vec<u8> {
    if !may_hold_one(&json) {
        return json;
    }
    let mut result = Vec::with_capacity(json.len());
    let mut rest = &json[..];
    while let Some(quote) = memchr::memchr(b'"', rest) {
        let mut strings =
            serde_json::Deserializer::from_slice(&rest[quote..]).into_iter::<String>();
        let Some(Ok(text)) = strings.next() else { break };
        let end = quote + strings.byte_offset();
        match shortened(&text) {
            Cow::Borrowed(_) => result.extend(&rest[..end]),
            Cow::Owned(short) => {
                result.extend(&rest[..quote]);
                result.extend(serde_json::Value::String(short).to_string().bytes());
            }
        }
        rest = &rest[end..];
    }
    result.extend(rest);
    result
}

/// A PNG or a JPEG, less the blocks of metadata that name a home folder. Blender and Photoshop
/// note there which file a picture was made from.
pub fn without_private_metadata(picture: &[u8]) -> Cow<'_, [u8]> {
    let is_png = picture.starts_with(b"\x89PNG");
    let mut at = if is_png { 8 } else { 2 };
    let mut kept = Vec::new();
    let mut kept_until = 0;
    while let Some(rest) = picture.get(at..) {
        let block = if is_png { png_chunk(rest) } else { jpeg_segment(rest) };
        let Some((block, is_metadata)) = block else { break };
        if is_metadata && matches!(shortened(&String::from_utf8_lossy(block)), Cow::Owned(_)) {
            kept.extend(&picture[kept_until..at]);
            kept_until = at + block.len();
        }
        at += block.len();
    }
    if kept_until == 0 {
        return picture.into();
    }
    kept.extend(&picture[kept_until..]);
    kept.into()
}

/// The first chunk, and whether it is metadata.
fn png_chunk(bytes: &[u8]) -> Option<(&[u8], bool)> {
    let length = u32::from_be_bytes(*bytes.first_chunk()?) as usize;
    let chunk = bytes.get(..length.checked_add(12)?)?;
    Some((chunk, matches!(&chunk[4..8], b"tEXt" | b"iTXt" | b"eXIf")))
}

/// The first segment, and whether it is metadata: Exif or XMP, Photoshop's, or a comment. Those
/// come before the scan, where this stops.
fn jpeg_segment(bytes: &[u8]) -> Option<(&[u8], bool)> {
    const START_OF_SCAN: u8 = 0xDA;
    let &[0xFF, marker, high, low] = bytes.first_chunk()? else { return None };
    let segment = bytes.get(..2 + usize::from(u16::from_be_bytes([high, low])))?;
    (marker != START_OF_SCAN).then_some((segment, matches!(marker, 0xE1 | 0xED | 0xFE)))
}

fn shortened(text: &str) -> Cow<'_, str> {
    if may_hold_one(text.as_bytes()) {
        HOME_FOLDER.replace_all(text, "${before}~")
    } else {
        text.into()
    }
}

/// A quick test, which spares nearly all text the slow pattern.
fn may_hold_one(text: &[u8]) -> bool {
    ["home", "sers", "SERS", "ettings", "ETTINGS"]
        .iter()
        .any(|word| memmem::find(text, word.as_bytes()).is_some())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_home_folder_of_any_system_becomes_a_tilde() {
        for (text, expected) in [
            (r"C:\Users\Jo Doe\art\a.png", r"~\art\a.png"),
            (r"c:\\users\\jdoe\\a.png", r"~\\a.png"),
            (r"C:\Documents and Settings\jdoe", "~"),
            ("file:///C:/Users/jdoe/a.png", "file:///~/a.png"),
            ("/Users/jdoe/a.png", "~/a.png"),
            ("from /home/jdoe/a.obj\r\nmap=/mnt/c/Users/jdoe/b", "from ~/a.obj\r\nmap=~/b"),
            (r"..\..\..\Users\jdoe\a.png", r"~\a.png"),
            (r"\\nas\home\jdoe\a.png", r"~\a.png"),
            ("Root//home/jdoe/a.obj", "Root/~/a.obj"),
        ] {
            assert_eq!(shortened(text), expected);
        }
    }

    #[test]
    fn other_paths_stay() {
        for text in [
            "https://example.com/Users/jdoe",
            "res://home/kitchen.tscn",
            "/root/Main/home/door",
            "village/home/door",
            "home/door",
            "../home/door.png",
        ] {
            assert_eq!(shortened(text), text);
        }
    }

    #[test]
    fn only_the_metadata_that_names_a_home_folder_leaves_a_picture() {
        let comment =
            |text: &str| [&[0xFF, 0xFE, 0, text.len() as u8 + 2], text.as_bytes()].concat();
        let chunk = |text: &str| {
            [&[0, 0, 0, text.len() as u8], &b"tEXt"[..], text.as_bytes(), &[0; 4]].concat()
        };
        let (private, public) = ("File\0/home/jdoe/a.blend", "Copyright\0Jo");
        for (start, private, public) in [
            (&b"\xFF\xD8"[..], comment(private), comment(public)),
            (b"\x89PNG\r\n\x1a\n", chunk(private), chunk(public)),
        ] {
            let picture = [start, &private, &public, b"rest"].concat();
            assert_eq!(without_private_metadata(&picture), [start, &public, b"rest"].concat());
        }
    }
}
