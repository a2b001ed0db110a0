//! Layer elements: arrays of values, each with its own way to find a corner's.

use rustc_hash::FxHashSet;
use spinney_fbx::{Record, Text};
use spinney_scene::{Warning, WarningKind};

use super::polygons::Polygons;
use super::{array, tuples};
use crate::Error;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Mapping {
    Corner,
    Point,
    Polygon,
    Edge,
    Whole,
}

impl Mapping {
    pub(super) fn read(element: Record<'_>) -> Option<Self> {
        Self::named(element.child("MappingInformationType")?)
    }

    fn named(record: Record<'_>) -> Option<Self> {
        match record.text()?.raw() {
            b"ByPolygonVertex" => Some(Self::Corner),
            b"ByVertice" | b"ByVertex" | b"ByControlPoint" => Some(Self::Point),
            b"ByPolygon" => Some(Self::Polygon),
            b"ByEdge" => Some(Self::Edge),
            b"AllSame" => Some(Self::Whole),
            _ => None,
        }
    }
}

/// The elements of one kind that have values, in the order of their numbers.
pub(super) fn elements<'a>(geometry: Record<'a>, kind: &str, values: &str) -> Vec<Record<'a>> {
    let has_values = |element: &Record<'_>| element.child(values).is_some();
    let mut elements: Vec<_> = geometry.children_named(kind).filter(has_values).collect();
    elements.sort_by_key(|element| element.integer());
    elements
}

/// Before version 7000, a set that only one map uses is named for it: `LayerElementEmissiveUV`.
pub(super) fn uv_elements(geometry: Record<'_>) -> Vec<Record<'_>> {
    let mut sets = elements(geometry, "LayerElementUV", "UV");
    let is_other = |it: &Record<'_>| !it.is("LayerElementUV") && it.child("UV").is_some();
    let mut others = geometry.children().filter(is_other).peekable();
    if others.peek().is_some() {
        let mut names: FxHashSet<_> = sets.iter().map(|&set| set_name(set).to_bytes()).collect();
        sets.extend(others.filter(|&element| names.insert(set_name(element).to_bytes())));
    }
    sets
}

fn set_name(element: Record<'_>) -> Text<'_> {
    element.child("Name").and_then(Record::text).unwrap_or_default()
}

pub(crate) fn uv_set_names(geometry: Record<'_>) -> Vec<Text<'_>> {
    uv_elements(geometry).into_iter().map(set_name).collect()
}

/// An element as the file has it, before it meets the polygons.
pub(super) struct Layer<T> {
    name: &'static str,
    mapping: Option<Mapping>,
    /// Which guess wins when no mapping is stated and there are as many points as corners.
    prefers_points: bool,
    values: Vec<T>,
    /// Whether there are indices decides, since writers get `ReferenceInformationType` wrong.
    indices: Vec<i32>,
}

impl<T: Copy> Layer<T> {
    pub(super) fn decode<const WIDTH: usize>(
        element: Record<'_>,
        [name, index_name]: [&'static str; 2],
        convert: impl Fn([f64; WIDTH]) -> T,
    ) -> Result<Self, Error> {
        let values = tuples(element, name, convert)?;
        Ok(Self {
            name,
            mapping: Mapping::read(element),
            prefers_points: element.document().version() <= 5000,
            values,
            indices: array(element, index_name)?,
        })
    }

    /// A value for each corner, with `absent` for those that have none. An element with no values
    /// gives nothing.
    pub(super) fn resolve(
        mut self,
        polygons: &Polygons,
        absent: T,
        warnings: &mut Vec<Warning>,
    ) -> Option<PerCorner<T>> {
        let (name, corner_count) = (self.name, polygons.corner_points.len());
        if self.values.is_empty() || corner_count == 0 {
            return None;
        }
        let mut warn =
            |message: String| warnings.push(Warning::new(WarningKind::Repaired, message));
        let slot_count =
            if self.indices.is_empty() { self.values.len() } else { self.indices.len() };
        let mapping = match self.mapping {
            None if self.prefers_points && slot_count == polygons.points.len() => Mapping::Point,
            // Old files say `ByPolygon` of what is by corner, and some say nothing.
            Some(Mapping::Polygon) | None if slot_count == corner_count => Mapping::Corner,
            None if slot_count == polygons.points.len() => Mapping::Point,
            Some(Mapping::Edge) | None => {
                warn(format!("{name} has no usable mapping, and was left out"));
                return None;
            }
            Some(mapping) => mapping,
        };
        if mapping == Mapping::Corner && self.indices.is_empty() && slot_count >= corner_count {
            return Some(PerCorner { values: self.values, entries: None });
        }
        if mapping == Mapping::Corner && marks_polygon_ends(&self.indices, polygons) {
            warn(format!("the indices of {name} are negated at the end of each polygon"));
            self.indices.iter_mut().for_each(|index| *index ^= *index >> 31);
        }

        let absent_entry = self.values.len() as u32;
        let is_sound = |indices: &[i32]| {
            indices.iter().map(|index| index.cast_unsigned()).max() < Some(absent_entry)
        };
        if mapping == Mapping::Corner
            && self.indices.len() == corner_count
            && is_sound(&self.indices)
        {
            let entries = self.indices.into_iter().map(i32::cast_unsigned).collect();
            return Some(PerCorner { values: self.values, entries: Some(entries) });
        }
        let mut out_of_range = 0;
        let mut entry = |slot: usize| {
            let index = if self.indices.is_empty() {
                Some(slot as i32)
            } else {
                self.indices.get(slot).copied()
            };
            let found = index.map(i32::cast_unsigned).filter(|&entry| entry < absent_entry);
            // -1 is how a file says that a face has no value, such as one never unwrapped.
            out_of_range += usize::from(found.is_none() && index != Some(-1));
            found.unwrap_or(absent_entry)
        };
        let entries: Vec<u32> = match mapping {
            Mapping::Point => {
                polygons.corner_points.iter().map(|&point| entry(point as usize)).collect()
            }
            Mapping::Polygon => (polygons.iter().enumerate())
                .flat_map(|(polygon, corners)| corners.map(move |_| polygon.min(slot_count - 1)))
                .map(entry)
                .collect(),
            Mapping::Whole => vec![entry(0); corner_count],
            Mapping::Corner | Mapping::Edge => (0..corner_count).map(entry).collect(),
        };
        if out_of_range > 0 {
            warn(format!(
                "{out_of_range} corners have no value in {name}, or an index out of range"
            ));
        }
        self.values.push(absent);
        Some(PerCorner { values: self.values, entries: Some(entries) })
    }
}

/// Some exporters copy `PolygonVertexIndex`, end marks and all, as an element's indices.
fn marks_polygon_ends(indices: &[i32], polygons: &Polygons) -> bool {
    indices.len() == polygons.corner_points.len()
        && polygons.iter().all(|corners| {
            matches!(&indices[corners], [rest @ .., last] if *last < 0 && rest.iter().all(|&index| index >= 0))
        })
}

/// A value for each corner.
pub(super) struct PerCorner<T> {
    values: Vec<T>,
    /// Without these, the values are in the order of the corners.
    entries: Option<Vec<u32>>,
}

impl<T: Copy> PerCorner<T> {
    pub(super) fn direct(values: Vec<T>) -> Self {
        Self { values, entries: None }
    }

    #[inline]
    pub(super) fn get(&self, corner: u32) -> T {
        let entry = self.entries.as_ref().map_or(corner, |entries| entries[corner as usize]);
        self.values[entry as usize]
    }

    /// Whether a corner has this value.
    pub(super) fn has(&self, value: T, polygons: &Polygons) -> bool
    where
        T: PartialEq,
    {
        match &self.entries {
            Some(entries) => entries.iter().any(|&entry| self.values[entry as usize] == value),
            None => self.values[..polygons.corner_points.len()].contains(&value),
        }
    }

    pub(super) fn gather(&self, corners: &[u32]) -> Vec<T> {
        corners.iter().map(|&corner| self.get(corner)).collect()
    }
}

/// The material slot of each polygon, or nothing if all are in slot 0.
pub(super) fn material_slots(
    geometry: Record<'_>,
    polygons: &Polygons,
    slot_count: usize,
    warnings: &mut Vec<Warning>,
) -> Result<Vec<u32>, Error> {
    let elements = elements(geometry, "LayerElementMaterial", "Materials");
    // Before version 6000 the slots lie in the mesh itself.
    let element = elements.first().copied().or(geometry.child("Materials").map(|_| geometry));
    let Some(element) = element.filter(|_| slot_count > 0) else { return Ok(Vec::new()) };
    let mut slots: Vec<i32> = array(element, "Materials")?;
    match Mapping::read(element).or_else(|| Mapping::named(element.child("MaterialAssignation")?)) {
        Some(Mapping::Whole) => slots.truncate(1),
        Some(Mapping::Corner) if slots.len() == polygons.corner_points.len() => {
            slots = polygons.iter().map(|corners| slots[corners.start]).collect();
        }
        _ => {}
    }
    slots.resize(polygons.len(), slots.last().copied().unwrap_or(0));
    let is_known = |slot: i32| usize::try_from(slot).is_ok_and(|slot| slot < slot_count);
    let unknown = slots.iter().filter(|&&slot| !is_known(slot) && slot != -1).count();
    if unknown > 0 {
        let message =
            format!("{unknown} faces name a material that is not there, and got the first");
        warnings.push(Warning::new(WarningKind::Repaired, message));
    }
    Ok(slots.into_iter().map(|slot| if is_known(slot) { slot as u32 } else { 0 }).collect())
}
