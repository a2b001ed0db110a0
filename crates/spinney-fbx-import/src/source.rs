//! What a file says about itself.

use spinney_fbx::{Document, Encoding, Graph, Properties, Record, Text};
use spinney_scene::{Source, Warning, WarningKind};

use crate::Error;

/// What Blender writes as `Original|FileName`, whatever the file.
const BLENDER_PLACEHOLDER: &str = "/foobar.fbx";

/// A text file that is cut between two sections still parses, and would give half a scene.
pub(crate) fn check_whole(
    document: &Document<'_>,
    graph: &Graph<'_>,
    warnings: &mut Vec<Warning>,
) -> Result<(), Error> {
    let version = document.version();
    if !(3000..=7700).contains(&version) {
        let message = format!("FBX version {version} is unknown, and was read like the nearest");
        warnings.push(Warning::new(WarningKind::Unsupported, message));
    }
    let has_models = graph.objects().any(|object| object.is("Model"));
    let needed = [("Objects", version >= 6000), ("Connections", version >= 6000 && has_models)];
    match needed.into_iter().find(|&(name, needed)| needed && document.record(name).is_none()) {
        Some((section, _)) => Err(Error::MissingSection { section }),
        None => Ok(()),
    }
}

pub(crate) fn read(document: &Document<'_>) -> Source {
    let info = ["FBXHeaderExtension", "Objects"]
        .into_iter()
        .find_map(|section| document.record(section)?.child("SceneInfo"));
    let info = info.map(Properties::of).unwrap_or_default();
    let path = |name: &str| {
        let path = info.text(name)?.to_string();
        (!path.is_empty() && path != BLENDER_PLACEHOLDER).then_some(path)
    };
    let encoding = if document.encoding() == Encoding::Ascii { "ASCII" } else { "binary" };

    let mut source = Source::default();
    source.format = format!("FBX {} {encoding}", document.version());
    source.creator = creator(document).map(|creator| creator.to_string());
    source.export_path = path("DocumentUrl");
    // Maya and 3ds Max give the export's own path as the original.
    let folded = |path: &str| path.replace('\\', "/").to_lowercase();
    let own = source.export_path.as_deref().map(folded);
    let originals = ["Original|FileName", "Original|ApplicationNativeFile"].into_iter();
    source.authoring_files =
        originals.filter_map(path).filter(|path| Some(folded(path)) != own).collect();
    source.authoring_files.dedup_by_key(|path| folded(path));
    source
}

fn creator<'a>(document: &'a Document<'a>) -> Option<Text<'a>> {
    let in_header =
        document.record("FBXHeaderExtension").and_then(|header| header.child("Creator"));
    in_header.or_else(|| document.record("Creator")).and_then(Record::text)
}

/// The major and minor version of the Blender that wrote the file, if one did.
pub(crate) fn blender_version(document: &Document<'_>) -> Option<(u32, u32)> {
    let creator = creator(document)?.to_str();
    let mut numbers =
        (creator.split_once("Blender")?.1.split(|letter: char| !letter.is_ascii_digit()))
            .filter_map(|digits| digits.parse().ok());
    Some((numbers.next().unwrap_or(0), numbers.next().unwrap_or(0)))
}

/// Before version 7000 they are among the objects, if they are anywhere.
pub(crate) fn global_settings<'a>(document: &'a Document<'a>) -> Properties<'a> {
    let record = (document.record("GlobalSettings"))
        .or_else(|| document.record("Objects")?.child("GlobalSettings"));
    record.map(Properties::of).unwrap_or_default()
}
