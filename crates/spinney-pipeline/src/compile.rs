//! One source to its products, in memory. It keeps no state and writes no file.

use std::collections::{HashMap, HashSet};
use std::iter::once;
use std::panic::{AssertUnwindSafe, catch_unwind};

use parking_lot::Mutex;
use spinney_import::Imported;
use spinney_material::Resolver;
use spinney_scene::Scene;
use spinney_udp::{Options, UserRule};
use spinney_vfs::{AssetPath, mod_relative};

use crate::allowance::Allowance;
use crate::builtin::{AssetInfo, DefaultProducts, DefaultRules};
use crate::inputs::Inputs;
use crate::model::Model;
use crate::prefab::{Entity, Prefab};
use crate::report::Findings;
use crate::stage::Stage;
use crate::{
    Build, BuilderError, Context, DependencyKind, Diagnostic, Manifest, Product, Project,
    SceneBuilder, materials, rebuilt, settings, textures,
};

pub(crate) struct Compiler<'a> {
    project: &'a Project,
    builders: &'a [&'a dyn SceneBuilder],
    resolver: &'a Resolver<'a>,
    source: &'a AssetPath,
    inputs: &'a Inputs<'a>,
    diagnostics: Mutex<Vec<Diagnostic>>,
}

impl<'a> Compiler<'a> {
    pub(crate) fn new(build: &'a Build<'_>, source: &'a AssetPath, inputs: &'a Inputs<'a>) -> Self {
        let Build { project, builders, .. } = build;
        let (resolver, _) = build.materials();
        Self { project, builders, resolver, source, inputs, diagnostics: Mutex::default() }
    }
}

/// `None` from any step means that an error has been reported.
impl Compiler<'_> {
    pub(crate) fn products(self) -> (Option<Vec<Product>>, Findings) {
        self.observed_products(|_, _| {})
    }

    /// `observe` sees the manifest even of a source that has errors.
    pub(crate) fn observed_products(
        self,
        observe: impl FnOnce(&Scene, &Manifest),
    ) -> (Option<Vec<Product>>, Findings) {
        self.run(observe, Self::export)
    }

    pub(crate) fn finest_level(self) -> (Option<Scene>, Findings) {
        self.run(|_, _| {}, |this, _, stage| Some(this.or_fail(Model::new(stage))?.into_finest()))
    }

    fn run<T>(
        self,
        observe: impl FnOnce(&Scene, &Manifest),
        finish: impl FnOnce(&Self, &Context<'_>, &Stage<'_>) -> Option<T>,
    ) -> (Option<T>, Findings) {
        let mut findings = Findings::default();
        let result = unless_it_panics(|| {
            let scene = self.import()?;
            let Self { source, inputs, diagnostics, .. } = &self;
            let context = Context { source, scene: &scene, inputs, diagnostics };
            let (manifest, allowance) = self.manifest(&context, &mut findings)?;
            observe(&scene, &manifest);
            let stage = self.stage(&context, &manifest, allowance, &mut findings)?;
            self.unless_failed(())?;
            finish(&self, &context, &stage)
        });
        let result = result.map_err(|it| format!("spinney {it}; this is a bug in spinney"));
        let result = self.or_report(result).flatten();
        for script in self.builders.iter().flat_map(|builder| builder.scripts()) {
            self.inputs.list(DependencyKind::Script, script.path(), true);
        }
        findings.dependencies = self.inputs.dependencies();
        findings.diagnostics = self.diagnostics.into_inner();
        (result, findings)
    }

    fn import(&self) -> Option<Scene> {
        let file = self.inputs.find(std::slice::from_ref(self.source));
        let unreadable = |cause: std::io::Error| format!("cannot read: {cause}");
        let file =
            self.or_report(file.ok_or_else(|| unreadable(std::io::ErrorKind::NotFound.into())))?;
        let bytes = self.or_report(self.inputs.read(&file).map_err(unreadable))?;
        let Imported { mut scene, warnings, .. } =
            self.or_report(textures::import(&bytes, &file, self.inputs, self.project))?;
        rebuilt::drop_applied_rules(&mut scene);
        self.diagnostics.lock().extend(warnings.into_iter().map(Diagnostic::from));
        for written in &scene.source.authoring_files {
            self.inputs
                .depend(DependencyKind::Authoring, &mod_relative(written, Some(self.source)));
        }
        Some(scene)
    }

    /// `None` also if there is no sidecar.
    fn sidecar(&self) -> Option<Options> {
        let path = self.or_report(AssetPath::new(&format!("{}.toml", self.source)))?;
        let file = self.inputs.depend(DependencyKind::Sidecar, &[path])?;
        let bytes = self.inputs.read(&file).map_err(crate::ErrorKind::Read);
        let rules = bytes.and_then(|bytes| {
            settings::sidecar(&bytes, file.path.file_name(), self.project.conventions)
        });
        self.or_report(rules.map_err(|cause| format!("{}: {cause}", file.path)))
    }

    /// `None` also if there is no such sidecar.
    fn asset_info(&self) -> Option<AssetInfo> {
        let path = self.or_report(AssetPath::new(&format!("{}.assetinfo", self.source)))?;
        let file = self.inputs.depend(DependencyKind::Sidecar, &[path])?;
        let bytes = self.inputs.read(&file).map_err(crate::ErrorKind::Read);
        let bytes = self.or_report(bytes.map_err(|cause| format!("{}: {cause}", file.path)))?;
        let scripts = self.builders.iter().flat_map(|builder| builder.scripts());
        Some(AssetInfo {
            path: file.path,
            json: spinney_text::decode(&bytes).into_owned(),
            loaded_scripts: scripts.map(|script| script.path().to_owned()).collect(),
        })
    }

    /// A manifest that fits the scene, though errors may have been reported on the way, and what is
    /// left for making its products.
    fn manifest(
        &self,
        context: &Context<'_>,
        findings: &mut Findings,
    ) -> Option<(Manifest, Allowance)> {
        let mut options = Options::default();
        let (conventions, sidecar) = (self.sidecar())
            .map_or((self.project.conventions, Vec::new()), |it| (it.conventions, it.rules));
        options.conventions = conventions;
        options.rules = [self.project.rules_for(self.source), sidecar.clone()].concat();
        let asset_info = self.asset_info();
        let defaults = DefaultRules { options, asset_info, matched: Mutex::default() };
        let allowance = Allowance::new(&self.project.limits, self.inputs.bytes_read());
        self.or_fail(defaults.claim(context.scene, &allowance))?;
        let mut manifest = Manifest::default();
        self.fire(&defaults, |builder| builder.update_manifest(context, &mut manifest))?;

        findings.matched_rules = defaults.matched.into_inner();
        let matched: HashSet<&str> = findings.matched_rules.iter().map(String::as_str).collect();
        let idle = sidecar.iter().filter(|rule| !matched.contains(rule.label()));
        self.diagnostics.lock().extend(idle.map(idle_rule_warning));
        let faults = manifest.check(context.scene);
        let fits = faults.is_empty();
        self.diagnostics.lock().extend(faults);
        fits.then_some((manifest, allowance))
    }

    fn stage<'m>(
        &self,
        context: &Context<'_>,
        manifest: &'m Manifest,
        allowance: Allowance,
        findings: &mut Findings,
    ) -> Option<Stage<'m>> {
        let mut stage = self.or_fail(Stage::new(context.scene, manifest, allowance))?;
        self.diagnostics.lock().append(&mut stage.warnings);
        self.or_fail(materials::assign(context, self.resolver, &mut stage, findings))?;
        Some(stage)
    }

    fn export(&self, context: &Context<'_>, stage: &Stage<'_>) -> Option<Vec<Product>> {
        let defaults = self.or_fail(DefaultProducts::new(context, stage))?;
        let prefab = self.prefab(context, stage, &defaults)?;
        let mut products = Vec::new();
        self.fire(&defaults, |it| {
            it.prepare_for_export(context, stage.manifest, &prefab, &mut products)
        })?;
        self.unless_failed(products)
    }

    fn prefab(
        &self,
        context: &Context<'_>,
        stage: &Stage<'_>,
        defaults: &DefaultProducts,
    ) -> Option<Prefab> {
        let scene = &stage.scene;
        let lasting =
            stage.lasting_nodes(stage.manifest.colliders.iter().map(|it| stage.node(&it.node)));
        let (mut prefab, mut indices) = (defaults.empty_prefab(context), HashMap::new());
        for node in scene.nodes().filter(|node| lasting.contains(node)) {
            let transform = &scene[node].transform;
            // Adding zero turns -0 into 0.
            let mut entity = Entity {
                name: scene[node].name.clone(),
                parent: scene.parent(node).map(|parent| indices[&parent]),
                translation: transform.translation.to_array().map(|it| it as f32 + 0.0),
                rotation: transform.rotation.to_array().map(|it| it as f32 + 0.0),
                scale: transform.scale.to_array().map(|it| it as f32 + 0.0),
                hidden: !scene[node].visible,
                properties: serde_json::Map::new(),
                components: Vec::new(),
            };
            // The stage has helpers of its own, which builders cannot look up.
            if context.scene.contains(node) {
                self.fire(defaults, |builder| {
                    builder.update_prefab_entity(context, node, &mut entity)
                })?;
            }
            if !entity
                .translation
                .iter()
                .chain(&entity.rotation)
                .chain(&entity.scale)
                .all(|it| it.is_finite())
            {
                context.report(
                    Diagnostic::error("the transform is infinite or NaN").at_node(&entity.name),
                );
            }
            indices.insert(node, prefab.entities.len());
            prefab.entities.push(entity);
        }
        self.unless_failed(prefab)
    }

    /// Sends one event to a built-in builder, and then to the user's.
    fn fire(
        &self,
        built_in: &dyn SceneBuilder,
        mut event: impl FnMut(&dyn SceneBuilder) -> Result<(), BuilderError>,
    ) -> Option<()> {
        once(built_in).chain(self.builders.iter().copied()).try_for_each(|builder| {
            let result = unless_it_panics(|| event(builder).map_err(|it| it.to_string())).flatten();
            self.or_report(result.map_err(|it| format!("scene builder {}: {it}", builder.name())))
        })
    }

    fn or_report<T>(&self, result: Result<T, impl ToString>) -> Option<T> {
        self.or_fail(result.map_err(|cause| Diagnostic::error(cause.to_string())))
    }

    fn or_fail<T>(&self, result: Result<T, Diagnostic>) -> Option<T> {
        result.map_err(|error| self.diagnostics.lock().push(error)).ok()
    }

    fn unless_failed<T>(&self, value: T) -> Option<T> {
        (!self.diagnostics.lock().iter().any(Diagnostic::is_error)).then_some(value)
    }
}

/// All that the work leaves half done belongs to one source, which then fails.
fn unless_it_panics<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|payload| {
        let owned = payload.downcast_ref::<String>().map(String::as_str);
        format!("panicked: {}", owned.or(payload.downcast_ref().copied()).unwrap_or("no message"))
    })
}

pub(crate) fn idle_rule_warning(rule: &UserRule) -> Diagnostic {
    Diagnostic::warning(format!(
        "{} matches nothing; mend its conditions or delete it",
        rule.label()
    ))
}
