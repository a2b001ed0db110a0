use std::collections::{BTreeSet, HashMap};

use spinney_text::fold;
use spinney_vfs::{AssetPath, Recorder, RootKind, mod_relative};

use crate::compiled::{compiled_name, source_name};
use crate::query::{strip_duplicate_number, strip_ending, strip_namespace};
use crate::{Answer, Attempt, Options, Query, Resolution, Step, Warning};

/// Runs the four steps until one succeeds.
///
/// If none does, the name is tried without Blender's `.001` and without Maya's namespace, and then,
/// if the options ask for it, each candidate's file name in any folder.
pub fn resolve(query: &Query, options: &Options, files: &Recorder<'_>) -> Resolution {
    Resolver::new(options).resolve(query, files)
}

/// Does as [`resolve`] for many queries, and reads the remaps once.
#[derive(Debug)]
pub struct Resolver<'a> {
    options: &'a Options,
    remaps: HashMap<String, &'a str>,
}

impl<'a> Resolver<'a> {
    /// A resolver for these options.
    pub fn new(options: &'a Options) -> Self {
        let remaps = options.remaps.iter().map(|(from, to)| (options.remap_key(from), to.as_str()));
        Self { options, remaps: remaps.collect() }
    }

    /// See [`resolve`].
    pub fn resolve(&self, query: &Query, files: &Recorder<'_>) -> Resolution {
        let (tried, resolution) = Default::default();
        let mut search =
            Search { options: self.options, files, remaps: Some(&self.remaps), tried, resolution };
        search.resolution.answer = search.run(query);
        search.resolution
    }
}

struct Search<'a> {
    options: &'a Options,
    files: &'a Recorder<'a>,
    remaps: Option<&'a HashMap<String, &'a str>>,
    /// The candidates that were looked for.
    tried: BTreeSet<(Step, AssetPath)>,
    resolution: Resolution,
}

impl Search<'_> {
    fn run(&mut self, query: &Query) -> Option<Answer> {
        if let Some(path) = query.path.as_deref().map(str::trim).filter(|path| !path.is_empty()) {
            return Some(self.explicit(Step::Path, path));
        }
        self.named(Step::Name, &query.name)
            .or_else(|| self.textured(&query.textures))
            .or_else(|| self.as_duplicate(&query.name))
            .or_else(|| {
                let name = strip_namespace(&query.name)?;
                self.named(Step::Name, name).or_else(|| self.as_duplicate(name))
            })
            .or_else(|| self.options.match_file_name.then(|| self.by_file_name())?)
    }

    fn as_duplicate(&mut self, name: &str) -> Option<Answer> {
        let original = strip_duplicate_number(name)?;
        let answer = self.named(Step::Name, original)?;
        self.resolution.warnings.push(Warning::DuplicateNumberIgnored(original.into()));
        Some(answer)
    }

    /// The artist's word stands even without a file: the material may be in a game that is not
    /// installed here.
    fn explicit(&mut self, step: Step, written: &str) -> Answer {
        // It may have another extension than ours, such as that of a compiled product.
        let as_written = AssetPath::new(written).ok().filter(|path| path.extension().is_some());
        as_written
            .and_then(|path| self.attempt(step, path))
            .or_else(|| self.named(step, written))
            .unwrap_or_else(|| {
                let path = written.replace('\\', "/");
                self.resolution.warnings.push(Warning::MissingFile(path.clone()));
                Answer { path, step }
            })
    }

    fn textured(&mut self, textures: &[String]) -> Option<Answer> {
        let paths: Vec<AssetPath> = textures.iter().flat_map(|it| mod_relative(it, None)).collect();
        let stems = || paths.iter().map(AssetPath::without_extension);
        let suffixes = &self.options.texture_suffixes;
        stems().find_map(|stem| self.named(Step::Texture, stem)).or_else(|| {
            stems()
                .flat_map(|stem| suffixes.iter().filter_map(|suffix| strip_ending(stem, suffix)))
                .find_map(|stem| self.named(Step::TextureStem, stem))
        })
    }

    fn named(&mut self, step: Step, name: &str) -> Option<Answer> {
        if name.is_empty() {
            return None;
        }
        let candidates = mod_relative(&self.options.file_name(name), None);
        candidates.into_iter().find_map(|path| self.attempt(step, path))
    }

    /// Stops at the first file name that any material has, even if two have it.
    fn by_file_name(&mut self) -> Option<Answer> {
        let tried = self.resolution.trail.iter().map(|attempt| attempt.path.file_name());
        let mut paths = tried.map(|name| self.files_named(name)).find(|paths| !paths.is_empty())?;
        if paths.len() > 1 {
            self.resolution.warnings.push(Warning::Ambiguous(paths));
            return None;
        }
        self.attempt(Step::FileName, AssetPath::new(&paths.pop()?).ok()?)
    }

    /// A material and its compiled form count as one.
    fn files_named(&self, file_name: &str) -> Vec<String> {
        let plain = self.files.files_named(file_name).iter().map(|(_, path)| path.to_string());
        let compiled = self.files.files_named(&compiled_name(file_name)).iter();
        let compiled = compiled.filter(|(kind, _)| *kind == RootKind::Game);
        let mut paths: Vec<String> =
            plain.chain(compiled.map(|(_, path)| source_name(path.as_str()))).collect();
        paths.sort_by_cached_key(|path| fold(path));
        paths.dedup_by_key(|path| fold(path));
        paths
    }

    fn attempt(&mut self, step: Step, path: AssetPath) -> Option<Answer> {
        let mut attempt = Attempt {
            step,
            path,
            found_in: None,
            root: None,
            looked_in: Vec::new(),
            remapped_to: None,
        };
        if self.tried.contains(&(step, attempt.path.clone())) {
            return None;
        }
        if let Some(&target) = self.remaps.and_then(|it| it.get(&fold(attempt.path.as_str()))) {
            attempt.remapped_to = Some(target.to_owned());
            self.resolution.trail.push(attempt);
            // Remaps do not chain, so two of them can swap materials.
            self.remaps = None;
            let has_extension = AssetPath::new(target).is_ok_and(|it| it.extension().is_some());
            let target = if has_extension { target.into() } else { self.options.file_name(target) };
            return Some(self.explicit(step, &target));
        }
        self.tried.insert((step, attempt.path.clone()));
        let path = self.look_for(&mut attempt);
        self.resolution.trail.push(attempt);
        path.map(|path| Answer { path, step })
    }

    /// Notes where it looked, and gives the source path as it is spelled on disk.
    fn look_for(&self, attempt: &mut Attempt) -> Option<String> {
        let path = &attempt.path;
        let compiled = AssetPath::new(&compiled_name(path.as_str())).ok()?;
        for (kind, asked) in
            [(RootKind::Content, path), (RootKind::Game, &compiled), (RootKind::Game, path)]
        {
            let file = self.files.find(kind, asked);
            let searched = file.as_ref().map_or(usize::MAX, |file| file.root + 1);
            for (number, root) in self.files.roots().iter().enumerate().take(searched) {
                if root.kind() == kind && !attempt.looked_in.contains(&number) {
                    attempt.looked_in.push(number);
                }
            }
            if let Some(file) = file {
                (attempt.found_in, attempt.root) = (Some(kind), Some(file.root));
                let spelling = file.path.as_str();
                return Some(if asked == path { spelling.into() } else { source_name(spelling) });
            }
        }
        None
    }
}
