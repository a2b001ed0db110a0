//! One source to its products, in memory. It keeps no state and writes no file.

mod applied_rules;
mod bounds;
pub(crate) mod budget;
pub(crate) mod builder;
pub(crate) mod builtin;
pub(crate) mod findings;
mod godot_names;
pub(crate) mod inputs;
mod levels;
pub(crate) mod links;
pub(crate) mod material_search;
mod materials;
pub(crate) mod model;
mod physics;
mod placement;
mod quantize;
pub(crate) mod repairs;
pub(crate) mod script;
mod stage;
pub(crate) mod textures;
mod vertices;

use std::collections::{HashMap, HashSet};
use std::iter::once;
use std::panic::{AssertUnwindSafe, catch_unwind};

use parking_lot::Mutex;
use spinney_import::Imported;
use spinney_material::Resolver;
use spinney_scene::{Budget, Scene};
use spinney_udp::{Conventions, Options, UserRule};
use spinney_vfs::{AssetPath, mod_relative};

use crate::compile::budget::SourceBudget;
use crate::compile::builder::{BuilderError, Context, SceneBuilder};
use crate::compile::builtin::products::DefaultProducts;
use crate::compile::builtin::rules::{AssetInfo, DefaultRules};
use crate::compile::findings::{DependencyKind, Findings};
use crate::compile::inputs::Inputs;
use crate::compile::levels::impostors;
use crate::compile::model::Model;
use crate::compile::repairs::Repaired;
use crate::compile::stage::Stage;
use crate::compile::textures::{TextureSink, Textures};
use crate::error::ErrorKind;
use crate::project::settings::repairs::Repair;
use crate::project::{Project, settings};
use crate::{Diagnostic, Manifest, Product};
use spinney_prefab::{Entity, Prefab};

pub(crate) struct Compiler<'a> {
    project: &'a Project,
    builders: &'a [&'a dyn SceneBuilder],
    resolver: &'a Resolver<'a>,
    source: &'a AssetPath,
    inputs: &'a Inputs<'a>,
    diagnostics: Mutex<Vec<Diagnostic>>,
}

impl<'a> Compiler<'a> {
    pub(crate) fn new(
        project: &'a Project,
        builders: &'a [&'a dyn SceneBuilder],
        resolver: &'a Resolver<'a>,
        source: &'a AssetPath,
        inputs: &'a Inputs<'a>,
    ) -> Self {
        Self { project, builders, resolver, source, inputs, diagnostics: Mutex::default() }
    }
}

/// `None` from any step means that an error has been reported.
impl Compiler<'_> {
    pub(crate) fn products(self, sink: &dyn TextureSink) -> (Option<Vec<Product>>, Findings) {
        self.observed_products(sink, |_, _| {})
    }

    /// `observe` sees the manifest even of a source that has errors.
    pub(crate) fn observed_products(
        self,
        sink: &dyn TextureSink,
        observe: impl FnOnce(&Scene, &Manifest),
    ) -> (Option<Vec<Product>>, Findings) {
        let (products, mut findings) = self.run(Some(sink), observe, |this, context, mut stage| {
            this.or_fail(levels::generate(&mut stage, context.scene, &this.project.limits))?;
            this.diagnostics.lock().append(&mut stage.warnings);
            this.export(context, &stage)
        });
        findings.disk_bytes = products.iter().flatten().map(|it| it.bytes.len() as u64).sum();
        (products, findings)
    }

    /// What the source draws at level 0, with its textures embedded.
    pub(crate) fn lod0(self) -> (Option<Scene>, Findings) {
        self.run(None, |_, _| {}, |this, _, stage| this.or_fail(Model::lod0(&stage)))
    }

    fn run<T>(
        self,
        sink: Option<&dyn TextureSink>,
        observe: impl FnOnce(&Scene, &Manifest),
        finish: impl FnOnce(&Self, &Context<'_>, Stage<'_>) -> Option<T>,
    ) -> (Option<T>, Findings) {
        let mut findings = Findings::default();
        let result = unless_it_panics(|| {
            let (sidecar, own_repairs) = self.sidecar().unzip();
            let (mut scene, image_budget, repaired) =
                self.import(&own_repairs.unwrap_or_default())?;
            findings.matched_rules.extend(repaired.matched);
            let (manifest, conventions, budget) =
                self.manifest(&self.context(&scene), sidecar, &mut findings)?;
            observe(&scene, &manifest);
            let mut stage = self.or_fail(Stage::new(&scene, &manifest, budget))?;
            stage.conventions = conventions;
            if self.builders.is_empty() {
                drop_geometry(&mut scene);
            }
            let textures = Textures::new(self.source, &self.project.textures, sink, image_budget);
            let context = self.context(&scene);
            self.dress(&context, &mut stage, &textures, &mut findings)?;
            for ((id, _), report) in scene.materials().zip(&mut findings.materials) {
                report.repairs = repaired.reports.get(&id).cloned().unwrap_or_default();
            }
            self.unless_failed(())?;
            let result = finish(&self, &context, stage);
            textures.report(&mut findings);
            result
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

    fn context<'c>(&'c self, scene: &'c Scene) -> Context<'c> {
        Context { source: self.source, scene, inputs: self.inputs, diagnostics: &self.diagnostics }
    }

    /// The repaired scene with its pictures as they were found, and what they may still unpack to.
    fn import(&self, own_repairs: &[Repair]) -> Option<(Scene, Budget, Repaired)> {
        let file = self.inputs.find(std::slice::from_ref(self.source));
        let unreadable = |cause: std::io::Error| format!("cannot read: {cause}");
        let file =
            self.or_report(file.ok_or_else(|| unreadable(std::io::ErrorKind::NotFound.into())))?;
        let bytes = self.or_report(self.inputs.read(&file).map_err(unreadable))?;
        let mut all_repairs = self.project.repairs_for(self.source);
        all_repairs.extend(own_repairs);
        let mut repaired = Repaired::default();
        let repair = |scene: &mut Scene, budget: &mut Budget| {
            repaired = repairs::apply(&all_repairs, self.source, self.inputs, scene, budget);
        };
        let (Imported { mut scene, warnings, .. }, image_budget) =
            self.or_report(links::import(&bytes, &file, self.inputs, self.project, repair))?;
        for repair in own_repairs {
            repaired
                .warnings
                .extend(repairs::idle_warnings(repair, |it| repaired.matched.contains(it)));
        }
        self.diagnostics.lock().append(&mut repaired.warnings);
        applied_rules::drop_applied_rules(&mut scene);
        self.diagnostics.lock().extend(warnings.into_iter().map(Diagnostic::from));
        for written in &scene.source.authoring_files {
            self.inputs
                .depend(DependencyKind::Authoring, &mod_relative(written, Some(self.source)));
        }
        Some((scene, image_budget, repaired))
    }

    /// `None` also if there is no sidecar.
    fn sidecar(&self) -> Option<(Options, Vec<Repair>)> {
        let path = self.or_report(AssetPath::new(&format!("{}.toml", self.source)))?;
        let file = self.inputs.depend(DependencyKind::Sidecar, &[path])?;
        let bytes = self.inputs.read(&file).map_err(ErrorKind::Read);
        let rules = bytes.and_then(|bytes| {
            settings::sidecar(&bytes, file.path.file_name(), self.project.conventions)
        });
        self.or_report(rules.map_err(|cause| format!("{}: {cause}", file.path)))
    }

    /// `None` also if there is no such sidecar.
    fn asset_info(&self) -> Option<AssetInfo> {
        let path = self.or_report(AssetPath::new(&format!("{}.assetinfo", self.source)))?;
        let file = self.inputs.depend(DependencyKind::Sidecar, &[path])?;
        let bytes = self.inputs.read(&file).map_err(ErrorKind::Read);
        let bytes = self.or_report(bytes.map_err(|cause| format!("{}: {cause}", file.path)))?;
        let scripts = self.builders.iter().flat_map(|builder| builder.scripts());
        Some(AssetInfo {
            path: file.path,
            json: spinney_text::decode(&bytes).into_owned(),
            loaded_scripts: scripts.map(|script| script.path().to_owned()).collect(),
        })
    }

    /// A manifest that fits the scene, though errors may have been reported on the way, the
    /// conventions that it follows, and what is left for making its products.
    fn manifest(
        &self,
        context: &Context<'_>,
        sidecar: Option<Options>,
        findings: &mut Findings,
    ) -> Option<(Manifest, Conventions, SourceBudget)> {
        let mut options = Options::default();
        let (conventions, sidecar) =
            sidecar.map_or((self.project.conventions, Vec::new()), |it| (it.conventions, it.rules));
        options.conventions = conventions;
        options.rules = [self.project.rules_for(self.source), sidecar.clone()].concat();
        let asset_info = self.asset_info();
        let defaults = DefaultRules { options, asset_info, matched: Mutex::default() };
        let budget = SourceBudget::new(&self.project.limits, self.inputs.bytes_read());
        self.or_fail(defaults.claim(context.scene, &budget))?;
        let mut manifest = Manifest::default();
        self.fire(&defaults, |builder| builder.update_manifest(context, &mut manifest))?;

        findings.matched_rules.extend(defaults.matched.into_inner());
        let matched: HashSet<&str> = findings.matched_rules.iter().map(String::as_str).collect();
        let idle = sidecar.iter().filter(|rule| !matched.contains(rule.label()));
        self.diagnostics.lock().extend(idle.map(idle_rule_warning));
        if manifest.mesh_groups.is_empty() && !manifest.colliders.is_empty() {
            context.report(Diagnostic::warning(
                "nothing is drawn, as every mesh is a collider; to draw them too, set `o3de.default.physics.visible`",
            ));
        }
        let faults = manifest.check(context.scene);
        let fits = faults.is_empty();
        self.diagnostics.lock().extend(faults);
        fits.then_some((manifest, conventions, budget))
    }

    /// Gives what is drawn its textures, vertices and engine materials.
    fn dress(
        &self,
        context: &Context<'_>,
        stage: &mut Stage<'_>,
        textures: &Textures<'_>,
        findings: &mut Findings,
    ) -> Option<()> {
        let drawn = materials::of_nodes(&stage.scene, &stage.drawn());
        // Only a build has coarser levels.
        let input_bytes = self.inputs.bytes_read();
        let paints = textures
            .sink
            .map(|_| impostors::paints(stage, &Budget::new(&self.project.limits, input_bytes)));
        let mut warnings = textures.prepare(&mut stage.scene, &drawn);
        self.or_fail(stage.treat_vertices(self.project.meshes.max_influences.map(|it| it.0)))?;
        if let Some(paints) = paints {
            let baked = self.or_fail(impostors::bake(stage, &paints))?;
            warnings.extend(textures.prepare(&mut stage.scene, &baked));
        }
        self.diagnostics.lock().extend(warnings.into_iter().map(Diagnostic::from));
        self.diagnostics.lock().append(&mut stage.warnings);
        self.or_fail(materials::assign(context, self.project, self.resolver, stage, findings))
    }

    fn export(&self, context: &Context<'_>, stage: &Stage<'_>) -> Option<Vec<Product>> {
        let defaults = self.or_fail(DefaultProducts::new(context, stage, self.project.meshes))?;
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
            let mut entity = Entity::new(&scene[node].name);
            entity.parent = scene.parent(node).map(|parent| indices[&parent]);
            // Adding zero turns -0 into 0.
            entity.translation = transform.translation.to_array().map(|it| it as f32 + 0.0);
            entity.rotation = transform.rotation.to_array().map(|it| it as f32 + 0.0);
            entity.scale = transform.scale.to_array().map(|it| it as f32 + 0.0);
            entity.hidden = !scene[node].visible;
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

/// Only a user's builder looks at the imported vertices again, and they are most of the memory.
fn drop_geometry(scene: &mut Scene) {
    for id in scene.meshes().map(|(id, _)| id).collect::<Vec<_>>() {
        scene.replace_mesh(id, scene[id].with_primitives(Vec::new()));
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
