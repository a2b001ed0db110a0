//! Makes the game's own components from an artist's properties.

use bevy::prelude::*;
use bevy::reflect::serde::TypedReflectDeserializer;
use bevy::reflect::structs::DynamicStruct;
use bevy::reflect::{ReflectFromReflect, TypeRegistration, TypeRegistry};
use serde::de::DeserializeSeed;
use serde_json::{Map, Value};

/// `sources` are looked through in order for each field. The error is a clause about the component.
pub(super) fn insert(
    entity: &mut EntityWorldMut<'_>,
    name: &str,
    sources: [&Map<String, Value>; 2],
    types: &TypeRegistry,
) -> Result<(), String> {
    let found = types.get_with_short_type_path(name).or_else(|| types.get_with_type_path(name));
    let registration = found.ok_or(if types.is_ambiguous(name) {
        "several types have that name; write its whole path"
    } else {
        "the game has no reflected type of that name"
    })?;
    let reflected =
        registration.data::<ReflectComponent>().ok_or("its type lacks `#[reflect(Component)]`")?;
    let fields = registration
        .type_info()
        .as_struct()
        .map_err(|_| "its type is no struct with named fields")?;

    let (mut values, mut missing) = (DynamicStruct::default(), None);
    for field in fields.iter() {
        let Some(value) = sources.iter().find_map(|it| it.get(field.name())) else {
            missing.get_or_insert(field.name());
            continue;
        };
        let read = types.get(field.type_id()).and_then(|it| read(value, it, types));
        values.insert_boxed(
            field.name(),
            read.ok_or_else(|| {
                format!("`{}` is a `{}`, which {value} is not", field.name(), field.type_path())
            })?,
        );
    }
    let component = match registration.data::<ReflectDefault>() {
        Some(default) => {
            Some(default.default()).and_then(|mut it| it.try_apply(&values).is_ok().then_some(it))
        }
        None => registration.data::<ReflectFromReflect>().and_then(|it| it.from_reflect(&values)),
    };
    let component = component.ok_or_else(|| match missing {
        Some(field) => {
            format!("there is no property `{field}`, and its type lacks `#[reflect(Default)]`")
        }
        None => "its type cannot be made by reflection".to_owned(),
    })?;
    reflected.insert(entity, component.as_partial_reflect(), types);
    Ok(())
}

/// Modelling tools write a flag as 0 or 1, and often a whole number as a float.
fn read(
    value: &Value,
    field: &TypeRegistration,
    types: &TypeRegistry,
) -> Option<Box<dyn PartialReflect>> {
    let whole = value.as_f64().filter(|it| it.fract() == 0.0).map(|it| it as i64);
    let flag = whole.filter(|it| (0..=1).contains(it)).map(|it| it == 1);
    let mut forms =
        [Some(value.clone()), whole.map(Value::from), flag.map(Value::from)].into_iter().flatten();
    forms.find_map(|it| TypedReflectDeserializer::new(field, types).deserialize(it).ok())
}
