//! The paths written in Source 2's `.vmat` and O3DE's `.material`.

use std::io;

use serde_json::Value;
use spinney_vfs::File;
use spinney_vfs::keyvalues::{self, Entry};

use crate::ReferenceKind;

const IMAGE_EXTENSIONS: [&str; 15] = [
    "bmp",
    "dds",
    "exr",
    "gif",
    "hdr",
    "jpeg",
    "jpg",
    "pfm",
    "png",
    "psd",
    "streamingimage",
    "tga",
    "tif",
    "tiff",
    "vtex",
];

pub(crate) struct Link {
    pub(crate) kind: ReferenceKind,
    pub(crate) written: String,
    /// Whether it is tried from the material's folder before the mod's.
    pub(crate) may_be_beside: bool,
}

pub(crate) fn links(
    material: &File,
    read: &mut dyn FnMut(&File) -> io::Result<Vec<u8>>,
) -> Result<Vec<Link>, String> {
    let mut bytes = || read(material).map_err(|cause| format!("cannot read: {cause}"));
    let mut links = Vec::new();
    match material.path.extension().map(str::to_ascii_lowercase).as_deref() {
        Some("vmat") => {
            vmat_textures(&keyvalues::parse(&bytes()?).map_err(|it| it.to_string())?, &mut links);
        }
        Some("material") => o3de_links(&bytes()?, &mut links).map_err(|it| it.to_string())?,
        _ => {}
    }
    Ok(links)
}

fn vmat_textures(entries: &[Entry], links: &mut Vec<Link>) {
    // That block names the compiler's products, not its sources.
    for entry in entries.iter().filter(|it| !it.key.eq_ignore_ascii_case("Compiled Textures")) {
        vmat_textures(&entry.children, links);
        let Some(text) = entry.text.as_deref().map(str::trim) else { continue };
        // A constant, such as `[0.5 0.5 0.5 0]`, has no extension of letters.
        let is_file = extension(text).is_some_and(|it| it.starts_with(char::is_alphabetic));
        if is_image(text) || (is_file && entry.key.to_ascii_lowercase().starts_with("texture")) {
            let kind = ReferenceKind::Texture;
            links.push(Link { kind, written: text.to_owned(), may_be_beside: false });
        }
    }
}

fn o3de_links(bytes: &[u8], links: &mut Vec<Link>) -> serde_json::Result<()> {
    let mut text = spinney_text::decode(bytes).into_owned();
    json_strip_comments::strip(&mut text).map_err(serde_json::Error::io)?;
    if text.trim().is_empty() {
        return Ok(());
    }
    let material: serde_json::Map<String, Value> = serde_json::from_str(&text)?;
    let mut add = |kind, written: &str| {
        // What an alias such as `@gemroot:Name@` stands for can only be among the roots.
        let aliased = written.strip_prefix('@').and_then(|rest| rest.split_once('@'));
        let written = aliased.map_or(written, |(_, rest)| rest.trim_start_matches(['/', '\\']));
        links.push(Link { kind, written: written.to_owned(), may_be_beside: aliased.is_none() });
    };
    let mut values: Vec<&Value> =
        ["propertyValues", "properties"].iter().filter_map(|key| material.get(*key)).collect();
    while let Some(value) = values.pop() {
        match value {
            Value::Object(group) => values.extend(group.values().rev()),
            Value::String(text) if is_image(text) => add(ReferenceKind::Texture, text),
            _ => {}
        }
    }
    for (key, kind) in
        [("materialType", ReferenceKind::Type), ("parentMaterial", ReferenceKind::Parent)]
    {
        material.get(key).and_then(Value::as_str).inspect(|written| add(kind, written));
    }
    Ok(())
}

fn extension(path: &str) -> Option<&str> {
    path.rsplit_once('.').map(|(_, extension)| extension)
}

fn is_image(path: &str) -> bool {
    extension(path)
        .is_some_and(|it| IMAGE_EXTENSIONS.iter().any(|known| known.eq_ignore_ascii_case(it)))
}
