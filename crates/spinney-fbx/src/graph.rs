//! The objects of a file and the links between them.

use std::fmt;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::property::Template;
use crate::{Document, Properties, Record, Text, Value};

/// The objects of a [`Document`], with their links in both directions.
///
/// Links keep the file's order, which numbers material slots, layers and levels of detail. Links
/// to the scene's root or to unknown objects are dropped. Files before version 6000 have neither
/// objects nor links; their `Model`, `Material` and `Link` records are shown as if they had.
pub struct Graph<'a> {
    objects: Vec<Entry<'a>>,
    by_key: FxHashMap<Key<'a>, usize>,
    links: Vec<LinkEntry<'a>>,
    by_destination: Grouped,
    by_source: Grouped,
    /// By kind of object: the template's name and its properties.
    templates: FxHashMap<&'a [u8], (Text<'a>, Arc<Template<'a>>)>,
}

struct Entry<'a> {
    record: Record<'a>,
    name: Text<'a>,
    subtype: Text<'a>,
}

/// What links call an object: its id or, before version 7000, its whole label.
#[derive(PartialEq, Eq, Hash)]
enum Key<'a> {
    Id(i64),
    Label(&'a [u8]),
}

impl<'a> Key<'a> {
    fn new(value: Value<'a>) -> Option<Self> {
        value.as_i64().map(Self::Id).or_else(|| Some(Self::Label(value.as_text()?.raw())))
    }
}

struct LinkEntry<'a> {
    source: usize,
    destination: usize,
    source_property: Option<Text<'a>>,
    destination_property: Option<Text<'a>>,
}

impl<'a> Graph<'a> {
    /// Indexes a document's objects, links and templates.
    pub fn new(document: &'a Document<'a>) -> Self {
        let section = |name: &'static str| {
            document.records().filter(move |record| record.is(name)).flat_map(Record::children)
        };
        let mut graph = Self {
            objects: Vec::new(),
            by_key: FxHashMap::default(),
            links: Vec::new(),
            by_destination: Grouped::default(),
            by_source: Grouped::default(),
            templates: section("Definitions").filter_map(template).collect(),
        };
        for record in section("Objects") {
            graph.add_object(record);
        }
        graph.links = section("Connections").filter_map(|record| graph.link(record)).collect();
        if document.version() < 6000 {
            graph.add_legacy_models(document);
        }
        let count = graph.objects.len();
        graph.by_destination = Grouped::new(count, graph.links.iter().map(|link| link.destination));
        graph.by_source = Grouped::new(count, graph.links.iter().map(|link| link.source));
        graph
    }

    /// Every object, in file order.
    pub fn objects(&self) -> impl ExactSizeIterator<Item = Object<'_>> + Clone {
        (0..self.objects.len()).map(|index| Object { graph: self, index })
    }

    /// The object at this place in [`objects`](Self::objects).
    pub fn object(&self, index: usize) -> Option<Object<'_>> {
        (index < self.objects.len()).then_some(Object { graph: self, index })
    }

    /// The object with this id or label. Of two with the same one, the first.
    pub fn find<'g>(&'g self, id_or_label: Value<'g>) -> Option<Object<'g>> {
        let graph: &'g Graph<'g> = self;
        graph.by_key.get(&Key::new(id_or_label)?).map(|&index| Object { graph, index })
    }

    fn add_object(&mut self, record: Record<'a>) -> usize {
        let index = self.objects.len();
        if let Some(key) = record.values().next().and_then(Key::new) {
            self.by_key.entry(key).or_insert(index);
        }
        let mut texts = record.values().filter_map(Value::as_text);
        let label = texts.next().unwrap_or_default();
        let name = label.split_label().map_or(label, |(_, name)| name);
        self.objects.push(Entry { record, name, subtype: texts.next().unwrap_or_default() });
        index
    }

    /// Models lie at the top level, hold their materials and skin clusters, and name their children.
    fn add_legacy_models(&mut self, document: &'a Document<'a>) {
        let first = self.objects.len();
        for record in document.records().filter(|record| record.is("Model")) {
            let index = self.add_object(record);
            self.objects[index].subtype =
                record.child("Type").and_then(Record::text).unwrap_or_default();
        }
        let link = |source: usize, destination: usize| LinkEntry {
            source,
            destination,
            source_property: None,
            destination_property: None,
        };
        for model in first..self.objects.len() {
            for record in self.objects[model].record.children() {
                let named: Vec<usize> = match record.name() {
                    b"Children" | b"Material" | b"Link" => record
                        .values()
                        .filter_map(|label| self.by_key.get(&Key::new(label)?).copied())
                        .collect(),
                    _ => continue,
                };
                let of_kind = |kind: &str| {
                    named.iter().copied().find(|&other| self.objects[other].record.is(kind))
                };
                let (known_material, bone) = (of_kind("Material"), of_kind("Model"));
                if record.is("Children") {
                    self.links.extend(named.into_iter().map(|child| link(child, model)));
                } else if record.is("Material") {
                    let material = known_material.unwrap_or_else(|| self.add_object(record));
                    self.links.push(link(material, model));
                } else if let Some(bone) = bone {
                    let cluster = self.add_object(record);
                    self.links.extend([link(bone, cluster), link(cluster, model)]);
                }
            }
        }
    }

    /// `C: "OP", source, destination, property`, where each `P` adds a property of that end.
    fn link(&self, record: Record<'a>) -> Option<LinkEntry<'a>> {
        let mut values = record.values();
        let &[from, to] = values.next()?.as_text()?.raw() else { return None };
        let mut end = |kind: u8| {
            let object = *self.by_key.get(&Key::new(values.next()?)?)?;
            let property = if kind == b'P' { Some(values.next()?.as_text()?) } else { None };
            Some((object, property))
        };
        let ((source, source_property), (destination, destination_property)) =
            (end(from)?, end(to)?);
        Some(LinkEntry { source, destination, source_property, destination_property })
    }
}

type NamedTemplate<'a> = (&'a [u8], (Text<'a>, Arc<Template<'a>>));

fn template(object_type: Record<'_>) -> Option<NamedTemplate<'_>> {
    let template = object_type.child("PropertyTemplate")?;
    let properties = Properties::of(template);
    let by_name = properties.iter().map(|property| (property.name().raw(), property)).collect();
    Some((object_type.text()?.raw(), (template.text()?, Arc::new(by_name))))
}

/// A model, a geometry, a material, or any other record under `Objects`.
#[derive(Clone, Copy)]
pub struct Object<'a> {
    graph: &'a Graph<'a>,
    index: usize,
}

impl<'a> Object<'a> {
    /// The object's place in [`Graph::objects`].
    pub fn index(self) -> usize {
        self.index
    }

    /// The record that holds the object. Its name is the object's kind.
    pub fn record(self) -> Record<'a> {
        self.graph.objects[self.index].record
    }

    /// Whether the object is of this kind, such as `Model` or `Geometry`.
    pub fn is(self, kind: &str) -> bool {
        self.record().is(kind)
    }

    /// The name, without its class. Names may be empty or repeated.
    pub fn name(self) -> Text<'a> {
        self.graph.objects[self.index].name
    }

    /// The variety of its kind, such as `Mesh`, `Camera` or `Cluster`.
    pub fn subtype(self) -> Text<'a> {
        self.graph.objects[self.index].subtype
    }

    /// The properties. This indexes them, so keep the result for more than one look-up.
    pub fn properties(self) -> Properties<'a> {
        let template = self.graph.templates.get(self.record().name());
        let template = template.filter(|(name, _)| self.takes_template(*name));
        Properties::with_template(self.record(), template.map(|(_, template)| Arc::clone(template)))
    }

    /// The links that attach other objects to this one: its children, geometry or textures.
    pub fn incoming(self) -> impl ExactSizeIterator<Item = Link<'a>> + Clone {
        self.links(&self.graph.by_destination)
    }

    /// The links that attach this object to others.
    pub fn outgoing(self) -> impl ExactSizeIterator<Item = Link<'a>> + Clone {
        self.links(&self.graph.by_source)
    }

    /// The objects of one kind that are attached to this one, and not just to a property of it.
    pub fn sources(self, kind: &str) -> impl Iterator<Item = Object<'a>> + Clone {
        let ends = self.incoming().filter(Link::is_between_objects).map(|link| link.source);
        ends.filter(move |object| object.is(kind))
    }

    /// The objects of one kind that this one is attached to, and not just to a property of.
    pub fn destinations(self, kind: &str) -> impl Iterator<Item = Object<'a>> + Clone {
        let ends = self.outgoing().filter(Link::is_between_objects).map(|link| link.destination);
        ends.filter(move |object| object.is(kind))
    }

    fn links(self, grouped: &'a Grouped) -> impl ExactSizeIterator<Item = Link<'a>> + Clone {
        let graph = self.graph;
        grouped.of(self.index).iter().map(move |&link| {
            let link = &graph.links[link];
            Link {
                source: Object { graph, index: link.source },
                destination: Object { graph, index: link.destination },
                source_property: link.source_property,
                destination_property: link.destination_property,
            }
        })
    }

    /// A file has one template for each kind. Among attributes and geometries it serves only the
    /// subtype that it names, as `FbxCamera` does `Camera`.
    fn takes_template(self, template: Text<'_>) -> bool {
        let (template, subtype) = (template.raw(), self.subtype().raw());
        let named = template.strip_prefix(b"K").unwrap_or(template);
        let named = named.strip_prefix(b"Fbx").unwrap_or(named);
        !(self.is("NodeAttribute") || self.is("Geometry"))
            || named.eq_ignore_ascii_case(subtype)
            || (named == b"Skeleton" && matches!(subtype, b"LimbNode" | b"Limb" | b"Root"))
    }
}

impl PartialEq for Object<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.graph, other.graph) && self.index == other.index
    }
}

impl fmt::Debug for Object<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {:?}", String::from_utf8_lossy(self.record().name()), self.name())
    }
}

/// Attaches one object, or a property of it, to another.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Link<'a> {
    /// The child, the geometry, the texture or the curve.
    pub source: Object<'a>,
    /// What it is attached to.
    pub destination: Object<'a>,
    /// The property of the source that is attached, if not the whole object.
    pub source_property: Option<Text<'a>>,
    /// The property of the destination that it is attached to, if not the whole object.
    pub destination_property: Option<Text<'a>>,
}

impl Link<'_> {
    fn is_between_objects(&self) -> bool {
        self.source_property.is_none() && self.destination_property.is_none()
    }
}

/// The numbers of the links of each object, put in order by a stable counting sort.
#[derive(Default)]
struct Grouped {
    starts: Vec<usize>,
    links: Vec<usize>,
}

impl Grouped {
    fn new(object_count: usize, owners: impl Iterator<Item = usize> + Clone) -> Self {
        let mut starts = vec![0; object_count + 1];
        owners.clone().for_each(|owner| starts[owner + 1] += 1);
        for object in 0..object_count {
            starts[object + 1] += starts[object];
        }
        let mut links = vec![0; starts[object_count]];
        let mut next = starts.clone();
        for (link, owner) in owners.enumerate() {
            links[next[owner]] = link;
            next[owner] += 1;
        }
        Self { starts, links }
    }

    fn of(&self, object: usize) -> &[usize] {
        &self.links[self.starts[object]..self.starts[object + 1]]
    }
}
