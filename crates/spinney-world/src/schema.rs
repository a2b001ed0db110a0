//! The JSON Schema of a world file. A test probes the reader with every table described here.

mod vocabulary;

use serde_json::{Value, json};

use self::vocabulary::*;
use crate::FORMAT_VERSION;
use crate::limits::LIMITS;

/// The JSON Schema (draft 7) of a world file, for editors.
///
/// It cannot see what spans values: names, cycles, inverted ranges and the files named.
pub fn schema() -> Value {
    let version = integer(1, FORMAT_VERSION);
    let by_name = |of: Value| json!({ "type": "object", "additionalProperties": of });
    let head = json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "A spinney world",
        "description": "What grows where. Space is right-handed with Y up, in meters and degrees.",
        "definitions": {
            "area": area(),
            "descriptor": descriptor(),
            "filter": filter(),
            "gradient": { "anyOf": [gradient_table(), string(), number()] },
            "mesh": mesh(),
            "modifier": modifier(),
            "shape": shape(),
        },
    });
    let keys = table(&[
        or("version", version, 1, "The version of this format."),
        or("seed", count(), 0, "Varies every random value and all noise."),
        optional("settings", settings(), "The view and its grid of points."),
        optional("limits", limits(), "How much the world may ask for."),
        optional("surface", list(surface()), "The ground."),
        optional("surface_modifier", list(surface_modifier()), "These add tags to the ground."),
        optional("gradient", by_name(named("gradient")), "Gradients that others can name."),
        optional("list", by_name(table(&descriptor_lists())), "Descriptors that others can name."),
        optional("area", list(named("area")), "These take turns to claim points."),
    ]);
    let mut schema = with(head, keys);
    // Another crate of the build may have switched on `serde_json`'s `preserve_order`.
    schema.sort_all_objects();
    schema
}

fn settings() -> Value {
    let snap = choice(&["corner", "center"]);
    table(&[
        or("view_area_grid_size", integer(1, 128), 13, "Sectors along a side of the view."),
        or("sector_point_density", integer(1, 64), 20, "Points along a side of a sector."),
        or("sector_size_in_meters", integer(1, 1024), 16, "The side of a sector."),
        or(
            "thread_processing_interval_ms",
            integer(0, 5000),
            500,
            "Time between pick-ups of requests.",
        ),
        or("sector_search_padding", integer(0, 2), 0, "Extra rings in a query by sector."),
        or("sector_point_snap_mode", snap, "corner", "Where a point lies in its cell."),
    ])
}

fn limits() -> Value {
    table(
        &LIMITS
            .map(|(name, default, what)| or(name, count(), default, &format!("The most {what}."))),
    )
}

fn shape() -> Value {
    let radius = || or("radius", size(), 1, "In meters.");
    let height = |about| or("height", size(), 1, about);
    let points = |axes, least: u32, about| {
        required("points", with(list(tuple(number(), axes)), json!({ "minItems": least })), about)
    };
    let center = or("center", vector(), [0; 3], "Where its origin lies.");
    let placed = |keys: &[Key]| [keys, &[center.clone(), rotation()]].concat();
    kinds(
        &[],
        [
            (
                "box",
                "Owns its low X and Z faces only.",
                placed(&[required("size", tuple(size(), 3), "Its sides.")]),
            ),
            ("sphere", "A ball.", placed(&[radius()])),
            (
                "cylinder",
                "Stands along Y.",
                placed(&[radius(), height("Half lies below the center.")]),
            ),
            ("capsule", "Stands along Y.", placed(&[radius(), height("Includes the caps.")])),
            (
                "polygon_prism",
                "An outline, filled even-odd.",
                placed(&[points(2, 3, "Corners, as [x, z]."), height("Rises from y = 0.")]),
            ),
            (
                "tube",
                "All that is near a path.",
                placed(&[points(3, 2, "The path, as [x, y, z]."), radius()]),
            ),
            (
                "compound",
                "A union.",
                vec![required("shapes", filled(named("shape")), "Its parts, in world space.")],
            ),
        ],
    )
}

fn mesh() -> Value {
    let keys = table(&[
        optional("file", string(), "A source model or a built one. Only its finest level counts."),
        optional("vertices", list(vector()), "Positions, in place of a file."),
        optional("triangles", list(tuple(count(), 3)), "Indices, counterclockwise from outside."),
        or("scale", positive(), 1, "Applies first."),
        rotation(),
        or("translation", vector(), [0; 3], "Applies last."),
    ]);
    with(
        keys,
        json!({
            "anyOf": [{ "required": ["file"] }, { "required": ["vertices"] }],
            "not": { "required": ["file", "vertices"] },
            "dependencies": { "vertices": ["triangles"], "triangles": ["vertices"] },
            "examples": [{ "vertices": [[0, 0, 0], [0, 0, 1], [1, 0, 0]], "triangles": [[0, 1, 2]] }],
        }),
    )
}

fn surface() -> Value {
    let heights = required("range", range(), "The heights of black and of white.");
    kinds(
        &[or("tags", strings(), json!([]), "Its points carry these at weight 1.")],
        [
            (
                "plane",
                "y = height + a·x + b·z, without end.",
                vec![
                    or("height", number(), 0, "At the origin."),
                    or(
                        "slope",
                        tuple(number(), 2),
                        [0; 2],
                        "[a, b]: the rise for each meter of X and of Z.",
                    ),
                ],
            ),
            (
                "shape",
                "The top of a shape.",
                vec![required(
                    "shape",
                    named("shape"),
                    "No tube or compound, and turned about Y only.",
                )],
            ),
            ("heightmap", "A 16-bit gray PNG, bilinear.", [picture(), vec![heights]].concat()),
            (
                "mesh",
                "The highest triangle of either facing.",
                vec![required("mesh", named("mesh"), "The triangles.")],
            ),
        ],
    )
}

fn surface_modifier() -> Value {
    table(&[
        required("tags", strings(), "The tags to add."),
        optional("shape", named("shape"), "Where. Everywhere by default."),
        or("gradient", named("gradient"), 1, "The tags' weight. It may not use a `surface_mask`."),
        significant("range", "The weights at which the tags are added."),
    ])
}

fn gradient_table() -> Value {
    let input = || required("input", named("gradient"), "A gradient's name, a table or a number.");
    let seed = || or("seed", json!({ "type": "integer" }), 0, "Joins the world's seed.");
    let band = [
        or("midpoint", number(), 0.5, "The middle of the smoothstep's band."),
        or("width", size(), 0.5, "The width of the smoothstep's band."),
        or("strength", size(), 0.25, "How far inward the band's edges fade."),
    ];
    let ops = [
        "average",
        "initialize",
        "normal",
        "multiply",
        "add",
        "subtract",
        "min",
        "max",
        "screen",
        "overlay",
    ];
    let layer = table(&[
        input(),
        or("op", choice(&ops), "average", "Combines the result so far with the input."),
        or("opacity", between(0.0, 1.0), 1, "How far the result moves toward that."),
    ]);
    let image = vec![
        or("channel", choice(&["r", "g", "b", "a"]), "r", "Gray serves r, g and b."),
        or(
            "wrap",
            choice(&["repeat", "clamp", "zero"]),
            "repeat",
            "What lies outside the rectangle.",
        ),
        or("sampling", choice(&["point", "bilinear"]), "point", "Whether pixels blend."),
    ];
    let slope = [
        or("range", range(), [0, 20], "In degrees."),
        or(
            "ramp",
            choice(&["down", "up", "smoothstep"]),
            "down",
            "Only `smoothstep` takes a band's keys.",
        ),
    ];
    kinds(
        &[],
        [
            (
                "constant",
                "The same everywhere.",
                vec![or("value", number(), 1, "Clamped to 0..1.")],
            ),
            ("random", "White noise.", vec![seed()]),
            (
                "perlin",
                "Smooth noise around 0.5.",
                vec![
                    seed(),
                    or("frequency", number(), 1, "Cells to the meter in the first octave."),
                    or("octaves", integer(1, 16), 1, "Each has twice the frequency of the last."),
                    or("persistence", size(), 1, "Each octave's weight, relative to the last."),
                ],
            ),
            ("image", "A PNG whose pixels tile a rectangle.", [picture(), image].concat()),
            ("altitude", "Where the highest ground lies in a range.", altitudes()),
            (
                "slope",
                "Where the highest ground's slope lies in a range.",
                [&slope[..], &band].concat(),
            ),
            (
                "surface_mask",
                "The largest weight of some tags.",
                vec![required("tags", strings(), "The tags to look for.")],
            ),
            (
                "shape_falloff",
                "1 inside a shape, fading outside.",
                vec![
                    required("shape", named("shape"), "Where it is 1."),
                    or("width", size(), 1, "The distance at which it is 0."),
                    or(
                        "use_height",
                        boolean(),
                        false,
                        "Otherwise it is measured at the shape's mid-height.",
                    ),
                ],
            ),
            ("invert", "1 minus the input.", vec![input()]),
            (
                "threshold",
                "0 or 1.",
                vec![input(), or("threshold", number(), 0.5, "An input above this gives 1.")],
            ),
            (
                "levels",
                "Maps one range onto another.",
                vec![
                    input(),
                    or("from", range(), [0, 1], "The range of the input."),
                    or("mid", between(0.01, 10.0), 1, "The curve is the power 1/mid."),
                    or("to", range(), [0, 1], "The range of the result."),
                ],
            ),
            ("smoothstep", "A soft band of the input's values.", [&[input()][..], &band].concat()),
            (
                "dither",
                "0 or 1, by a Bayer matrix.",
                vec![
                    input(),
                    or("pattern", json!({ "enum": [4, 8] }), 4, "The side of the matrix."),
                    optional("points_per_meter", positive(), "The grid's by default."),
                    or(
                        "offset",
                        tuple(json!({ "type": "integer" }), 2),
                        [0; 2],
                        "Shifts the matrix, in cells.",
                    ),
                ],
            ),
            (
                "mixer",
                "Blends layers, starting from 0.",
                vec![required("layers", list(layer), "In order.")],
            ),
        ],
    )
}

fn area() -> Value {
    let common = [
        required("name", string(), "Unique. It seeds the area's random values."),
        or("layer", integer(0, u32::MAX), 1, "Higher goes first."),
        optional("shape", named("shape"), "Where it may claim points. Everywhere by default."),
        or("filters", list(named("filter")), json!([]), "A point must pass them all."),
        or("inherit", boolean(), true, "Whether it takes the rules of its blenders."),
        or("muted", boolean(), false, "A muted area has no turn of its own."),
    ];
    let priority = |default: u32| {
        or("priority", integer(0, 10_000), default, "Higher goes first within a layer.")
    };
    let selector = table(&[
        optional("gradient", named("gradient"), "Picks from the total weight. Random by default."),
        or(
            "sort",
            choice(&["none", "ascending", "descending"]),
            "none",
            "Lines descriptors up by weight.",
        ),
    ]);
    let planting = |own: [Key; 2]| {
        let shared = [
            priority(0),
            optional(
                "selector",
                selector.clone(),
                "Chooses by weight. Without one, the first descriptor to pass wins.",
            ),
            or(
                "modifiers",
                list(named("modifier")),
                json!([]),
                "`position` runs first, then the rest as listed.",
            ),
        ];
        [&descriptor_lists()[..], &shared, &own].concat()
    };
    let mut area = kinds(
        &common,
        [
            (
                "spawner",
                "Plants.",
                planting([
                    or("filter_stage", stage(), "pre", "The default `stage` of its filters."),
                    or(
                        "allow_empty",
                        boolean(),
                        true,
                        "Whether a descriptor with an empty asset may claim.",
                    ),
                ]),
            ),
            ("blocker", "Keeps points bare.", vec![priority(10_000)]),
            (
                "mesh_blocker",
                "Keeps the points under a mesh bare.",
                vec![
                    priority(10_000),
                    required("mesh", named("mesh"), "What blocks."),
                    or(
                        "height_range",
                        tuple(between(0.0, 1.0), 2),
                        [0, 1],
                        "The share of its height that blocks.",
                    ),
                ],
            ),
            (
                "blender",
                "Runs other areas.",
                planting([
                    required("areas", strings(), "Their names, in order."),
                    or("propagate", boolean(), true, "Whether it hands its rules down."),
                ]),
            ),
        ],
    );
    let spawner = &mut area["oneOf"][0];
    spawner["required"] = json!(["name"]);
    spawner["properties"]["kind"]["default"] = json!("spawner");
    area
}

fn descriptor_lists() -> [Key; 2] {
    [
        or("descriptors", list(named("descriptor")), json!([]), "What to plant."),
        or("lists", strings(), json!([]), "The names of lists whose descriptors follow."),
    ]
}

fn descriptor() -> Value {
    let own = |key, value| {
        optional(key, value, "Overrides the filters or modifiers that have `allow_overrides`.")
    };
    let mode = or(
        "mode",
        choice(&["replace", "extend"]),
        "replace",
        "What becomes of the filter's lists.",
    );
    table(&[
        required("name", string(), "Its instances bear it."),
        optional(
            "asset",
            string(),
            "A source model or a built one. The name by default; empty leaves a gap.",
        ),
        or("weight", size(), 1, "Its share under a selector."),
        own("altitude", range()),
        own("slope", range()),
        own("surface_mask", table(&[vec![mode], tag_lists()].concat())),
        own("surface_depth", table(&depth())),
        own("radius", spacing()),
        own("position", table(&offsets())),
        own("rotation", table(&angles())),
        own("scale", range()),
        own("slope_alignment", tuple(between(0.0, 1.0), 2)),
    ])
}

fn filter() -> Value {
    let stage = optional(
        "stage",
        stage(),
        "Before or after modifiers. The spawner's `filter_stage` by default.",
    );
    let overridable = |keys: Vec<Key>| [keys, vec![stage.clone(), allow_overrides()]].concat();
    let weights = vec![
        significant("include_weight", "The weights at which an included tag counts."),
        significant("exclude_weight", "The weights at which an excluded tag counts."),
    ];
    kinds(
        &[],
        [
            ("altitude", "Tests the point's height.", overridable(altitudes())),
            (
                "slope",
                "Tests the ground's slope.",
                overridable(vec![or("range", range(), [0, 180], "In degrees.")]),
            ),
            (
                "distribution",
                "Tests a gradient.",
                vec![
                    required(
                        "gradient",
                        named("gradient"),
                        "A gradient's name, a table or a number.",
                    ),
                    significant("range", "The values that pass."),
                    stage.clone(),
                ],
            ),
            (
                "shape_intersection",
                "Tests a shape.",
                vec![required("shape", named("shape"), "Points inside pass."), stage.clone()],
            ),
            (
                "surface_mask",
                "Tests the point's tags.",
                overridable([tag_lists(), weights].concat()),
            ),
            ("surface_depth", "Tests the height above a tagged surface.", overridable(depth())),
            (
                "distance_between",
                "Keeps instances apart. Runs last.",
                vec![
                    or(
                        "radius",
                        spacing(),
                        0,
                        "Meters, or \"mesh\" for half the diagonal of the asset's box.",
                    ),
                    allow_overrides(),
                ],
            ),
        ],
    )
}

fn modifier() -> Value {
    let driver =
        |value| optional("gradient", value, "Picks from the range. Random if absent or empty.");
    let per_axis = || driver(json!({ "anyOf": [named("gradient"), tuple(named("gradient"), 3)] }));
    let snap = vec![
        or("snap", boolean(), true, "Whether it lands on the ground again."),
        or(
            "snap_tags",
            strings(),
            json!([]),
            "Surfaces to land on, beside those with the point's tags.",
        ),
    ];
    kinds(
        &[allow_overrides()],
        [
            ("position", "Moves the instance.", [offsets(), snap, vec![per_axis()]].concat()),
            ("rotation", "Sets its rotation.", [angles(), vec![per_axis()]].concat()),
            (
                "scale",
                "Multiplies its scale.",
                vec![
                    or("range", range(), [1, 1], "The result is at least 0.01."),
                    driver(named("gradient")),
                ],
            ),
            (
                "slope_alignment",
                "Leans it with the ground.",
                vec![
                    or(
                        "range",
                        tuple(between(0.0, 1.0), 2),
                        [1, 1],
                        "0 is upright, and 1 is along the normal.",
                    ),
                    driver(named("gradient")),
                ],
            ),
        ],
    )
}

fn allow_overrides() -> Key {
    or("allow_overrides", boolean(), false, "Whether a descriptor may replace these values.")
}

fn rotation() -> Key {
    or("rotation", vector(), [0; 3], "Degrees [x, y, z], turning about Y, then Z, then X.")
}

fn significant(name: &'static str, about: &str) -> Key {
    or(name, range(), json!([0.1, 1]), about)
}

fn picture() -> Vec<Key> {
    let corner = |example: [i32; 2]| with(tuple(number(), 2), json!({ "examples": [example] }));
    vec![
        required(
            "file",
            with(string(), json!({ "examples": ["hills.png"] })),
            "A PNG, relative to the world file.",
        ),
        required("min", corner([0, 0]), "The [x, z] of the first pixel's corner."),
        required("max", corner([256, 256]), "The [x, z] of the opposite corner."),
    ]
}

fn altitudes() -> Vec<Key> {
    vec![
        or("range", range(), [0, 128], "In meters."),
        optional("shape", named("shape"), "Gives the heights, in place of `range`."),
    ]
}

fn tag_lists() -> Vec<Key> {
    vec![
        or("include", strings(), json!([]), "If any is listed, a point needs one."),
        or("exclude", strings(), json!([]), "A point must have none."),
    ]
}

fn depth() -> Vec<Key> {
    vec![
        required("tags", strings(), "The surfaces to measure from."),
        or("range", range(), [-1000, 1000], "Meters above such a surface; negative is below."),
    ]
}

fn offsets() -> Vec<Key> {
    vec![
        or("min", vector(), [-0.3, 0.0, -0.3], "The least offset on each axis."),
        or("max", vector(), [0.3, 0.0, 0.3], "The greatest offset on each axis."),
    ]
}

fn angles() -> Vec<Key> {
    vec![
        or("min", vector(), [0, -180, 0], "The least angle about each axis."),
        or("max", vector(), [0, 180, 0], "The greatest angle about each axis."),
    ]
}

fn spacing() -> Value {
    json!({ "anyOf": [size(), { "const": "mesh" }] })
}

fn stage() -> Value {
    choice(&["pre", "post"])
}
