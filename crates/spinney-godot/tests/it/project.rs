//! A Godot project with the add-on, and a spinney project that builds into it.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

pub(crate) struct Project(tempfile::TempDir);

fn setting(name: &str) -> PathBuf {
    env::var_os(name).expect("run this with `cargo xtask godot test` or `bench`").into()
}

/// A path from this package's folder.
pub(crate) fn own(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

impl Project {
    /// Godot's project is `game`. `models` are paths in the sample's `models`.
    pub(crate) fn new(models: &[&str]) -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        project.copy(&setting("SPINNEY_GODOT_TEMPLATE"), "game");
        project.copy(&own("tests/scripts/case.gd"), "game/case.gd");
        for path in models
            .iter()
            .map(|it| format!("content/models/{it}"))
            .chain(["content/materials".into()])
        {
            project.copy(&own("../../docs/sample").join(&path), path);
        }
        project.set_settings("");
        project
    }

    pub(crate) fn set_settings(&self, more: &str) {
        let settings =
            "content = 'content'\ngame = ['game']\nout = 'game/out'\ntextures.shared = true";
        self.write("spinney.toml", format!("{settings}\n{more}"));
    }

    pub(crate) fn path(&self, path: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(path)
    }

    pub(crate) fn write(&self, path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    pub(crate) fn copy(&self, from: &Path, to: impl AsRef<Path>) {
        match fs::read_dir(from) {
            Ok(entries) => entries
                .flatten()
                .for_each(|it| self.copy(&it.path(), to.as_ref().join(it.file_name()))),
            Err(_) => self.write(to, fs::read(from).unwrap()),
        }
    }

    pub(crate) fn spinney(&self, arguments: &[&str]) {
        let mut command = Command::new(setting("SPINNEY_BINARY"));
        let output = command
            .args(arguments)
            .current_dir(self.0.path())
            .env_remove("SPINNEY_CACHE")
            .output()
            .unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }

    /// Runs Godot in the folder `game`, on a virtual screen unless it is `--headless`. Returns all
    /// that it printed.
    pub(crate) fn godot(&self, arguments: &[&str]) -> String {
        let mut command = Command::new("timeout");
        command.arg("600");
        if !arguments.contains(&"--headless") {
            command.args(["xvfb-run", "--auto-servernum"]);
        }
        command
            .arg(setting("GODOT"))
            .args(["--audio-driver", "Dummy", "--rendering-method", "gl_compatibility"])
            .args(arguments);
        for folder in ["XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"] {
            command.env(folder, self.path("home"));
        }
        let output = command.current_dir(self.path("game")).output().unwrap();
        let log = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        assert!(output.status.success(), "{}: {log}", output.status);
        log
    }

    #[track_caller]
    pub(crate) fn import(&self) {
        assert_clean(&self.godot(&["--headless", "--import"]));
    }

    /// Copies a script of this package into the game, and runs it.
    pub(crate) fn run(&self, script: &str, arguments: &[&str]) -> String {
        let name = script.rsplit('/').next().unwrap();
        self.copy(&own(script), format!("game/{name}"));
        let log = self.godot(&[&["--script", name], arguments].concat());
        assert!(log.contains("the case has ended"), "{log}");
        log
    }
}

pub(crate) fn errors(log: &str) -> Vec<&str> {
    log.lines().filter(|it| it.contains("ERROR")).collect()
}

#[track_caller]
pub(crate) fn assert_clean(log: &str) {
    assert!(errors(log).is_empty(), "{log}");
}
