//! Worlds that load through a host's own files.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use glam::DVec3;
use spinney_vegetation::Aabb;
use spinney_world::{Host, HostError, Need};

use crate::write_png;

const WORLD: &str = r"
    surface = [
        { kind = 'heightmap', file = 'maps\h.png', min = [0, 0], max = [2, 2], range = [0, 1] },
        { kind = 'mesh', mesh.file = 'hill.glb' },
    ]
    gradient.file = { kind = 'image', file = 'maps/../maps/h.png', min = [0, 0], max = [2, 2] }
    list.trees.descriptors = [{ name = 'oak', asset = 'oak.glb', radius = 'mesh' }]
    list.unused.descriptors = [{ name = 'elm.glb', radius = 'mesh' }]
    [[area]]
    name = 'a'
    descriptors = [{ name = 'daisy' }, { name = 'gap', asset = '' }]
    lists = ['trees']
    selector.gradient = { kind = 'image', file = 'mask.png', min = [0, 0], max = [2, 2] }
    [[area]]
    name = 'b'
    kind = 'mesh_blocker'
    mesh.file = 'rock.glb'
";

/// Has every file, and notes what it is asked.
struct Recorder {
    picture: Vec<u8>,
    asked: Vec<(PathBuf, Need)>,
}

impl Host for Recorder {
    fn bytes(&mut self, path: &Path) -> Result<Vec<u8>, HostError> {
        self.asked.push((self.canonical(path), Need::Bytes));
        Ok(self.picture.clone())
    }

    fn triangles(&mut self, path: &Path) -> Result<Vec<[DVec3; 3]>, HostError> {
        self.asked.push((path.to_owned(), Need::Triangles));
        Ok(vec![[DVec3::ZERO, DVec3::Z, DVec3::X]])
    }

    fn bounds(&mut self, path: &Path) -> Result<Option<Aabb>, HostError> {
        self.asked.push((path.to_owned(), Need::Bounds));
        Ok(Some(Aabb::new(DVec3::ZERO, DVec3::new(2.0, 1.0, 2.0))))
    }
}

#[test]
fn a_host_is_asked_once_for_each_reference_and_for_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let picture = folder.path().join("a.png");
    write_png(&picture, png::BitDepth::Sixteen, &[0; 8]);
    let mut host = Recorder { picture: std::fs::read(picture).unwrap(), asked: Vec::new() };
    let path = Path::new("pack/world.toml");

    let file = spinney_world::from_bytes(WORLD.as_bytes(), path, &mut host).unwrap();
    assert_eq!(file.world.areas[0].descriptors[2].mesh_radius, 1.5);
    assert_eq!(host.asked.len(), 5);

    let references = spinney_world::references(WORLD.as_bytes(), path).unwrap();
    let listed: BTreeSet<_> =
        references.iter().map(|it| (host.canonical(&it.path), it.need)).collect();
    host.asked.push(("pack/daisy".into(), Need::Nothing));
    assert_eq!(listed, BTreeSet::from_iter(host.asked));
}
