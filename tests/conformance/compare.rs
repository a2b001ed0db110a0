//! Judges one file, aspect by aspect.

use std::collections::BTreeSet;

use glam::{DAffine3, DMat3, DVec3};
use spinney_scene::{Scene, Value};

use crate::measure::{self, Range};
use crate::oracle::Oracle;
use crate::pose;
use crate::view::{Corner, Surface, View, extent};

pub(crate) const ASPECTS: [&str; 8] =
    ["imports", "nodes", "triangles", "normals", "uvs", "materials", "properties", "animation"];

/// Of the scene's size.
const REST_TOLERANCE: f64 = 2e-4;
const MOTION_TOLERANCE: f64 = 2e-3;
/// Of an area, of a node's axes, and of normals and UVs.
const VALUE_TOLERANCE: f64 = 2e-3;
/// A key that steps on a frame may fall on either side of it once its time is an `f32`.
const NUDGE_SECONDS: f64 = 1e-4;

/// The first difference, if there is one.
type Verdict = Result<(), String>;

pub(crate) enum Outcome {
    Refused(String),
    /// In the order of `ASPECTS`, with `None` where the file has nothing to compare.
    Compared {
        verdicts: Vec<Option<Verdict>>,
        note: Option<&'static str>,
    },
}

pub(crate) fn file(bytes: &[u8]) -> Outcome {
    match (Oracle::load(bytes), spinney_fbx_import::import(bytes)) {
        (Err(cause), _) => Outcome::Refused(cause),
        (_, Err(error)) => {
            Outcome::Compared { verdicts: vec![Some(Err(error.to_string()))], note: None }
        }
        (Ok(oracle), Ok(imported)) => scene(&imported.scene, &oracle),
    }
}

pub(crate) fn scene(scene: &Scene, oracle: &Oracle) -> Outcome {
    let (ours, theirs) = (pose::at_rest(scene), oracle.at_rest());
    let slack = slack(&theirs, REST_TOLERANCE);
    let each =
        |judge: &dyn Fn(&Surface, &Surface) -> Option<Verdict>| surfaces(&ours, &theirs, judge);
    let verdicts = vec![
        Some(Ok(())),
        (!ours.nodes.is_empty() || !theirs.nodes.is_empty()).then(|| nodes(&ours, &theirs, slack)),
        each(&|ours, theirs| Some(triangles(ours, theirs, slack))),
        each(&|ours, theirs| {
            attribute(ours, theirs, slack, |corner| corner.normal).filter(|_| !theirs.is_deformed)
        }),
        each(&|ours, theirs| attribute(ours, theirs, slack, |corner| Some(corner.uv?.extend(0.0)))),
        each(&materials),
        properties(scene, oracle),
        animation(scene, oracle),
    ];
    let note = (theirs.surfaces.values().any(|surface| surface.has_dual_quaternions)).then_some(
        "glTF has no dual quaternions, so the vertices that they move were not compared",
    );
    Outcome::Compared { verdicts, note }
}

/// Far from the origin, `f32` cannot be as exact as a small scene would ask.
fn slack(view: &View, tolerance: f64) -> f64 {
    let (center, size) = view.extent();
    tolerance * size + 1e-6 * center.length() + 1e-7
}

fn first_fault(verdicts: impl Iterator<Item = Verdict>) -> Option<Verdict> {
    verdicts.reduce(Result::and)
}

fn require(is_right: bool, fault: impl FnOnce() -> String) -> Verdict {
    if is_right { Ok(()) } else { Err(fault()) }
}

fn surfaces(
    ours: &View,
    theirs: &View,
    judge: &dyn Fn(&Surface, &Surface) -> Option<Verdict>,
) -> Option<Verdict> {
    let names: BTreeSet<_> = ours.surfaces.keys().chain(theirs.surfaces.keys()).collect();
    let empty = Surface::default();
    first_fault(names.into_iter().filter_map(|name| {
        let [ours, theirs] = [ours, theirs].map(|view| view.surfaces.get(name).unwrap_or(&empty));
        Some(judge(ours, theirs)?.map_err(|fault| format!("mesh of {name:?}: {fault}")))
    }))
}

/// Spinney bakes units and axes into every node's own space, so its matrices may differ from
/// ufbx's by one exchange of axes and one scale, the same for the whole file.
fn nodes(ours: &View, theirs: &View, slack: f64) -> Verdict {
    origins(ours, theirs, slack)?;
    let alone = theirs.nodes.iter().filter(|(_, worlds)| worlds.len() == 1);
    let change = (alone
        .filter_map(|(name, worlds)| Some((worlds[0], *ours.nodes.get(name)?.first()?))))
    .map(|(theirs, ours)| theirs.matrix3.inverse() * ours.matrix3)
    .find(|change| change.determinant().is_normal());
    let Some(change) = change else { return Ok(()) };
    let scale = change.determinant().abs().cbrt();
    let change =
        DMat3::from_cols_array(&change.to_cols_array().map(|part| (part / scale).round())) * scale;
    theirs.nodes.iter().try_for_each(|(name, worlds)| {
        let is_met = |world: &DAffine3| {
            let expected = world.matrix3 * change;
            let largest = expected.to_cols_array().into_iter().map(f64::abs).fold(1e-9, f64::max);
            ours.nodes[name]
                .iter()
                .any(|ours| ours.matrix3.abs_diff_eq(expected, VALUE_TOLERANCE * largest))
        };
        require(worlds.iter().all(is_met), || {
            format!("node {name:?} is turned or scaled differently")
        })
    })
}

fn origins(ours: &View, theirs: &View, slack: f64) -> Verdict {
    theirs.nodes.iter().try_for_each(|(name, worlds)| {
        let found = ours.nodes.get(name).map_or(&[][..], Vec::as_slice);
        require(found.len() >= worlds.len(), || {
            format!("{} nodes are named {name:?}, and {} in ufbx", found.len(), worlds.len())
        })?;
        worlds.iter().try_for_each(|world| {
            let distances = found.iter().map(|ours| ours.translation.distance(world.translation));
            let miss = distances.fold(f64::INFINITY, f64::min);
            require(miss <= slack, || format!("node {name:?} is {miss:.2e} m off"))
        })
    })
}

fn agree(what: &str, ours: Range, theirs: Range, slack: f64) -> Verdict {
    require(ours.gap(theirs) <= slack, || format!("{what} is {ours}, and {theirs} in ufbx"))
}

fn triangles(ours: &Surface, theirs: &Surface, slack: f64) -> Verdict {
    let both = |measure: &dyn Fn(&Surface) -> Range| [ours, theirs].map(measure);
    let [our_count, their_count] = both(&|surface| measure::triangles(surface.faces.iter()));
    agree("the triangle count", our_count, their_count, 0.0)?;
    if theirs.has_dual_quaternions {
        return Ok(());
    }
    vertices(ours, theirs, slack)?;
    let (center, size) = extent(theirs.positions());
    let [our_area, their_area] = both(&measure::area);
    let area_slack = VALUE_TOLERANCE * their_area.low + slack * size;
    agree("the area", our_area, their_area, area_slack)?;
    // Off center, so that a flat sheet encloses a volume too.
    let apex = center + size * DVec3::new(0.13, 0.29, 0.19);
    let [our_flux, their_flux] = both(&|surface| measure::flux(surface, apex));
    require(our_flux.gap(their_flux) <= area_slack * size, || "faces are turned inside out".into())
}

fn reach_gap<const N: usize>(
    ours: &Surface,
    theirs: &Surface,
    place: impl Fn(&Corner) -> Option<[f64; N]>,
) -> f64 {
    let pairs = measure::reach(ours, &place).into_iter().zip(measure::reach(theirs, &place));
    pairs.map(|(ours, theirs)| ours.gap(theirs)).fold(0.0, f64::max)
}

fn vertices(ours: &Surface, theirs: &Surface, slack: f64) -> Verdict {
    let miss = reach_gap(ours, theirs, |corner| Some(corner.position.to_array()));
    require(miss <= slack, || format!("vertices are {miss:.2e} m off"))
}

/// Compares only where ufbx has a value for every corner.
fn attribute(
    ours: &Surface,
    theirs: &Surface,
    slack: f64,
    value: fn(&Corner) -> Option<DVec3>,
) -> Option<Verdict> {
    if theirs.faces.is_empty()
        || !theirs.corners().all(|corner| value(corner).is_some_and(DVec3::is_finite))
    {
        return None;
    }
    let (center, size) = extent(theirs.positions());
    let largest = theirs.corners().filter_map(value).map(DVec3::length).fold(1.0, f64::max);
    let miss = reach_gap(ours, theirs, |corner| {
        let place = if theirs.has_dual_quaternions {
            DVec3::ZERO
        } else {
            (corner.position - center) / size
        };
        let value = value(corner)? / largest;
        Some([place.x, place.y, place.z, value.x, value.y, value.z])
    });
    Some(require(miss <= VALUE_TOLERANCE + slack / size, || format!("off by {miss:.2e}")))
}

fn materials(ours: &Surface, theirs: &Surface) -> Option<Verdict> {
    let faces = ours.faces.iter().chain(&theirs.faces);
    let names: BTreeSet<_> = faces.filter_map(|face| face.material.as_ref()).collect();
    first_fault(names.into_iter().map(|name| {
        let [ours, theirs] = [ours, theirs].map(|surface| {
            measure::triangles(
                surface.faces.iter().filter(|face| face.material.as_ref() == Some(name)),
            )
        });
        agree(&format!("the triangle count of {name:?}"), ours, theirs, 0.0)
    }))
}

fn properties(scene: &Scene, oracle: &Oracle) -> Option<Verdict> {
    first_fault(oracle.user_properties().into_iter().map(|(name, key, expected)| {
        let nodes = scene.nodes().map(|id| &scene[id]).filter(|node| node.name == name);
        let found: Vec<_> = nodes.filter_map(|node| node.properties.get(&key)).collect();
        require(found.iter().any(|found| is_same(found, &expected)), || {
            let found = found.first().map_or("missing".into(), ToString::to_string);
            format!("{key:?} of {name:?} is {found}, and {expected} in ufbx")
        })
    }))
}

fn is_same(ours: &Value, theirs: &Value) -> bool {
    let is_near =
        |a: f64, b: f64| a == b || (a - b).abs() <= 1e-6 * b.abs() || a.is_nan() && b.is_nan();
    match (ours, theirs) {
        (Value::Enum { index, .. }, Value::I64(theirs)) => index == theirs,
        (Value::Vector(ours), Value::Vector(theirs)) => {
            ours.iter().zip(theirs).all(|(&a, &b)| is_near(a, b))
        }
        _ => {
            ours == theirs || ours.as_f64().zip(theirs.as_f64()).is_some_and(|(a, b)| is_near(a, b))
        }
    }
}

/// A take that has no clip is right if nothing moves in it.
fn animation(scene: &Scene, oracle: &Oracle) -> Option<Verdict> {
    let takes = oracle.takes();
    first_fault(takes.iter().enumerate().map(|(number, take)| {
        let namesakes = takes[..number].iter().filter(|other| other.name == take.name).count();
        let clip = scene.animations.iter().filter(|clip| clip.name == take.name).nth(namesakes);
        take.samples_seconds.iter().try_for_each(|&seconds| {
            let theirs = oracle.during(number, seconds)?;
            let slack = slack(&theirs, MOTION_TOLERANCE) + blur(oracle, number, seconds, &theirs)?;
            let at =
                |nudge: f64| frame(&pose::during(scene, clip, seconds + nudge), &theirs, slack);
            at(0.0).or_else(|fault| {
                let is_step = at(NUDGE_SECONDS).or_else(|_| at(-NUDGE_SECONDS)).is_ok();
                require(is_step, || format!("take {:?} at {seconds:.3} s: {fault}", take.name))
            })
        })
    }))
}

/// Late in a long take, glTF's `f32` times are coarse. This is how far a node moves in one step.
fn blur(oracle: &Oracle, take: usize, seconds: f64, now: &View) -> Result<f64, String> {
    let step = seconds * f64::from(f32::EPSILON);
    if step < NUDGE_SECONDS {
        return Ok(0.0);
    }
    let later = oracle.during(take, seconds + step)?;
    let pairs = now.nodes.values().flatten().zip(later.nodes.values().flatten());
    Ok(pairs.map(|(now, later)| now.translation.distance(later.translation)).fold(0.0, f64::max))
}

fn frame(ours: &View, theirs: &View, slack: f64) -> Verdict {
    origins(ours, theirs, slack)?;
    let judge = |ours: &Surface, theirs: &Surface| {
        (!theirs.has_dual_quaternions).then(|| vertices(ours, theirs, slack))
    };
    surfaces(ours, theirs, &judge).unwrap_or(Ok(()))
}
