//! Generates the FBX files that are measured, so that the repository holds none.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use anyhow::Context;
use glam::DVec3;
use spinney_fbx::{Encoding, Format, OwnedRecord, OwnedValue};

/// A file of square patches of hills.
pub(crate) struct Input {
    pub(crate) name: &'static str,
    pub(crate) encoding: Encoding,
    meshes: i32,
    quads_per_side: i32,
}

pub(crate) const INPUTS: [Input; 3] = [
    Input { name: "dense", encoding: Encoding::Binary, meshes: 1, quads_per_side: 1000 },
    Input { name: "city", encoding: Encoding::Binary, meshes: 5000, quads_per_side: 12 },
    Input { name: "ASCII", encoding: Encoding::Ascii, meshes: 1, quads_per_side: 500 },
];

pub(crate) const PROP: Input =
    Input { name: "prop", encoding: Encoding::Binary, meshes: 1, quads_per_side: 4 };

/// A folder of inputs, each made when it is first asked for.
pub(crate) struct Store {
    pub(crate) folder: PathBuf,
}

impl Store {
    pub(crate) fn new(folder: &Path) -> anyhow::Result<Self> {
        fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
        Ok(Self { folder: folder.to_owned() })
    }

    pub(crate) fn file(&self, input: &Input) -> anyhow::Result<PathBuf> {
        self.entry(&format!("{}-{}.fbx", input.name, input.triangles()), |path| {
            let bytes = input.bytes()?;
            let (name, triangles) = (input.name, input.triangles());
            eprintln!("{name}: {triangles} triangles, {} MB", bytes.len() / 1_000_000);
            Ok(fs::write(path, bytes)?)
        })
    }

    /// A project whose content is copies of the sources, a hundred to a folder.
    pub(crate) fn project(&self, sources: &[PathBuf]) -> anyhow::Result<PathBuf> {
        let mut hasher = DefaultHasher::new();
        sources.hash(&mut hasher);
        self.entry(&format!("project-{}-{:016x}", sources.len(), hasher.finish()), |project| {
            for (number, source) in sources.iter().enumerate() {
                let folder = project.join(format!("content/models/{}", number / 100));
                fs::create_dir_all(&folder)?;
                fs::copy(source, folder.join(format!("{number}.fbx")))?;
            }
            Ok(())
        })
    }

    /// An entry gets its name only when it is whole, so an interrupted run leaves none to reuse.
    pub(crate) fn entry(
        &self,
        name: &str,
        make: impl FnOnce(&Path) -> anyhow::Result<()>,
    ) -> anyhow::Result<PathBuf> {
        let path = self.folder.join(name);
        if !path.exists() {
            let draft = path.with_extension("draft");
            make(&draft).with_context(|| format!("cannot write {}", draft.display()))?;
            fs::rename(draft, &path)?;
        }
        Ok(path)
    }
}

const VERSION: i32 = 7400;

/// Autodesk's SDK wants a binary file's id, time and footer to agree. These two go with 1970.
const FILE_ID: [u8; 16] = 0x28B3_2AEB_B624_CCC2_BFC8_B02A_A92B_FCF1_u128.to_be_bytes();
const FOOTER_ID: [u8; 16] = 0xFABC_AB09_D0C8_D466_B176_FB83_1CF7_267E_u128.to_be_bytes();

impl Input {
    /// The same with a tenth of the triangles: fewer meshes, or else a smaller one.
    pub(crate) fn tenth(&self) -> Self {
        match self.meshes {
            10.. => Self { meshes: self.meshes / 10, ..*self },
            _ => Self { quads_per_side: (self.quads_per_side.pow(2) / 10).isqrt(), ..*self },
        }
    }

    fn triangles(&self) -> i32 {
        2 * self.meshes * self.quads_per_side.pow(2)
    }

    fn bytes(&self) -> anyhow::Result<Vec<u8>> {
        let (mut objects, mut links) = (Vec::new(), Vec::new());
        for number in 0..self.meshes {
            let [model, geometry] = [1, 2].map(|it| OwnedValue::I64(i64::from(2 * number + it)));
            let object = |class: &str, id: &OwnedValue| {
                let label =
                    OwnedValue::Label { class: class.into(), name: format!("Hill{number}") };
                OwnedRecord::new(class, [id.clone(), label, "Mesh".into()])
            };
            objects.push(object("Model", &model).with_children(model_fields()));
            objects.push(object("Geometry", &geometry).with_children(self.patch(number)));
            links.push(OwnedRecord::new("C", ["OO".into(), model.clone(), OwnedValue::I64(0)]));
            links.push(OwnedRecord::new("C", ["OO".into(), geometry, model]));
        }
        let section = |name: &str, children| OwnedRecord::new(name, []).with_children(children);
        let definition = |class: &str| {
            field("ObjectType", class.into())
                .with_children([field("Count", OwnedValue::I32(self.meshes))])
        };
        let records = [
            section(
                "FBXHeaderExtension",
                vec![
                    field("FBXHeaderVersion", OwnedValue::I32(1003)),
                    field("FBXVersion", OwnedValue::I32(VERSION)),
                ],
            ),
            field("FileId", OwnedValue::Bytes(FILE_ID.into())),
            field("CreationTime", "1970-01-01 10:00:00:000".into()),
            field("Creator", "spinney".into()),
            // Autodesk's SDK reads no object of a kind that is not declared.
            section("Definitions", ["Model", "Geometry"].map(definition).into()),
            section("Objects", objects),
            section("Connections", links),
        ];
        let format = Format::new(VERSION.cast_unsigned(), self.encoding);
        let mut bytes = spinney_fbx::write(&records, format)?;
        if self.encoding != Encoding::Ascii {
            sign(&mut bytes);
        }
        Ok(bytes)
    }

    /// Quads with a normal for each corner and indexed UVs, as modelling tools write them.
    fn patch(&self, number: i32) -> [OwnedRecord; 6] {
        let side = self.quads_per_side;
        let grid = |size| (0..size).flat_map(move |z| (0..size).map(move |x| (x, z)));
        let point = |x: i32, z: i32| {
            let (x, z) = (f64::from(x + number * side), f64::from(z));
            DVec3::new(x, 9.0 * (0.031 * x).sin() * (0.043 * z).cos() + (0.7 * x + z).sin(), z)
        };
        let normal = |(x, z)| {
            (point(x, z + 1) - point(x, z - 1)).cross(point(x + 1, z) - point(x - 1, z)).normalize()
        };
        let corners =
            || grid(side).flat_map(|(x, z)| [(x, z), (x, z + 1), (x + 1, z + 1), (x + 1, z)]);
        let indices = || corners().map(|(x, z)| z * (side + 1) + x);

        let points = grid(side + 1).flat_map(|(x, z)| point(x, z).to_array());
        let polygons = indices().enumerate().map(|(at, it)| if at % 4 == 3 { !it } else { it });
        let normals = corners().flat_map(|corner| normal(corner).to_array());
        let uvs =
            grid(side + 1).flat_map(|(x, z)| [x, z].map(|it| f64::from(it) / f64::from(side)));
        [
            field("GeometryVersion", OwnedValue::I32(124)),
            field("Vertices", OwnedValue::F64Array(points.collect())),
            field("PolygonVertexIndex", OwnedValue::I32Array(polygons.collect())),
            per_corner("LayerElementNormal", "Direct")
                .with_children([field("Normals", OwnedValue::F64Array(normals.collect()))]),
            per_corner("LayerElementUV", "IndexToDirect").with_children([
                field("UV", OwnedValue::F64Array(uvs.collect())),
                field("UVIndex", OwnedValue::I32Array(indices().collect())),
            ]),
            field("Layer", OwnedValue::I32(0)).with_children(
                ["LayerElementNormal", "LayerElementUV"].map(|element| {
                    OwnedRecord::new("LayerElement", []).with_children([
                        field("Type", element.into()),
                        field("TypedIndex", OwnedValue::I32(0)),
                    ])
                }),
            ),
        ]
    }
}

/// Puts the footer's id after the empty record that ends the top-level list.
fn sign(file: &mut [u8]) {
    let (mut record, empty_record_len) = (27, 13);
    while let end @ 1.. = file[record..].first_chunk().map_or(0, |&it| u32::from_le_bytes(it)) {
        record = end as usize;
    }
    file[record + empty_record_len..][..16].copy_from_slice(&FOOTER_ID);
}

/// Without these, assimp and Autodesk's SDK leave a model's mesh out.
fn model_fields() -> [OwnedRecord; 2] {
    let texts = ["DefaultAttributeIndex", "int", "Integer", ""].map(OwnedValue::from);
    let property = OwnedRecord::new("P", texts.into_iter().chain([OwnedValue::I32(0)]));
    [
        field("Version", OwnedValue::I32(232)),
        OwnedRecord::new("Properties70", []).with_children([property]),
    ]
}

fn field(name: &str, value: OwnedValue) -> OwnedRecord {
    OwnedRecord::new(name, [value])
}

fn per_corner(element: &str, reference: &str) -> OwnedRecord {
    field(element, OwnedValue::I32(0)).with_children([
        field("Version", OwnedValue::I32(101)),
        field("Name", "".into()),
        field("MappingInformationType", "ByPolygonVertex".into()),
        field("ReferenceInformationType", reference.into()),
    ])
}
