use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;
use serde_json::{Value as Json, json};
use spinney_strategies::seeded;

use crate::fixture::{Document, glb, read};

#[track_caller]
fn check(document: Document, expected: &str) {
    let message = document.read().unwrap_err().to_string();
    assert!(message.starts_with(expected), "{message}");
}

#[test]
fn bad_values_are_named_by_their_path() {
    check(
        Document::triangle().with_part("attributes/POSITION", json!(9)),
        "meshes[0].primitives[0].attributes.POSITION: there is no entry 9 among the 1 accessors",
    );
    check(
        Document::triangle()
            .with("accessors/0/count", json!(4_000_000_u32))
            .with_part("indices", json!(0)),
        "accessors[0]: needs 48000000 bytes, and its data has 48",
    );
    check(
        Document::triangle().with("nodes/0/scale", json!([1, 1])),
        "nodes[0].scale: expected 3 numbers, found an array of 2",
    );
    check(
        Document::rich().with("skins/0/joints", json!([1])),
        "nodes[0].skin: there is no entry 1 among the 1 joints",
    );
}

#[test]
fn indices_are_integers_in_range() {
    let mut it = Document::triangle();
    let (floats, beyond) =
        (it.floats("SCALAR", &[0., 1., 2.]), it.accessor("SCALAR", 5121, 3, &[0, 1, 3]));
    check(
        it.clone().with_part("indices", json!(floats)),
        "accessors[1].componentType: expected an unsigned integer type, found 5126",
    );
    check(
        it.with_part("indices", json!(beyond)),
        "meshes[0].primitives[0].indices: there is no entry 3 among the 3 vertices",
    );
}

#[test]
fn only_the_required_extensions_that_we_lack_are_refused() {
    let known = json!(["MSFT_lod", "EXT_mesh_gpu_instancing", "KHR_mesh_quantization"]);
    Document::triangle().with("extensionsRequired", known).scene(&[]);
    for name in ["ACME_mesh_compression", "KHR_techniques_webgl"] {
        check(
            Document::triangle().with("extensionsRequired", json!(["MSFT_lod", name])),
            &format!("extensionsRequired: the file requires {name}, which spinney cannot read"),
        );
    }
    check(Document::triangle().with("asset/version", json!("1.0")), "asset.version: glTF version");
}

#[test]
fn nodes_must_form_trees() {
    let with = |nodes| Document::triangle().with("nodes", nodes);
    check(with(json!([{}, { "children": [0, 1] }])), "nodes[1]: the node is its own ancestor");
    check(
        with(json!([{ "children": [2] }, { "children": [2] }, {}])),
        "nodes[1].children[0]: node 2 already has a parent",
    );
    let level = json!({ "extensions": { "MSFT_lod": { "ids": [1] } } });
    check(with(json!([{}, level])), "nodes[1]: the node is its own ancestor");
}

#[test]
fn counts_without_data_claim_no_memory() {
    let mut it = Document::triangle();
    let huge = it.sparse(9_000_000, 0, [1.0; 3]);
    check(
        it.clone().with_part("attributes/POSITION", json!(huge)),
        "meshes[0].primitives[0]: the file unpacks to more than",
    );
    let instancing = "nodes/0/extensions/EXT_mesh_gpu_instancing/attributes/SCALE";
    check(
        it.with(instancing, json!(huge)),
        "nodes[0].extensions.EXT_mesh_gpu_instancing.attributes: the file unpacks to more than",
    );
}

#[test]
fn one_buffer_is_not_read_under_any_number_of_spellings() {
    let uris = (0..1000).map(|folder| json!({ "uri": format!("{folder}/../a.bin") }));
    let text = json!({ "asset": { "version": "2.0" }, "buffers": uris.collect::<Json>() });
    let mut reads = 0;
    let error = spinney_gltf::read(text.to_string().as_bytes(), &mut |_| {
        reads += 1;
        Ok(Some(vec![0; 2 << 20]))
    });
    assert!(error.unwrap_err().to_string().contains("`unpacked_bytes`"));
    assert_eq!(reads, 38);
}

#[test]
fn broken_containers_give_the_place() {
    let message = |bytes: &[u8]| read(bytes).unwrap_err().to_string();
    assert_eq!(message(b"{\n \"a\": 1,}"), "line 2, column 9: invalid JSON: trailing comma");
    assert_eq!(message(b"glTF\x02\0\0\0\x04\0\0\0"), "byte 8: expected the file's length, found 4");
    assert!(message(&b"{\"a\":".repeat(10_000)).ends_with("recursion limit exceeded"));
    let whole = glb(&Document::rich().scene(&[]));
    for end in (4..whole.len()).step_by(7) {
        assert_eq!(message(&whole[..end]), format!("byte {end}: the file is cut short"));
    }
}

/// The path of every value within `json`.
fn places(json: &Json) -> Vec<String> {
    let items =
        json.as_array().into_iter().flatten().enumerate().map(|(at, it)| (at.to_string(), it));
    let keys = json.as_object().into_iter().flatten().map(|(key, it)| (key.clone(), it));
    let below = |(step, item): (String, &Json)| {
        let deeper = places(item).into_iter().map(|rest| format!("{step}/{rest}"));
        deeper.chain([step.clone()]).collect::<Vec<_>>()
    };
    items.chain(keys).flat_map(below).collect()
}

/// A file is refused with a place, or gives a scene that can be written and read again.
fn check_survives(bytes: &[u8]) {
    match read(bytes) {
        Ok(imported) => _ = read(&glb(&imported.scene)).unwrap(),
        Err(error) => assert!(!error.place.is_empty()),
    }
}

#[test]
fn any_value_may_be_wrong() {
    let rich = Document::rich();
    for place in places(&rich.0) {
        for value in [json!(null), json!(0), json!(2), json!(u32::MAX), json!(-3e38), json!([])] {
            check_survives(rich.clone().with(&place, value).0.to_string().as_bytes());
        }
    }
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn any_byte_may_be_wrong(edits in vec((any::<Index>(), any::<u8>(), any::<bool>()), 1..4)) {
        let mut bytes = glb(&Document::rich().scene(&[]));
        for (place, byte, in_data) in edits {
            // Most changes to the text only break its syntax, so half go to the data at the end.
            let back = place.index(if in_data { 600 } else { bytes.len() });
            *bytes.iter_mut().nth_back(back).unwrap() = byte;
        }
        check_survives(&bytes);
    }
}
