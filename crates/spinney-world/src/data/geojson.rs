//! The line strings of a GeoJSON file (RFC 7946).

use glam::DVec2;
use serde_json::Value;

use crate::HostError;

pub(crate) const EXTENSIONS: [&str; 2] = ["geojson", "json"];

/// Each has two or more points.
pub(crate) fn read(bytes: &[u8]) -> Result<Vec<Vec<DVec2>>, HostError> {
    let document: Value = serde_json::from_str(&spinney_text::decode(bytes))?;
    let (mut lines, mut pending) = (Vec::new(), vec![&document]);
    while let Some(object) = pending.pop() {
        let coordinates = &object["coordinates"];
        let strings = match object["type"].as_str() {
            Some("LineString") => std::slice::from_ref(coordinates),
            Some("MultiLineString") => items(coordinates),
            _ => &[],
        };
        // Tools write an empty string for a line that was clipped away.
        for string in strings.iter().filter(|it| !it.as_array().is_some_and(Vec::is_empty)) {
            let number = lines.len() + 1;
            lines.push(points(string).ok_or_else(|| {
                format!("line string {number} is not two or more pairs of numbers")
            })?);
        }
        pending.extend(items(&object["features"]).iter().chain(items(&object["geometries"])).rev());
        pending.extend(object.get("geometry"));
    }
    if lines.is_empty() {
        return Err("it has no LineString or MultiLineString".into());
    }
    Ok(lines)
}

#[cfg(feature = "rewrite")]
pub(crate) fn write(lines: &[Vec<DVec2>]) -> Vec<u8> {
    let lines: Vec<Vec<[f64; 2]>> =
        lines.iter().map(|line| line.iter().map(|it| it.to_array()).collect()).collect();
    format!(r#"{{"type":"MultiLineString","coordinates":{}}}"#, serde_json::json!(lines))
        .into_bytes()
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn points(string: &Value) -> Option<Vec<DVec2>> {
    let positions = string.as_array().filter(|all| all.len() >= 2)?;
    positions.iter().map(|it| Some(DVec2::new(it[0].as_f64()?, it[1].as_f64()?))).collect()
}
