//! The separate pieces of a mesh.

use std::collections::HashMap;

use glam::Vec3;

use crate::Solid;
use crate::sets::Sets;

/// The parts of a welded mesh that share no edge.
pub(crate) fn islands(mesh: &Solid) -> Vec<Solid> {
    let mut sets = Sets::new(mesh.triangles.len());
    let mut first_users = HashMap::new();
    for (number, &triangle) in mesh.triangles.iter().enumerate() {
        for edge in edges(triangle) {
            let first = *first_users.entry(edge).or_insert(number);
            let (leader, follower) = (sets.leader(first), sets.leader(number));
            sets.join(leader, follower);
        }
    }
    let owners = (0..mesh.triangles.len()).map(|number| sets.leader(number));
    let mut owned: Vec<(usize, [Vec3; 3])> = owners.zip(mesh.corners()).collect();
    owned.sort_by_key(|&(owner, _)| owner);
    let island =
        |members: &[(usize, [Vec3; 3])]| Solid::weld(members.iter().map(|&(_, corners)| corners));
    owned.chunk_by(|a, b| a.0 == b.0).map(island).collect()
}

/// How many triangles meet at each edge, in no order. A closed surface has two at each.
pub(crate) fn edge_valences(mesh: &Solid) -> impl Iterator<Item = usize> {
    let mut valences = HashMap::new();
    for edge in mesh.triangles.iter().copied().flat_map(edges) {
        *valences.entry(edge).or_default() += 1;
    }
    valences.into_values()
}

fn edges([a, b, c]: [u32; 3]) -> [(u32, u32); 3] {
    [(a, b), (b, c), (c, a)].map(|(from, to)| (from.min(to), from.max(to)))
}
