//! The work that is timed: spinney's, and its peer's.

use std::cmp::Reverse;
use std::fs;
use std::hint::black_box;
use std::path::Path;
use std::process::{self, Command};

use anyhow::{Context, anyhow, bail, ensure};
use clap::ValueEnum;
use rayon::prelude::*;
use spinney_fbx::{Record, Value};

// The product's own way to read a file, which is private to its crate.
#[path = "../crates/spinney-import/src/read.rs"]
mod read;

/// The folder of a project under which each cold build makes a new one.
pub(crate) const COLD_OUTPUTS: &str = "cold";

#[derive(Debug, Clone, Copy, PartialEq, ValueEnum)]
pub(crate) enum Job {
    Parse,
    Inspect,
    Convert,
    /// The path is a project's folder, here and for the next four.
    Build,
    Watch,
    ColdBuild,
    EditAndBuild,
    Find,
    /// The path is a folder of bare pixels.
    Encode,
    /// The path is a world file, here and for the next two.
    Scatter,
    Settle,
    SettleCrowd,
    UfbxLoad,
    UfbxIndex,
    Assimp,
    Fbx2gltf,
}

impl Job {
    /// For a job that another program does: that program, and an argument that shows it works.
    pub(crate) fn tool(self) -> Option<(&'static str, &'static str)> {
        match self {
            // Only GNU's has `--version`, and `-printf`.
            Self::Find => Some(("find", "--version")),
            Self::Assimp => Some(("assimp", "version")),
            Self::Fbx2gltf => Some(("FBX2glTF", "--version")),
            _ => None,
        }
    }

    /// Tells the [tool](Self::tool) what to do with `path`.
    pub(crate) fn instruct(self, tool: &mut Command, path: &Path) {
        let glb = path.with_extension("peer.glb");
        match self {
            // The content and the products, without the build's own state.
            Self::Find => {
                tool.current_dir(path).args(["content", "out/models", "-printf", "%s %T@ %p\n"])
            }
            Self::Assimp => tool.arg("export").arg(path).arg(glb).arg("-fglb2"),
            Self::Fbx2gltf => tool.args(["--binary", "--input"]).arg(path).arg("--output").arg(glb),
            _ => tool,
        };
    }

    /// A converter that finds no mesh is quick, and still says that it succeeded.
    pub(crate) fn check_result(self, path: &Path) -> anyhow::Result<()> {
        if matches!(self, Self::Assimp | Self::Fbx2gltf) {
            let glb = path.with_extension("peer.glb");
            let least = fs::metadata(path)?.len() / 20;
            ensure!(fs::metadata(&glb)?.len() > least, "{self:?} left out the meshes");
            fs::remove_file(glb)?;
        }
        Ok(())
    }

    pub(crate) fn run(self, file: &Path) -> anyhow::Result<()> {
        let name = file.to_str().context("the path is not UTF-8")?;
        let load = || {
            ufbx::load_file(name, ufbx::LoadOpts::default()).map_err(|it| anyhow!("ufbx: {it:?}"))
        };
        match self {
            Self::Parse => parse(&read::whole_file(file)?),
            Self::Inspect => command_line(&["inspect", name]),
            Self::Convert => command_line(&["convert", name, "-o", &format!("{name}.glb")]),
            Self::Build => build(name, "out"),
            Self::Watch => command_line(&[
                "build",
                &format!("{name}/content"),
                "-o",
                &format!("{name}/out"),
                "--watch",
            ]),
            Self::ColdBuild => build(name, &format!("{COLD_OUTPUTS}/{}", process::id())),
            Self::EditAndBuild => {
                crate::shipping::edit_first_model(file)?;
                build(name, "out")
            }
            Self::Encode => crate::shipping::encode_levels(file),
            Self::Scatter => command_line(&["scatter", name, "-o", &format!("{name}.png")]),
            Self::Settle => crate::vegetation::settle(file).map(drop),
            Self::SettleCrowd => crate::vegetation::settle_crowd(file),
            Self::Find | Self::Assimp | Self::Fbx2gltf => bail!("{self:?} is another program"),
            Self::UfbxLoad => load().map(drop),
            Self::UfbxIndex => load()?.meshes.iter().try_for_each(|mesh| index(mesh)),
        }
    }
}

fn command_line(arguments: &[&str]) -> anyhow::Result<()> {
    let status = spinney::run(["spinney"].iter().chain(arguments).map(Into::into), None);
    ensure!(status == 0, "spinney ended with status {status}");
    Ok(())
}

fn build(project: &str, out: &str) -> anyhow::Result<()> {
    if Path::new(project).join("spinney.toml").exists() {
        std::env::set_current_dir(project)?;
        return command_line(&["build", "-o", out]);
    }
    command_line(&["build", &format!("{project}/content"), "-o", &format!("{project}/{out}")])
}

fn parse(bytes: &[u8]) -> anyhow::Result<()> {
    // As the importer has it.
    const WORTH_THREADS: usize = 256 << 10;
    let document = spinney_fbx::parse(bytes)?;
    let mut records: Vec<Record<'_>> = document.records().collect();
    let mut next = 0;
    while let Some(&record) = records.get(next) {
        records.extend(record.children());
        next += 1;
    }
    records.retain(|&record| is_array(record));
    // Kept until all are decoded, as a loaded scene keeps them.
    let arrays: Result<Vec<_>, _> = if bytes.len() < WORTH_THREADS {
        records.into_iter().map(decode).collect()
    } else {
        // The longest array takes most of the time, so it must not start last.
        records.sort_by_cached_key(|record| match record.values().next() {
            Some(Value::Array { declared_len }) => Reverse(declared_len),
            _ => Reverse(0),
        });
        records.into_iter().par_bridge().map(decode).collect()
    };
    black_box(arrays?);
    Ok(())
}

/// Before version 7000, an array is a plain run of numbers.
fn is_array(record: Record<'_>) -> bool {
    match record.values().next() {
        Some(Value::Array { .. }) => true,
        Some(_) if record.document().version() < 7000 => {
            record.values().nth(4).is_some()
                && record.values().take(5).all(|it| it.as_f64().is_some())
        }
        _ => false,
    }
}

fn decode(record: Record<'_>) -> Result<(Vec<i32>, Vec<f64>), spinney_fbx::Error> {
    Ok(if record.name().ends_with(b"Index") {
        (record.array()?, Vec::new())
    } else {
        (Vec::new(), record.array()?)
    })
}

/// Makes the buffers that a renderer would upload.
fn index(mesh: &ufbx::Mesh) -> anyhow::Result<()> {
    let mut vertices = Vec::<[f32; 8]>::with_capacity(3 * mesh.num_triangles);
    let mut corners = vec![0; 3 * mesh.max_face_triangles];
    for &face in &mesh.faces {
        let triangles = mesh.triangulate_face(&mut corners, face) as usize;
        vertices.extend(corners[..3 * triangles].iter().map(|&corner| {
            let at = corner as usize;
            let (p, n, uv) = (mesh.vertex_position[at], mesh.vertex_normal[at], mesh.vertex_uv[at]);
            [p.x, p.y, p.z, n.x, n.y, n.z, uv.x, uv.y].map(|it| it as f32)
        }));
    }
    let mut indices = vec![0; vertices.len()];
    let streams = &mut [ufbx::VertexStream::new(&mut vertices)];
    let count = ufbx::generate_indices(streams, &mut indices, ufbx::AllocatorOpts::default())
        .map_err(|it| anyhow!("ufbx: {it:?}"))?;
    ensure!(count == mesh.num_vertices, "ufbx made {count} vertices of {}", mesh.num_vertices);
    black_box((vertices, indices));
    Ok(())
}
