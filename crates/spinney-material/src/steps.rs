use spinney_vfs::{AssetPath, Recorder, RootKind, mod_relative};

use crate::query::{strip_duplicate_number, strip_ending};
use crate::{Answer, Attempt, COMPILED_SUFFIX, Options, Query, Resolution, Step, Warning};

/// Runs the four steps until one succeeds.
///
/// If none does, the name is tried once more without Blender's `.001`.
pub fn resolve(query: &Query, options: &Options, files: &Recorder<'_>) -> Resolution {
    let mut search = Search { options, files, resolution: Resolution::default() };
    search.resolution.answer = search.run(query);
    search.resolution
}

struct Search<'a> {
    options: &'a Options,
    files: &'a Recorder<'a>,
    resolution: Resolution,
}

impl Search<'_> {
    fn run(&mut self, query: &Query) -> Option<Answer> {
        if let Some(path) = query.path.as_deref().map(str::trim).filter(|path| !path.is_empty()) {
            return Some(self.explicit(path));
        }
        self.named(Step::Name, &query.name).or_else(|| self.textured(&query.textures)).or_else(
            || {
                let original = strip_duplicate_number(&query.name)?;
                let answer = self.named(Step::Name, original)?;
                self.resolution.warnings.push(Warning::DuplicateNumberIgnored(original.into()));
                Some(answer)
            },
        )
    }

    /// The artist's word stands even without a file: the material may be in a game that is not
    /// installed here.
    fn explicit(&mut self, written: &str) -> Answer {
        // It may have another extension than ours, such as that of a compiled product.
        let as_written = AssetPath::new(written).ok().filter(|path| path.extension().is_some());
        as_written
            .and_then(|path| self.attempt(Step::Path, path))
            .or_else(|| self.named(Step::Path, written))
            .unwrap_or_else(|| {
                let path = written.replace('\\', "/");
                self.resolution.warnings.push(Warning::MissingFile(path.clone()));
                Answer { path, step: Step::Path }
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

    fn attempt(&mut self, step: Step, path: AssetPath) -> Option<Answer> {
        if self.resolution.trail.iter().any(|tried| tried.step == step && tried.path == path) {
            return None;
        }
        let compiled = AssetPath::new(&format!("{path}{COMPILED_SUFFIX}")).ok()?;
        let places =
            [(RootKind::Content, &path), (RootKind::Game, &compiled), (RootKind::Game, &path)];
        let found = places.into_iter().find_map(|(kind, asked)| {
            let file = self.files.find(kind, asked)?;
            let suffix = if *asked == compiled { COMPILED_SUFFIX } else { "" };
            Some((kind, strip_ending(file.path.as_str(), suffix)?.to_owned()))
        });
        let found_in = found.as_ref().map(|(kind, _)| *kind);
        self.resolution.trail.push(Attempt { step, path, found_in });
        found.map(|(_, path)| Answer { path, step })
    }
}
