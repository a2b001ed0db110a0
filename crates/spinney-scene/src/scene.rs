use std::ops::{Index, IndexMut};
use std::sync::Arc;

use slotmap::SlotMap;

use crate::hierarchy::{Children, Entry};
use crate::{Animation, Image, Material, Mesh, Node, Skin};

slotmap::new_key_type! {
    /// Names a [`Node`] of one scene.
    pub struct NodeId;
    /// Names a [`Mesh`] of one scene.
    pub struct MeshId;
    /// Names a [`Material`] of one scene.
    pub struct MaterialId;
    /// Names an [`Image`] of one scene.
    pub struct ImageId;
    /// Names a [`Skin`] of one scene.
    pub struct SkinId;
}

/// A forest of nodes, with the meshes, materials, images and skins that they use.
///
/// Index it with any of the ids; that panics for a node that was removed. A clone shares its
/// meshes and image bytes with the original until one of them changes, so cloning is cheap.
#[derive(Debug, Clone, Default)]
pub struct Scene {
    /// As the artist named it, or empty.
    pub name: String,
    /// Where the scene came from.
    pub source: Source,
    /// The clips.
    pub animations: Vec<Animation>,
    /// The names of the sets of materials that a user may choose among.
    pub material_variants: Vec<String>,
    pub(crate) nodes: SlotMap<NodeId, Entry>,
    pub(crate) roots: Children,
    // Nothing is ever removed from these four, so they iterate in the order of insertion.
    pub(crate) meshes: SlotMap<MeshId, Arc<Mesh>>,
    materials: SlotMap<MaterialId, Material>,
    images: SlotMap<ImageId, Image>,
    pub(crate) skins: SlotMap<SkinId, Skin>,
}

/// What a file says about its own making. Paths are as written on the artist's machine.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Source {
    /// The format and version, for people: `FBX 7400 binary`.
    pub format: String,
    /// The program that wrote the file.
    pub creator: Option<String>,
    /// Whom the work is to be credited to.
    pub copyright: Option<String>,
    /// Packets of XMP metadata, each as JSON-LD.
    pub xmp_packets: Vec<String>,
    /// The place of the packet that is about the whole file.
    pub xmp_packet: Option<usize>,
    /// The path that the file was exported to.
    pub export_path: Option<String>,
    /// The files that it was exported from.
    pub authoring_files: Vec<String>,
}

impl Scene {
    /// Adds a mesh for nodes to use.
    pub fn add_mesh(&mut self, mesh: Mesh) -> MeshId {
        self.meshes.insert(Arc::new(mesh))
    }

    /// Puts another mesh in the place of one, without copying the old one as indexing would.
    pub fn replace_mesh(&mut self, id: MeshId, mesh: Mesh) {
        self.meshes[id] = Arc::new(mesh);
    }

    /// Adds a material for nodes to use.
    pub fn add_material(&mut self, material: Material) -> MaterialId {
        self.materials.insert(material)
    }

    /// Adds an image for materials to use.
    pub fn add_image(&mut self, image: Image) -> ImageId {
        self.images.insert(image)
    }

    /// Adds a skin for nodes to use.
    pub fn add_skin(&mut self, skin: Skin) -> SkinId {
        self.skins.insert(skin)
    }

    /// Every mesh, used or not, in the order of adding.
    pub fn meshes(&self) -> impl ExactSizeIterator<Item = (MeshId, &Mesh)> {
        self.meshes.iter().map(|(id, mesh)| (id, &**mesh))
    }

    /// Every material, used or not, in the order of adding.
    pub fn materials(&self) -> impl ExactSizeIterator<Item = (MaterialId, &Material)> {
        self.materials.iter()
    }

    /// Every image, used or not, in the order of adding.
    pub fn images(&self) -> impl ExactSizeIterator<Item = (ImageId, &Image)> {
        self.images.iter()
    }
}

macro_rules! index_by {
    ($id:ty => $item:ty, |$scene:ident, $key:ident| $shared:expr, $exclusive:expr) => {
        impl Index<$id> for Scene {
            type Output = $item;
            fn index(&self, $key: $id) -> &$item {
                let $scene = self;
                $shared
            }
        }
        impl IndexMut<$id> for Scene {
            fn index_mut(&mut self, $key: $id) -> &mut $item {
                let $scene = self;
                $exclusive
            }
        }
    };
}

index_by!(NodeId => Node, |scene, id| &scene.nodes[id].node, &mut scene.nodes[id].node);
index_by!(MeshId => Mesh, |scene, id| &scene.meshes[id], Arc::make_mut(&mut scene.meshes[id]));
index_by!(MaterialId => Material, |scene, id| &scene.materials[id], &mut scene.materials[id]);
index_by!(ImageId => Image, |scene, id| &scene.images[id], &mut scene.images[id]);
index_by!(SkinId => Skin, |scene, id| &scene.skins[id], &mut scene.skins[id]);
