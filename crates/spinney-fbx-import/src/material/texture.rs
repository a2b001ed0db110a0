//! Textures, and the images behind them.

use std::cell::Cell;

use glam::{DMat2, DVec2, DVec3};
use rustc_hash::{FxHashMap, FxHashSet};
use spinney_fbx::{Graph, Object, Properties, Record, Text};
use spinney_scene::{Image, ImageId, TextureMap, UvTransform, Warning, WarningKind, Wrap};

use super::links::{TextureLink, is_texture};
use crate::cost::{Meter, STEP_BYTES};
use crate::{Error, Imported};

/// The maps of one material, by the property that each is linked to.
pub(super) struct Maps(Vec<Linked>);

struct Linked {
    property: String,
    map: TextureMap,
    taken: Cell<bool>,
}

impl Maps {
    pub(super) fn new<'a>(
        links: &[TextureLink<'a>],
        uv_set_names: &[Text<'_>],
        images: &mut Images<'a>,
        meter: &Meter,
        output: &mut Imported,
    ) -> Result<Self, Error> {
        let name_bytes: usize = uv_set_names.iter().map(|name| 1 + name.raw().len()).sum();
        meter.claim(name_bytes, STEP_BYTES)?;
        let mut maps = Vec::new();
        for (property, linked) in links {
            for texture in file_textures(*linked, meter)? {
                meter.claim(maps.len() + name_bytes + property.len(), 4 * STEP_BYTES)?;
                let properties = texture.properties();
                let mut map = TextureMap::new(images.of_texture(texture, meter, output)?);
                let uv_set = properties.text("UVSet").filter(|name| !name.is_empty());
                map.uv_set =
                    uv_set_names.iter().position(|&name| Some(name) == uv_set).unwrap_or(0);
                map.wrap = ["WrapModeU", "WrapModeV"].map(|mode| {
                    if properties.integer(mode) == Some(1) { Wrap::Clamp } else { Wrap::Repeat }
                });
                map.transform = uv_transform(&properties);
                let is_repeat = |other: &Linked| other.property == *property && other.map == map;
                if !maps.iter().any(is_repeat) {
                    maps.push(Linked { property: property.clone(), map, taken: Cell::new(false) });
                }
            }
        }
        Ok(Self(maps))
    }

    /// The map on a property, which then counts as used. Of several layers, the bottom one.
    pub(super) fn take(&self, property: &str) -> Option<TextureMap> {
        let linked = self.0.iter().find(|linked| linked.property.eq_ignore_ascii_case(property))?;
        linked.taken.set(true);
        Some(linked.map)
    }

    /// Names for the maps and layers that nothing took.
    pub(super) fn left_out(&self) -> Vec<String> {
        let taken: Vec<_> = self.0.iter().filter(|linked| linked.taken.get()).collect();
        let mut names = Vec::new();
        for linked in self.0.iter().filter(|linked| !linked.taken.get()) {
            let name =
                linked.property.rsplit('|').next().unwrap_or_default().escape_debug().to_string();
            // Exporters link a map to their own shader's input and again to Phong's.
            let is_native = |linked: &Linked| linked.property.contains('|');
            let is_echo = taken.iter().any(|other| {
                other.map.image == linked.map.image && is_native(other) != is_native(linked)
            });
            // Stingray's preview lighting and 3ds Max's second list of all maps.
            let is_bookkeeping =
                ["TEX_global_", "TEX_brdf_lut", "mapM"].iter().any(|start| name.starts_with(start));
            let is_layer = taken.iter().any(|other| other.property == linked.property);
            let name = if is_layer {
                format!("the upper layers of {name}")
            } else {
                format!("the map on {name}")
            };
            if !is_echo && !is_bookkeeping && !names.contains(&name) {
                names.push(name);
            }
        }
        names
    }

    /// Every image once, that of `color` first.
    pub(super) fn images(&self, color: Option<TextureMap>) -> Vec<ImageId> {
        let mut seen = FxHashSet::default();
        let maps = color.into_iter().chain(self.0.iter().map(|linked| linked.map));
        maps.map(|map| map.image).filter(|&image| seen.insert(image)).collect()
    }
}

/// The textures with a file at or below this one, bottom layer first. Layered textures and 3ds
/// Max's shader nodes have none of their own, and their links may loop.
fn file_textures<'a>(top: Object<'a>, meter: &Meter) -> Result<Vec<Object<'a>>, Error> {
    let (mut found, mut pending, mut seen) = (Vec::new(), vec![top], FxHashSet::default());
    while let Some(texture) = pending.pop() {
        if !seen.insert(texture.index()) {
            continue;
        }
        for object in texture.sources("Video").chain([texture]) {
            meter.claim_object(object)?;
        }
        let has_file = !paths(texture).is_empty()
            || texture.sources("Video").any(|video| content(video).is_some());
        if has_file {
            found.push(texture);
        } else {
            let mut inputs: Vec<_> =
                texture.incoming().filter(|link| is_texture(link.source)).collect();
            // A bump node takes heights on one input and normals on another.
            inputs.sort_by_cached_key(|link| {
                let name = link.destination_property.map(|it| it.to_string().to_lowercase());
                !name
                    .unwrap_or_default()
                    .rsplit('|')
                    .next()
                    .is_some_and(|it| it.starts_with("normal"))
            });
            pending.extend(inputs.iter().rev().map(|link| link.source));
        }
    }
    Ok(found)
}

/// M = T · Rp · R · Rp⁻¹ · Sp · S · Sp⁻¹, between two flips of V.
fn uv_transform(properties: &Properties<'_>) -> UvTransform {
    let vector = |name: &str, default: DVec3| properties.vector(name).map_or(default, DVec3::from);
    let flat = |name: &str| vector(name, DVec3::ZERO).truncate();
    let scale = vector("Scaling", DVec3::ONE).truncate();
    let angle = vector("Rotation", DVec3::ZERO).z.to_radians();
    let (turn_pivot, scale_pivot) = (flat("TextureRotationPivot"), flat("TextureScalingPivot"));
    let scaled = scale_pivot + scale * (DVec2::Y - scale_pivot);
    let top_left =
        flat("Translation") + turn_pivot + DMat2::from_angle(angle) * (scaled - turn_pivot);
    UvTransform {
        offset: DVec2::new(top_left.x, 1.0 - top_left.y).as_vec2(),
        rotation_radians: angle as f32,
        scale: scale.as_vec2(),
    }
}

/// The images of a file, each imported once however many textures show it.
pub(super) struct Images<'a> {
    imported: FxHashMap<(Vec<String>, Option<usize>), ImageId>,
    /// Of several videos for one file, often only one has the bytes.
    embedded_by_path: FxHashMap<String, Object<'a>>,
}

impl<'a> Images<'a> {
    pub(super) fn new(graph: &'a Graph<'a>) -> Self {
        let mut embedded_by_path = FxHashMap::default();
        for video in
            graph.objects().filter(|&object| object.is("Video") && content(object).is_some())
        {
            for path in own_paths(video.record()) {
                embedded_by_path.entry(path).or_insert(video);
            }
        }
        Self { imported: FxHashMap::default(), embedded_by_path }
    }

    fn of_texture(
        &mut self,
        texture: Object<'a>,
        meter: &Meter,
        output: &mut Imported,
    ) -> Result<ImageId, Error> {
        let paths = paths(texture);
        let embedded = (texture.sources("Video").find(|&video| content(video).is_some()))
            .or_else(|| paths.iter().find_map(|path| self.embedded_by_path.get(path).copied()));
        let key = (paths.clone(), embedded.map(Object::index));
        if let Some(&id) = self.imported.get(&key) {
            return Ok(id);
        }
        let file_name = paths.first().and_then(|path| path.rsplit(['/', '\\']).next());
        let mut image = Image::default();
        image.name = file_name.map_or_else(|| texture.name().to_string(), str::to_owned);
        image.paths = paths;
        if let Some(video) = embedded
            && let Some(content) = content(video)
        {
            meter.claim_object(video)?;
            meter.claim(content.raw_values().len(), 2)?;
            match content.bytes() {
                Ok(bytes) => image.data = (!bytes.is_empty()).then(|| bytes.into()),
                Err(error) => {
                    meter.claim_forgiven_error()?;
                    let message = format!("{error}; that copy of {:?} was left out", image.name);
                    output.warnings.push(Warning::new(WarningKind::Repaired, message));
                }
            }
        }
        let id = output.scene.add_image(image);
        self.imported.insert(key, id);
        Ok(id)
    }
}

fn content(video: Object<'_>) -> Option<Record<'_>> {
    // An empty value still takes a few bytes, and no image is that small.
    video.record().child("Content").filter(|content| content.raw_values().len() > 8)
}

fn paths(texture: Object<'_>) -> Vec<String> {
    let holders = [texture].into_iter().chain(texture.sources("Video"));
    holders
        .map(|holder| own_paths(holder.record()))
        .find(|paths| !paths.is_empty())
        .unwrap_or_default()
}

/// The relative path, then the absolute one. Writers differ on the letter case of both names.
fn own_paths(holder: Record<'_>) -> Vec<String> {
    let path = |name: &[u8]| {
        let mut records =
            holder.children().filter(|record| record.name().eq_ignore_ascii_case(name));
        records
            .find_map(|record| record.text().filter(|path| !path.is_empty()))
            .map(|path| path.to_string())
    };
    let mut paths: Vec<_> =
        [&b"RelativeFilename"[..], b"FileName"].into_iter().filter_map(path).collect();
    paths.dedup();
    paths
}
