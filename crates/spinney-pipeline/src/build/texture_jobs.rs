//! Makes each shared texture once, however many models link it.
//!
//! A texture is made by the first model that asks for it, while that model has its pictures in
//! memory. So a build holds the pictures of one model for each thread, and no more.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use parking_lot::Mutex;
use spinney_deps::{Fingerprint, Input, Product, Status, Store};

use crate::build::cache::SharedCache;
use crate::build::job::JobKind;
use crate::build::progress::Progress;
use crate::compile::findings::TextureReport;
use crate::compile::textures::{MakeTexture, TextureSink};

pub(crate) struct TextureJobs<'a> {
    /// `None` on a farm's worker, which fills only the cache.
    store: Option<&'a Store>,
    cache: &'a SharedCache,
    force: bool,
    progress: &'a (dyn Fn(Progress<'_>) + Sync),
    /// A model that finds a texture's lock taken waits for that texture.
    states: Mutex<HashMap<String, Arc<Mutex<State>>>>,
}

#[derive(Default)]
enum State {
    #[default]
    Unknown,
    Present,
    /// Its pictures are at fault.
    Unmakable(spinney_texture::Error),
    /// The output folder is.
    Unwritable(String),
}

impl<'a> TextureJobs<'a> {
    pub(crate) fn new(
        store: Option<&'a Store>,
        cache: &'a SharedCache,
        force: bool,
        progress: &'a (dyn Fn(Progress<'_>) + Sync),
    ) -> Self {
        Self { store, cache, force, progress, states: Mutex::default() }
    }

    /// The first of these textures that is neither fresh nor cached. Only its model can make it.
    pub(crate) fn first_missing<'t>(&self, textures: &'t [TextureReport]) -> Option<&'t str> {
        textures.iter().map(|texture| texture.path.as_str()).find(|path| !self.has(path))
    }

    /// Whether a texture is in the output folder, or could be taken from the cache. A forced build asks
    /// only for what a farm has just put there.
    pub(crate) fn has(&self, path: &str) -> bool {
        let state = self.state(path);
        let mut state = state.lock();
        self.reuse(path, &mut state);
        matches!(*state, State::Present)
    }

    /// Why one of these textures could not be written.
    pub(crate) fn fault(&self, textures: &[TextureReport]) -> Option<String> {
        textures.iter().find_map(|texture| match &*self.state(&texture.path).lock() {
            State::Unwritable(cause) => Some(cause.clone()),
            _ => None,
        })
    }

    /// Deletes the textures on record but these.
    pub(crate) fn remove_all_but(&self, used: &HashSet<String>) -> Result<(), spinney_deps::Error> {
        let Some(store) = self.store else { return Ok(()) };
        let mut unused =
            JobKind::Texture.jobs(store).into_iter().filter(|path| !used.contains(path));
        unused.try_for_each(|path| store.remove(&JobKind::Texture.job(&path)))
    }

    fn state(&self, path: &str) -> Arc<Mutex<State>> {
        Arc::clone(self.states.lock().entry(path.to_owned()).or_default())
    }

    fn reuse(&self, path: &str, state: &mut State) {
        if !matches!(state, State::Unknown) {
            return;
        }
        let (job, code) = (JobKind::Texture.job(path), code());
        let status = self
            .store
            .filter(|_| !self.force)
            .map(|store| store.status::<()>(&job, &|_| code.fingerprint));
        if matches!(status, Some(Status::Fresh(_))) {
            *state = State::Present;
        } else if let Some(products) = self.cache.get_texture(path, &code) {
            *state = self.commit(path, &products);
        }
    }

    fn commit(&self, path: &str, products: &[Product]) -> State {
        let job = JobKind::Texture.job(path);
        match self.store.map_or(Ok(()), |store| store.commit(&job, vec![code()], products, &())) {
            Ok(()) => State::Present,
            Err(cause) => State::Unwritable(cause.to_string()),
        }
    }
}

impl TextureSink for TextureJobs<'_> {
    fn provide(
        &self,
        path: &str,
        origin: &str,
        make: &MakeTexture<'_>,
    ) -> Result<(), spinney_texture::Error> {
        let state = self.state(path);
        let mut state = state.lock();
        if !self.force {
            self.reuse(path, &mut state);
        }
        if matches!(*state, State::Unknown) {
            (self.progress)(Progress::Texture(origin));
            *state = match make() {
                Ok(bytes) => {
                    let products = [Product::new(path, bytes)];
                    self.cache.put_texture(path, code(), &products);
                    self.commit(path, &products)
                }
                Err(cause) => State::Unmakable(cause),
            };
        }
        match &*state {
            State::Unmakable(cause) => Err(cause.clone()),
            _ => Ok(()),
        }
    }
}

/// A texture's one input, since its path stands for its recipe.
pub(super) fn code() -> Input {
    let fingerprint = Fingerprint::of(JobKind::Texture.code_fingerprint().as_bytes());
    Input::new("setting", "the version of spinney", Some(fingerprint))
}
