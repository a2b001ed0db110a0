use spinney_fbx::{Graph, Object, parse};

use crate::ascii;

fn with_objects(body: &str, check: impl FnOnce(&[Object<'_>])) {
    let text = ascii(body);
    let document = parse(&text).unwrap();
    check(&Graph::new(&document).objects().collect::<Vec<_>>());
}

#[test]
fn links_keep_file_order_and_skip_unknown_ends() {
    let body = r#"
        Objects: {
            Model: -1, "Model::a::b", "Mesh" {}
            Material: 2, "Material::first", "" {}
            Material: 3, "Material::second", "" {}
            Material: 3, "Material::twin", "" {}
            Texture: 4, "Texture::t", "" {}
        }
        Connections: {
            C: "OO",3,-1  C: "OO",9,-1  C: "OO",2,-1  C: "OO",-1,0  C: "OP",4,2,"DiffuseColor"
        }"#;
    with_objects(body, |objects| {
        assert_eq!(objects[0].name(), "a::b");
        assert_eq!(objects[0].sources("Material").collect::<Vec<_>>(), [objects[2], objects[1]]);
        assert_eq!(objects[0].outgoing().count(), 0);
        assert_eq!(objects[1].sources("Texture").count(), 0);
        let link = objects[1].incoming().next().unwrap();
        assert_eq!(link.source, objects[4]);
        assert_eq!(link.destination_property.unwrap(), "DiffuseColor");
    });
}

#[test]
fn old_files_link_by_label() {
    let body = r#"
        Objects: {
            Model: "Model::a", "Null" { Properties60: { Property: "hp", "Integer", "A+U",7 } }
            Model: "Model::b", "Mesh" {}
        }
        Connections: { Connect: "OO", "Model::b", "Model::a" }"#;
    with_objects(body, |objects| {
        assert_eq!(objects[1].destinations("Model").next(), Some(objects[0]));
        assert_eq!(objects[1].subtype(), "Mesh");
        assert_eq!(objects[0].properties().integer("hp"), Some(7));
        assert!(objects[0].properties().get("hp").unwrap().is_user_defined());
    });
}

#[test]
fn template_stands_behind_the_subtype_that_it_names() {
    let body = r#"
        Definitions: { ObjectType: "NodeAttribute" { PropertyTemplate: "FbxCamera" { Properties70: {
            P: "Near", "double", "", "",10
            P: "Far", "double", "", "",4000
        } } } }
        Objects: {
            NodeAttribute: 1, "NodeAttribute::", "Camera" { Properties70: {
                P: "Far", "double", "", "",1
                P: "Far", "double", "", "",2
            } }
            NodeAttribute: 2, "NodeAttribute::", "Light" {}
        }"#;
    with_objects(body, |objects| {
        assert_eq!(objects[0].properties().number("Near"), Some(10.0));
        assert_eq!(objects[0].properties().number("Far"), Some(2.0));
        assert_eq!(objects[1].properties().number("Near"), None);
    });
}
