//! The file's models, in the order of their hierarchy.

use glam::DVec3;
use spinney_fbx::{Document, Graph, Object, Properties};

use crate::Error;
use crate::channels::RestValues;
use crate::cost::Meter;
use crate::inherit::InheritMode;
use crate::pose::Pose;

/// About what a model takes, as itself and as a node.
const MODEL_BYTES: usize = 2048;

pub(crate) struct Model<'a> {
    pub(crate) object: Object<'a>,
    pub(crate) properties: Properties<'a>,
    /// A place in the list of models, always before this one.
    pub(crate) parent: Option<usize>,
    pub(crate) pose: Pose,
    pub(crate) inherit: InheritMode,
    pub(crate) is_visible: bool,
}

/// Depth first, with children in the order of their links, which numbers levels of detail.
pub(crate) fn read<'a>(
    document: &'a Document<'a>,
    graph: &'a Graph<'a>,
    meter: &Meter,
) -> Result<Vec<Model<'a>>, Error> {
    let all = graph.objects().filter(|object| object.is("Model"));
    let count = all.clone().count();
    meter.check_nodes(count)?;
    meter.claim(count, MODEL_BYTES)?;
    let mut parents = vec![None; graph.objects().len()];
    all.clone().for_each(|model| parents[model.index()] = parent(model));
    let parent = |model: Object<'_>| parents[model.index()];
    let rest_values = RestValues::new(document);
    let mut pending: Vec<_> =
        all.clone().filter(|&model| parent(model).is_none()).map(|root| (root, None)).collect();
    pending.reverse();
    let mut is_placed = vec![false; graph.objects().len()];
    let mut models = Vec::new();
    while let Some((object, above)) = pending.pop() {
        // A link may be written twice.
        if std::mem::replace(&mut is_placed[object.index()], true) {
            continue;
        }
        let first_child = pending.len();
        let children = object.sources("Model").filter(|&child| parent(child) == Some(object));
        pending.extend(children.map(|child| (child, Some(models.len()))));
        pending[first_child..].reverse();
        let properties = object.properties();
        // Any number of models may share one attribute.
        object.sources("NodeAttribute").next().map(|it| meter.claim_object(it)).transpose()?;
        let rest_value = rest_values.of(object);
        let (pose, inherit) =
            (Pose::read(&properties, &rest_value), InheritMode::read(&properties));
        let visibility = properties
            .number("Visibility")
            .unwrap_or_else(|| rest_value("Visibility", DVec3::ONE).x);
        models.push(Model {
            object,
            properties,
            parent: above,
            pose,
            inherit,
            is_visible: visibility != 0.0,
        });
    }

    let Some(lost) = all.clone().find(|model| !is_placed[model.index()]) else { return Ok(models) };
    // It hangs below a cycle, and this many steps up are sure to be on it.
    let on_cycle = all.fold(lost, |model, _| parent(model).unwrap_or(model));
    Err(Error::at(on_cycle.record(), "the model is its own ancestor".to_owned()))
}

/// Maya can give a model several parents. The one that comes last in the file keeps it.
fn parent(model: Object<'_>) -> Option<Object<'_>> {
    model.destinations("Model").max_by_key(|parent| parent.index())
}
