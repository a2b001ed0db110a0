use parking_lot::Mutex;
use spinney_scene::Scene;
use spinney_udp::{Cause, Options, o3de, workload};
use spinney_vfs::AssetPath;

use super::VERSION;
use crate::compile::budget::SourceBudget;
use crate::compile::builder::{BuilderError, Context, SceneBuilder};
use crate::{Diagnostic, Manifest};

/// Fills the manifest from names, properties, the user's rules and O3DE's sidecar.
pub(crate) struct DefaultRules {
    pub(crate) options: Options,
    pub(crate) asset_info: Option<AssetInfo>,
    /// The labels of the rules that set something.
    pub(crate) matched: Mutex<Vec<String>>,
}

impl DefaultRules {
    pub(crate) fn claim(&self, scene: &Scene, budget: &SourceBudget) -> Result<(), Diagnostic> {
        let work = workload(scene, &self.options);
        budget.claim("nodes' paths, their properties and the rules", work)?;
        // Each group and each selection is an object, and is compared with every node.
        let objects = self.asset_info.as_ref().map_or(0, |it| it.json.matches('{').count());
        let pass = 8 * scene.node_count() + work / 256;
        budget.claim("sidecar's groups", objects.saturating_mul(pass))
    }
}

impl SceneBuilder for DefaultRules {
    fn name(&self) -> &str {
        "default rules"
    }

    fn version(&self) -> String {
        VERSION.into()
    }

    fn update_manifest(
        &self,
        context: &Context<'_>,
        manifest: &mut Manifest,
    ) -> Result<(), BuilderError> {
        let evaluation = spinney_udp::evaluate(context.scene(), &self.options);
        *manifest = evaluation.manifest;
        evaluation.diagnostics.into_iter().for_each(|diagnostic| context.report(diagnostic));
        let matched =
            self.options.rules.iter().zip(evaluation.matched).filter(|(_, matched)| *matched);
        *self.matched.lock() = matched.map(|(rule, _)| rule.label().to_owned()).collect();
        if let Some(asset_info) = &self.asset_info {
            asset_info.apply(context, manifest);
        }
        Ok(())
    }
}

/// O3DE's sidecar of a source.
pub(crate) struct AssetInfo {
    pub(crate) path: AssetPath,
    pub(crate) json: String,
    pub(crate) loaded_scripts: Vec<String>,
}

impl AssetInfo {
    fn apply(&self, context: &Context<'_>, manifest: &mut Manifest) {
        let report = |mut diagnostic: Diagnostic| {
            diagnostic.message = format!("{}: {}", self.path, diagnostic.message);
            context.report(diagnostic);
        };
        let cause = Cause::AssetInfo(self.path.file_name().to_owned());
        let applied = match o3de::apply(context.scene(), manifest, &self.json, &cause) {
            Ok(applied) => applied,
            Err(error) => return report(error),
        };
        applied.warnings.into_iter().for_each(report);
        // The sidecar's path is of an O3DE project, so only the file name carries over.
        let file_name = |path: &str| path.rsplit(['/', '\\']).next().map(str::to_lowercase);
        for script in applied.scripts {
            if self.loaded_scripts.iter().all(|loaded| file_name(loaded) != file_name(&script)) {
                report(Diagnostic::error(format!(
                    "its ScriptProcessorRule asks for {script:?}; list that script under `scripts` in spinney.toml"
                )));
            }
        }
    }
}
