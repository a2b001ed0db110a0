//! Writes the ASCII FBX that the tests import.

use glam::DVec3;
use spinney_fbx_import::{Imported, import};
use spinney_scene::{Primitive, Scene};

/// A square meter in the XY plane, facing +Z, as two triangles.
pub(crate) const SQUARE: &str = "
    Vertices: *12 { a: 0,0,0, 1,0,0, 1,1,0, 0,1,0 }
    PolygonVertexIndex: *6 { a: 0,1,-3, 0,2,-4 }";

#[derive(Clone)]
pub(crate) struct Fbx {
    header: String,
    settings: String,
    objects: String,
    links: String,
}

/// `Name=1,2,3; Other="text"` as a `Properties70` record. A name that ends in `:Type` is a user's.
pub(crate) fn properties(list: &str) -> String {
    let line = |(name, values): (&str, &str)| match name.trim().split_once(':') {
        Some((name, kind)) => format!("P: \"{name}\", \"{kind}\", \"\", \"A+U\", {values}\n"),
        None => format!("P: \"{}\", \"\", \"\", \"A\", {values}\n", name.trim()),
    };
    let lines: String = list.split(';').filter_map(|pair| pair.split_once('=')).map(line).collect();
    format!("Properties70: {{\n{lines}}}\n")
}

impl Fbx {
    /// A file in meters, Y up.
    pub(crate) fn new() -> Self {
        let (header, objects, links) = Default::default();
        Self { header, settings: "UnitScaleFactor=100".into(), objects, links }
    }

    pub(crate) fn header(self, body: &str) -> Self {
        Self { header: body.into(), ..self }
    }

    pub(crate) fn by_blender(self) -> Self {
        self.header(r#"Creator: "Blender (stable FBX IO) - 4.2.0 - 5.12.4""#)
    }

    pub(crate) fn settings(self, list: &str) -> Self {
        Self { settings: list.into(), ..self }
    }

    /// `Kind::name:Subtype`, or `Kind::name`. Links know it by the name.
    pub(crate) fn object(mut self, label: &str, body: &str) -> Self {
        let (kind, rest) = label.split_once("::").unwrap();
        let (name, subtype) = rest.split_once(':').unwrap_or((rest, ""));
        let id = id(name);
        self.objects +=
            &format!("{kind}: {id}, \"{kind}::{name}\", \"{subtype}\" {{\n{body}\n}}\n");
        self
    }

    /// `a>b` links `a` to `b`, and `a>b.P` to its property `P`.
    pub(crate) fn links(mut self, list: &str) -> Self {
        for (source, destination) in list.split(';').filter_map(|link| link.trim().split_once('>'))
        {
            self.links += &match destination.split_once('.') {
                Some((to, property)) => {
                    format!("C: \"OP\",{},{}, \"{property}\"\n", id(source), id(to))
                }
                None => format!("C: \"OO\",{},{}\n", id(source), id(destination)),
            };
        }
        self
    }

    pub(crate) fn model(self, name: &str, list: &str) -> Self {
        self.object(&format!("Model::{name}:Null"), &properties(list))
    }

    /// A model `m` with a geometry `g`.
    pub(crate) fn mesh(self, list: &str, geometry: &str) -> Self {
        self.model("m", list).object("Geometry::g:Mesh", geometry).links("g>m")
    }

    pub(crate) fn text(&self) -> String {
        let Self { header, settings, objects, links } = self;
        format!(
            "; FBX 7.4.0 project file\nFBXHeaderExtension: {{ {header} }}\nGlobalSettings: {{ {} }}\n\
             Objects: {{\n{objects}}}\nConnections: {{\n{links}}}\n",
            properties(settings)
        )
    }

    pub(crate) fn import(&self) -> Imported {
        import_text(&self.text())
    }

    /// The scene of a file that must give no warning.
    pub(crate) fn scene(&self) -> Scene {
        let imported = self.import();
        assert_eq!(imported.warnings, []);
        imported.scene
    }

    pub(crate) fn error(&self) -> String {
        import(self.text().as_bytes()).unwrap_err().to_string()
    }
}

fn id(name: &str) -> i64 {
    name.bytes().fold(0, |id: i64, byte| id.wrapping_mul(131).wrapping_add(byte.into()))
}

/// Imports a sound file, and checks that no cut through it makes the importer panic.
pub(crate) fn import_text(text: &str) -> Imported {
    for end in (0..text.len()).step_by(text.len() / 16 + 1) {
        if let Err(error) = import(&text.as_bytes()[..end]) {
            assert_eq!(error.to_string().lines().count(), 1);
        }
    }
    let imported = import(text.as_bytes()).unwrap();
    assert!(imported.scene.world_transforms().all(|(_, world)| world.is_finite()));
    let mut options = spinney_fbx_import::Options::default();
    options.skip_vertices = true;
    let quick = spinney_fbx_import::import_with(text.as_bytes(), &options).unwrap();
    for ((id, quick_mesh), (_, mesh)) in quick.scene.meshes().zip(imported.scene.meshes()) {
        let skipped = quick.skipped_triangles.get(&id).unwrap_or(&0);
        assert_eq!(quick_mesh.triangle_count() + skipped, mesh.triangle_count());
    }
    imported
}

pub(crate) fn messages(imported: &Imported) -> Vec<String> {
    imported.warnings.iter().map(ToString::to_string).collect()
}

pub(crate) fn primitives(scene: &Scene) -> &[Primitive] {
    &scene.meshes().next().unwrap().1.primitives
}

#[track_caller]
pub(crate) fn assert_near(found: impl Into<DVec3>, expected: [f64; 3]) {
    let found = found.into();
    assert!(found.abs_diff_eq(expected.into(), 1e-5), "found {found}, expected {expected:?}");
}
