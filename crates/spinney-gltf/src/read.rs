//! The order in which a document is read, and the state that the modules below share.
//!
//! The `gltf` crate is not used here: it panics on some bad files and refuses some good ones.

mod accessor;
mod animation;
mod buffer;
mod container;
mod draco;
mod error;
mod extensions;
mod field;
mod hierarchy;
mod material;
mod mesh;
mod meshopt;
mod node;
mod optics;
mod repair;
mod shading;
mod skin;
mod topology;
mod uri;

use std::collections::HashSet;
use std::io;

use spinney_scene::{Budget, Limit, Scene, Warning, WarningKind};

use buffer::Buffers;
pub use container::is_gltf;
pub use error::{ReadError, ReadErrorKind};
use field::Field;

use crate::names::XMP;
use crate::{Imported, Options};

type Result<T, E = ReadError> = std::result::Result<T, E>;

/// Reads the bytes of a `.glb` or `.gltf` file, and gives its default scene.
///
/// An image in a file of its own has a path and no bytes.
///
/// `read_buffer` gives the bytes of an external buffer, or `None` if there is no such file. It
/// gets the path with its percent escapes decoded. That path is untrusted: it may be absolute or
/// hold `..`.
pub fn read(
    bytes: &[u8],
    read_buffer: &mut dyn FnMut(&str) -> io::Result<Option<Vec<u8>>>,
) -> Result<Imported> {
    read_with(bytes, read_buffer, &Options::default())
}

/// [`read`], with options.
pub fn read_with(
    bytes: &[u8],
    read_buffer: &mut dyn FnMut(&str) -> io::Result<Option<Vec<u8>>>,
    options: &Options,
) -> Result<Imported> {
    let container = container::open(bytes)?;
    let root = Field::root(&container.json);
    let budget = Budget::new(&options.limits, bytes.len());
    root.within(budget.check(Limit::Nesting, root.depth()))?;
    root.within(budget.check(Limit::Nodes, root.list("nodes")?.len()))?;
    let asset = root.need("asset")?;
    let version = asset.need("version")?;
    if version.text()?.split('.').next() != Some("2") {
        return Err(version.error(ReadErrorKind::Version { found: version.text()?.to_owned() }));
    }
    extensions::check_required(root)?;
    let buffers = Buffers::load(root, container.binary, budget, read_buffer)?;

    let mut reader = Reader {
        root,
        buffers: &buffers,
        scene: Scene::default(),
        warnings: Vec::new(),
        said: HashSet::new(),
    };
    let encoding = if container.is_binary { "binary" } else { "text" };
    reader.scene.source.format = format!("glTF 2 {encoding}");
    reader.scene.source.creator = asset.optional("generator", Field::text)?.map(str::to_owned);
    reader.read_credits(asset)?;
    reader.read_variant_names()?;
    reader.report_unread();
    let materials = reader.read_materials()?;
    let meshes = reader.read_meshes(&materials)?;
    let nodes = reader.read_hierarchy()?;
    let skins = reader.read_skins(&nodes)?;
    let holders = reader.read_contents(&nodes, &meshes, &skins)?;
    root.within(buffers.budget.check(Limit::Nodes, reader.scene.node_count()))?;
    reader.read_animations(&nodes, &holders)?;
    if buffers.replaced_numbers.get() {
        reader.repaired("infinite or NaN values were replaced by 0".to_owned());
    }
    let mut imported = Imported::default();
    (imported.scene, imported.warnings) = (reader.scene, reader.warnings);
    Ok(imported)
}

struct Reader<'a> {
    root: Field<'a>,
    buffers: &'a Buffers<'a>,
    scene: Scene,
    warnings: Vec<Warning>,
    said: HashSet<String>,
}

impl Reader<'_> {
    fn read_credits(&mut self, asset: Field<'_>) -> Result<()> {
        let source = &mut self.scene.source;
        source.copyright = asset.optional("copyright", Field::text)?.map(str::to_owned);
        let Some(xmp) = self.root.extension(XMP) else { return Ok(()) };
        for packet in xmp.list("packets")? {
            source.xmp_packets.push(packet.object()?.json.to_string());
        }
        if let Some(reference) = asset.extension(XMP) {
            source.xmp_packet =
                Some(reference.need("packet")?.index(source.xmp_packets.len(), "packets")?);
        }
        Ok(())
    }

    fn repaired(&mut self, message: String) {
        self.warn(WarningKind::Repaired, message);
    }

    fn left_out(&mut self, what: String) {
        self.warn(WarningKind::Unsupported, format!("{what} was left out"));
    }

    fn warn(&mut self, kind: WarningKind, message: String) {
        if self.said.insert(message.clone()) {
            self.warnings.push(Warning::new(kind, message));
        }
    }
}

/// How a warning names an entry of one of the document's lists.
fn label(kind: &str, index: usize, name: &str) -> String {
    const LONGEST: usize = 200;
    let name: String = name.chars().take(LONGEST).collect();
    if name.is_empty() { format!("{kind} {index}") } else { format!("{kind} {name:?}") }
}
