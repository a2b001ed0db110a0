use std::collections::HashMap;
use std::sync::Arc;

use slotmap::SecondaryMap;

use crate::{Content, NodeId, Scene};

impl Scene {
    /// Copies all of `other` in, with its roots under `parent`, and returns those copied roots.
    pub fn graft(&mut self, parent: Option<NodeId>, other: &Scene) -> Vec<NodeId> {
        let images: SecondaryMap<_, _> =
            other.images().map(|(id, image)| (id, self.add_image(image.clone()))).collect();
        let meshes: SecondaryMap<_, _> = other
            .meshes
            .iter()
            .map(|(id, mesh)| (id, self.meshes.insert(Arc::clone(mesh))))
            .collect();
        let mut materials = SecondaryMap::new();
        for (id, material) in other.materials() {
            let mut copy = material.clone();
            copy.maps_mut().flatten().for_each(|map| map.image = images[map.image]);
            copy.source_images.iter_mut().for_each(|image| *image = images[*image]);
            materials.insert(id, self.add_material(copy));
        }

        let mut nodes = SecondaryMap::new();
        for id in other.nodes() {
            let above = other.parent(id).map(|above| nodes[above]).or(parent);
            nodes.insert(id, self.add_node(above, other[id].clone()));
        }
        // A node that `other` has lost gets the null id, so that it stays lost here.
        let copy_of = |id: NodeId| nodes.get(id).copied().unwrap_or_default();
        let mut skins = SecondaryMap::new();
        for (id, skin) in &other.skins {
            let mut copy = skin.clone();
            copy.joints.iter_mut().for_each(|joint| joint.node = copy_of(joint.node));
            skins.insert(id, self.add_skin(copy));
        }
        let variants = self.merge_variants(other);
        self.merge_copyright(other);
        for &id in nodes.values() {
            if let Content::Mesh(instance) = &mut self[id].content {
                instance.mesh = meshes[instance.mesh];
                instance.skin = instance.skin.map(|skin| skins[skin]);
                instance.materials.iter_mut().flatten().for_each(|id| *id = materials[*id]);
                for it in &mut instance.variants {
                    (it.variant, it.material) = (variants[it.variant], materials[it.material]);
                }
            }
        }
        for animation in &other.animations {
            let mut copy = animation.clone();
            copy.channels.iter_mut().for_each(|channel| channel.node = copy_of(channel.node));
            self.animations.push(copy);
        }
        other.roots().map(copy_of).collect()
    }

    /// Gives the place of each variant of `other`. Those that share a name with one of ours join it.
    fn merge_variants(&mut self, other: &Scene) -> Vec<usize> {
        let mut known: HashMap<String, usize> =
            self.material_variants.iter().cloned().zip(0..).collect();
        let mut places = Vec::new();
        for name in &other.material_variants {
            places.push(known.remove(name).unwrap_or_else(|| {
                self.material_variants.push(name.clone());
                self.material_variants.len() - 1
            }));
        }
        places
    }

    fn merge_copyright(&mut self, other: &Scene) {
        match (&mut self.source.copyright, &other.source.copyright) {
            (Some(ours), Some(theirs)) if !ours.contains(theirs) => *ours += &format!("; {theirs}"),
            (ours @ None, theirs) => ours.clone_from(theirs),
            _ => {}
        }
    }
}
