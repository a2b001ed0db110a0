//! What is collided with: the physics file, and the prefab's colliders.
//!
//! Each compound is a body at the root. Every shape is under its body twice: as a rigid child with
//! the OMI extensions, which is what Godot needs, and as triangles under a copy of its entity,
//! which is what the prefab points at. The two share one mesh. The triangles are hidden, so
//! that an engine that loads the file does not draw them.

mod omi;
mod pieces;
mod trunk;

use std::collections::{HashMap, HashSet};

use rayon::prelude::*;
use spinney_gltf::{Export, Glb};
use spinney_mesh::{FittedShape, Solid};
use spinney_scene::{
    Content, Mesh, MeshId, MeshInstance, Node, NodeId, Primitive, PropertyMap, Scene, Topology,
    Transform, Vertices,
};
use spinney_udp::{Collider, Shape};

use self::pieces::{Piece, Pieces, Request};
use crate::Diagnostic;
use crate::compile::budget::{ITEM, SourceBudget};
use crate::compile::builder::Context;
use crate::compile::stage::{NodeComponents, Stage};
use crate::compile::{godot_names, placement};

/// The body of the colliders that name none.
const DEFAULT_BODY: &str = "default";

const COLLIDERS: &str = "colliders";

/// The file, unless it would be empty, and the components that each collider's node gets.
pub(crate) fn export(
    context: &Context<'_>,
    stage: &Stage<'_>,
) -> Result<(Option<Glb>, NodeComponents), Diagnostic> {
    let mut physics = Physics::new(&stage.scene, &stage.budget);
    // All the slow work is claimed before any is done, so that a refusal is quick.
    let orders: Vec<Option<Order<'_>>> = (stage.manifest.colliders.iter())
        .filter(|collider| collider.shape != Shape::Trunk)
        .map(|collider| physics.order(collider, stage.node(&collider.node)))
        .collect::<Result<_, _>>()?;
    physics.make_pieces()?;
    for order in orders.into_iter().flatten() {
        let name = &stage.scene[order.entity].name;
        if let Some(message) = physics.add(order)? {
            context.report(Diagnostic::warning(message).at_node(name));
        }
    }
    let mut trunks = trunk::fit_all(stage)?;
    for collider in stage.manifest.colliders.iter().filter(|it| it.shape == Shape::Trunk) {
        let entity = stage.node(&collider.node);
        match trunks.remove(&entity) {
            Some((origin, Ok(fit))) => {
                let geometry = physics.scene.add_mesh(mesh("trunk", fit.shape.to_solid()));
                let piece =
                    Piece { shape: spinney_prefab::Shape::Capsule, geometry, fit: Some(fit) };
                let frame = Transform { translation: origin, ..Transform::IDENTITY };
                physics.place(collider, entity, frame, vec![piece])?;
            }
            Some((_, Err(cause))) => context.report(
                Diagnostic::warning(format!("it gets no trunk, because {cause}"))
                    .at_node(&stage.scene[entity].name),
            ),
            None => {}
        }
    }
    if physics.shapes.is_empty() {
        return Ok((None, Vec::new()));
    }
    let suffixes = [&godot_names::BODY_SUFFIXES[..], &godot_names::MESH_SUFFIXES].concat();
    godot_names::escape(&mut physics.scene, &suffixes);
    let glb = omi::extend(Export::new(&physics.scene), &physics.scene, &physics.shapes)
        .to_glb()
        .map_err(|it| Diagnostic::error(it.to_string()))?;
    let components = (physics.shapes.iter())
        .map(|shape| (shape.entity, spinney_prefab::Component::Collider(shape.component(&glb))))
        .collect();
    Ok((Some(glb), components))
}

struct Physics<'a> {
    source: &'a Scene,
    budget: &'a SourceBudget,
    scene: Scene,
    bodies: HashMap<&'a str, NodeId>,
    /// By body and source node.
    entity_copies: HashMap<(NodeId, NodeId), NodeId>,
    /// The triangles of each request that is claimed and not yet made.
    claimed: Vec<(Request, Solid)>,
    /// Instances that are scaled alike and ask for the same share their pieces.
    pieces: HashMap<Request, Pieces<MeshId>>,
    shapes: Vec<Placed<'a>>,
}

/// A collider whose work is claimed.
struct Order<'a> {
    collider: &'a Collider,
    entity: NodeId,
    /// Its place without scale, and what to put there. `None` if it is scaled to nothing.
    site: Option<(Transform, Request)>,
}

/// One shape of the file.
struct Placed<'a> {
    collider: &'a Collider,
    entity: NodeId,
    piece: Piece<MeshId>,
    /// Where it is in the prefab. It has no scale.
    pose: Transform,
    body: NodeId,
    rigid_node: NodeId,
    /// The node that gives the triangles in the entity's space.
    triangles_node: NodeId,
}

impl<'a> Physics<'a> {
    fn new(source: &'a Scene, budget: &'a SourceBudget) -> Self {
        let (scene, bodies, entity_copies, claimed, pieces, shapes) = Default::default();
        Self { source, budget, scene, bodies, entity_copies, claimed, pieces, shapes }
    }

    fn order(
        &mut self,
        collider: &'a Collider,
        entity: NodeId,
    ) -> Result<Option<Order<'a>>, Diagnostic> {
        let Some(instance) = self.source[entity].mesh() else { return Ok(None) };
        let world_from_entity = self.source.world_from_local(entity);
        if !world_from_entity.matrix3.determinant().is_normal() {
            return Ok(Some(Order { collider, entity, site: None }));
        }
        let frame = pieces::frame(self.source, entity);
        let request = Request::new(collider, self.source, entity, instance);
        if !self.pieces.contains_key(&request) {
            self.claimed.push((request.clone(), request.claim(self.source, self.budget)?));
            self.pieces.insert(request.clone(), Pieces::default());
        }
        Ok(Some(Order { collider, entity, site: Some((frame, request)) }))
    }

    /// Shapes what is claimed on all threads, and adds the meshes in the order of their claims.
    fn make_pieces(&mut self) -> Result<(), Diagnostic> {
        let made: Vec<(Pieces<Solid>, Request)> = (std::mem::take(&mut self.claimed)
            .into_par_iter())
        .with_max_len(1)
        .map(|(request, whole)| (request.shape(whole), request))
        .collect();
        for ((pieces, warning), request) in made {
            let name = &self.source[request.mesh].name;
            self.budget.claim(COLLIDERS, (ITEM + name.len()) * pieces.len())?;
            let mut add = |solid: Solid| self.scene.add_mesh(mesh(name, solid));
            let pieces = pieces.into_iter().map(|piece| piece.map(&mut add)).collect();
            self.pieces.insert(request, (pieces, warning));
        }
        Ok(())
    }

    /// Returns a warning if the collider could not be what it asks to be.
    fn add(&mut self, order: Order<'a>) -> Result<Option<String>, Diagnostic> {
        let Order { collider, entity, site } = order;
        let Some((frame, request)) = site else {
            return Ok(Some("the collider is scaled to nothing, and is left out".to_owned()));
        };
        let (pieces, warning) = self.pieces[&request].clone();
        self.place(collider, entity, frame, pieces)?;
        Ok(warning)
    }

    fn place(
        &mut self,
        collider: &'a Collider,
        entity: NodeId,
        frame: Transform,
        pieces: Vec<Piece<MeshId>>,
    ) -> Result<(), Diagnostic> {
        let (source, name) = (self.source, &self.source[entity].name);
        for piece in pieces {
            let nodes_before = self.scene.node_count();
            let body_name = collider.name.as_deref().unwrap_or(DEFAULT_BODY);
            let body = *self
                .bodies
                .entry(body_name)
                .or_insert_with(|| self.scene.add_node(None, Node::new(body_name)));
            let mut rigid = Node::new(format!("{name}.shape"));
            rigid.transform = piece.fit.map_or(frame, |fit| Transform {
                translation: frame.to_affine().transform_point3(fit.center.into()),
                rotation: (frame.rotation * fit.rotation.as_dquat()).normalize(),
                ..frame
            });
            let material =
                collider.material.as_deref().map(|material| ("physics_material", material.into()));
            rigid.properties = PropertyMap::from_iter(material);
            let (pose, rigid_node) = (rigid.transform, self.scene.add_node(Some(body), rigid));
            let triangles_node = self.add_triangles(body, entity, rigid_node, piece.geometry);
            let labels = body_name.len() + collider.material.as_ref().map_or(0, String::len);
            let nodes = self.scene.node_count() - nodes_before;
            let depth = source.ancestors(entity).count();
            self.budget.claim(COLLIDERS, (ITEM + name.len() + labels) * nodes + 8 * depth)?;
            self.shapes.push(Placed {
                collider,
                entity,
                piece,
                pose,
                body,
                rigid_node,
                triangles_node,
            });
        }
        Ok(())
    }

    /// Puts a mesh where `rigid_node` is, by way of a copy of `entity`.
    fn add_triangles(
        &mut self,
        body: NodeId,
        entity: NodeId,
        rigid_node: NodeId,
        mesh: MeshId,
    ) -> NodeId {
        let lineage: Vec<NodeId> =
            std::iter::once(entity).chain(self.source.ancestors(entity)).collect();
        let copy = lineage.into_iter().rev().fold(body, |parent, node| {
            *self.entity_copies.entry((body, node)).or_insert_with(|| {
                let mut copy = Node::new(&self.source[node].name);
                copy.transform = self.source[node].transform;
                self.scene.add_node(Some(parent), copy)
            })
        });
        let (mut top, mut holder) = (None, copy);
        for link in placement::links(&self.scene, copy, rigid_node, &HashSet::new()) {
            let mut node = Node::new(format!("{}.triangles", self.source[entity].name));
            node.transform = link.transform;
            holder = self.scene.add_node(Some(holder), node);
            top.get_or_insert(holder);
        }
        self.scene[holder].content = Content::Mesh(MeshInstance::new(mesh));
        self.scene[holder].visible = false;
        top.unwrap_or(holder)
    }
}

impl Placed<'_> {
    fn component(&self, glb: &Glb) -> spinney_prefab::Collider {
        let mut collider = spinney_prefab::Collider::default();
        collider.node = glb.node_index(self.triangles_node).expect("every node is written");
        collider.name.clone_from(&self.collider.name);
        collider.material.clone_from(&self.collider.material);
        collider.shape = self.piece.shape;
        let Some(fit) = self.piece.fit else { return collider };
        // Adding zero turns -0 into 0.
        collider.center = Some(self.pose.translation.to_array().map(|it| it as f32 + 0.0));
        collider.rotation = Some(self.pose.rotation.to_array().map(|it| it as f32 + 0.0));
        match fit.shape {
            FittedShape::Box { size } => collider.size = Some(size.into()),
            FittedShape::Sphere { radius } => collider.radius = Some(radius),
            FittedShape::Capsule { radius, height } => {
                (collider.radius, collider.height) = (Some(radius), Some(height))
            }
            _ => {}
        }
        collider
    }
}

fn mesh(name: &str, solid: Solid) -> Mesh {
    let primitive = Primitive::new(
        Topology::Triangles,
        Vertices::new(solid.positions),
        solid.triangles.into_flattened(),
    );
    Mesh::new(name, vec![primitive.expect("a solid's indices are in range")])
}
