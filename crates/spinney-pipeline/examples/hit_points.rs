//! A scene builder that turns a `hit_points` property into a `Health` component.
//!
//! ```sh
//! cargo run -p spinney-pipeline --example hit_points -- docs/sample/spinney.toml target/hit_points
//! ```

use std::path::PathBuf;
use std::process::ExitCode;
use std::{env, fs};

use spinney_pipeline::prefab::{Component, Custom, Entity, Prefab};
use spinney_pipeline::{Build, BuilderError, Context, Diagnostic, Project, Report, SceneBuilder};
use spinney_scene::NodeId;

struct Health;

impl SceneBuilder for Health {
    fn name(&self) -> &str {
        "health"
    }

    fn version(&self) -> String {
        "1".into()
    }

    fn update_prefab_entity(
        &self,
        context: &Context<'_>,
        _node: NodeId,
        entity: &mut Entity,
    ) -> Result<(), BuilderError> {
        // The built-in rules have gathered the properties, whichever tool wrote them.
        let Some(points) = entity.properties.remove("hit_points") else { return Ok(()) };
        if points.as_f64().is_some_and(|points| points > 0.0) {
            let mut health = Custom::new("Health");
            health.properties.insert("max".into(), points);
            entity.components.push(Component::Custom(health));
        } else {
            let fault = format!("`hit_points` is {points}, but must be a number above 0");
            context.report(Diagnostic::error(fault).at_node(&entity.name));
        }
        Ok(())
    }
}

fn main() -> Result<ExitCode, BuilderError> {
    let arguments: Vec<PathBuf> = env::args_os().skip(1).map(PathBuf::from).collect();
    let [settings, out] = &arguments[..] else {
        eprintln!("usage: hit_points SPINNEY_TOML OUT");
        return Ok(ExitCode::from(2));
    };
    let mut project = Project::load(settings)?;
    project.out.clone_from(out);
    let report = Build::new(&project).builder(&Health).run()?;

    for line in mortals(&project, &report)? {
        println!("{line}");
    }
    let mut status = ExitCode::SUCCESS;
    for (source, error) in report.all_diagnostics().filter(|(_, it)| it.is_error()) {
        eprintln!("error: {}: {error}", source.unwrap_or("the project"));
        status = ExitCode::FAILURE;
    }
    Ok(status)
}

/// Reads the prefabs back, as a game would.
fn mortals(project: &Project, report: &Report) -> Result<Vec<String>, BuilderError> {
    let products = report.sources.iter().flat_map(|source| &source.products);
    let mut lines = Vec::new();
    for path in products.filter(|path| path.ends_with(".prefab.json")) {
        let prefab: Prefab = serde_json::from_slice(&fs::read(project.out.join(path))?)?;
        for Entity { name, components, .. } in &prefab.entities {
            for component in components {
                if let Component::Custom(custom) = component
                    && custom.name == "Health"
                    && let Some(max) = custom.properties.get("max")
                {
                    lines.push(format!("{}: {name} has Health {max}", prefab.source));
                }
            }
        }
    }
    Ok(lines)
}

#[test]
fn hit_points_become_health_and_bad_ones_fail_their_source() {
    let folder = tempfile::tempdir().unwrap();
    for (name, points) in [("good", "250"), ("bad", r#""many""#)] {
        let gltf = format!(
            r#"{{"asset": {{"version": "2.0"}}, "scenes": [{{"nodes": [0]}}],
            "nodes": [{{"name": "Door", "extras": {{"hit_points": {points}}}}}]}}"#
        );
        fs::write(folder.path().join(format!("{name}.gltf")), gltf).unwrap();
    }
    let project = Project::new(folder.path(), folder.path().join("out"));
    let report = Build::new(&project).builder(&Health).run().unwrap();
    assert_eq!(mortals(&project, &report).unwrap(), ["good.gltf: Door has Health 250"]);
    assert_eq!(report.sources[0].status, spinney_pipeline::Status::Failed);
}
