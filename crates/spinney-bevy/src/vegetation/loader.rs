//! Loads a built world through Bevy's files.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bevy::asset::io::Reader;
use bevy::asset::{AssetLoader, AssetPath, LoadContext};
use bevy::prelude::*;
use spinney_draw::prefab_of;
use spinney_vegetation::glam::DVec3;
use spinney_world::{Host, HostError, Need, WorldFile};

use crate::Prefab;

/// A world file that a build wrote, with the prefabs of its plants and its ground.
#[derive(Asset, TypePath, Debug)]
pub struct VegetationWorld {
    /// What the file says.
    pub file: Arc<WorldFile>,
    /// By asset. One that is only a name has none.
    pub(crate) plants: BTreeMap<String, Handle<Prefab>>,
    /// One for each surface.
    pub(crate) grounds: Vec<Option<Handle<Prefab>>>,
}

#[derive(TypePath)]
pub(crate) struct WorldLoader;

/// Bevy reads asynchronously and a world does not, so its files are read beforehand.
struct Files(HashMap<PathBuf, Result<Vec<u8>, String>>);

impl AssetLoader for WorldLoader {
    type Asset = VegetationWorld;
    type Settings = ();
    type Error = HostError;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        (): &(),
        context: &mut LoadContext<'_>,
    ) -> Result<VegetationWorld, HostError> {
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).await?;
        let (own, source) =
            (context.path().path().to_owned(), context.path().source().clone_owned());
        let asset_path = |path: PathBuf| AssetPath::from_path_buf(path).with_source(source.clone());

        let mut files = Files(HashMap::new());
        for reference in
            spinney_world::references(&bytes, &own)?.into_iter().filter(|it| it.need == Need::Bytes)
        {
            let read = context.read_asset_bytes(asset_path(reference.path.clone())).await;
            files.0.insert(reference.path, read.map_err(|cause| cause.to_string()));
        }
        let file = spinney_world::from_bytes(&bytes, &own, &mut files)?;
        file.warnings.iter().for_each(|warning| warn!("{warning}"));

        let mut load =
            |model: &Path| Some(context.load(asset_path(prefab_of(model.to_str()?)?.into())));
        let grounds = file.surface_models.iter().map(|it| load(&it.as_ref()?.path)).collect();
        let mut plants = BTreeMap::new();
        for asset in file.world.areas.iter().flat_map(|area| &area.descriptors).map(|it| &it.asset)
        {
            match load(&file.asset_path(asset)) {
                Some(prefab) => _ = plants.insert(asset.clone(), prefab),
                None if spinney_draw::is_model(asset) => {
                    return Err(format!("{asset} is no built model; {ADVICE}").into());
                }
                None => {}
            }
        }
        Ok(VegetationWorld { file: Arc::new(file), plants, grounds })
    }
}

const ADVICE: &str =
    "list the world under `worlds` in spinney.toml, and load what the build makes of it";

impl Host for Files {
    fn bytes(&mut self, path: &Path) -> Result<Vec<u8>, HostError> {
        Ok(self.0.get(path).ok_or(ADVICE)?.clone()?)
    }

    fn triangles(&mut self, _: &Path) -> Result<Vec<[DVec3; 3]>, HostError> {
        Err(ADVICE.into())
    }
}
