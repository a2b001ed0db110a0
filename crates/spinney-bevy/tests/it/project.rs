//! A project with the sample's models, built for Bevy.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use serde_json::Value;

pub(crate) const CAR: &str = "models/vehicles/car.fbx.prefab.json";

pub(crate) struct Project(tempfile::TempDir);

impl Project {
    /// `sources` are paths in the sample's `models`. The world is empty.
    pub(crate) fn new(sources: &[&str]) -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        let sample = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/sample");
        let mut pending: Vec<PathBuf> =
            sources.iter().map(|it| Path::new("content/models").join(it)).collect();
        pending.push("content/materials".into());
        while let Some(path) = pending.pop() {
            match fs::read_dir(sample.join(&path)) {
                Ok(entries) => pending.extend(entries.map(|it| path.join(it.unwrap().file_name()))),
                Err(_) => project.write(&path, fs::read(sample.join(&path)).unwrap()),
            }
        }
        project.set_rule("");
        project.write("world.toml", "");
        project
    }

    /// Sets these properties on every model.
    pub(crate) fn set_rule(&self, properties: &str) {
        let settings = "content = 'content'\nworlds = ['world.toml']\ntextures = { shared = true, format = 'bc' }";
        let plants = "[[rule]]\npath = '**/pine.fbx'\nset = { 'o3de.default.vertex_colors' = 'data', 'o3de.default.lod.impostor' = true }";
        self.write(
            "spinney.toml",
            format!("{settings}\n{plants}\n[[rule]]\npath = '**'\nset = {{ {properties} }}"),
        );
    }

    pub(crate) fn path(&self, path: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(path)
    }

    pub(crate) fn write(&self, path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    pub(crate) fn build(&self) -> &Self {
        self.run(&["build"]);
        self
    }

    /// What `scatter` lists around the origin.
    pub(crate) fn scatter(&self) -> Vec<Value> {
        self.run(&["scatter", "world.toml", "-o", "plants.json"]);
        let mut list: Value =
            serde_json::from_slice(&fs::read(self.path("plants.json")).unwrap()).unwrap();
        serde_json::from_value(list["instances"].take()).unwrap()
    }

    fn run(&self, arguments: &[&str]) {
        let program =
            env::var_os("SPINNEY_BINARY").expect("run these tests with `cargo xtask bevy test`");
        let output = Command::new(program)
            .args(arguments)
            .current_dir(self.0.path())
            .env_remove("SPINNEY_CACHE")
            .output()
            .unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }
}
