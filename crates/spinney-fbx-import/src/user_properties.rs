//! The properties that artists add.

use spinney_fbx::{Properties, Property, Value as Raw};
use spinney_scene::{PropertyMap, Value};

pub(crate) fn read(properties: &Properties<'_>) -> PropertyMap {
    pairs(properties).collect()
}

pub(crate) fn pairs(properties: &Properties<'_>) -> impl Iterator<Item = (String, Value)> {
    (properties.iter().filter(|property| property.is_user_defined()))
        .filter_map(|property| Some((property.name().to_string(), value(property)?)))
}

/// A number is followed by its bounds and so looks like a vector; only the type tells them apart.
fn value(property: Property<'_>) -> Option<Value> {
    let first = property.values().next()?;
    if let Raw::Text(text) = first {
        return Some(Value::String(text.to_string()));
    }
    let (integer, real) = (first.as_i64()?, first.as_f64()?);
    let type_name = property.type_name().to_str().to_ascii_lowercase();
    let numbers = || property.values().map_while(Raw::as_f64).collect::<Vec<_>>();
    Some(match type_name.as_str() {
        "bool" | "boolean" => Value::Bool(is_on(integer)),
        "enum" => {
            let labels = property.values().find_map(Raw::as_text).unwrap_or_default().to_str();
            match usize::try_from(integer).ok().and_then(|index| labels.split('~').nth(index)) {
                None | Some("") => Value::I64(integer),
                Some(label) => Value::Enum { index: integer, label: label.to_owned() },
            }
        }
        "uinteger" | "uint" | "ushort" | "ubyte" => Value::U32(integer as u32),
        "int" | "integer" | "short" | "byte" | "longlong" | "ulonglong" | "ktime" | "time" => {
            Value::I64(integer)
        }
        "float" => Value::F32(real as f32),
        "double" | "number" | "real" | "distance" => Value::F64(real),
        _ if numbers().len() > 1 => Value::Vector(numbers()),
        _ => Value::F64(real),
    })
}

/// A switch is a number or a letter.
pub(crate) fn is_on(code: i64) -> bool {
    !matches!(u8::try_from(code), Ok(0 | b'N' | b'F' | b'n' | b'f'))
}
