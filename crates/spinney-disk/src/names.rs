//! The names that Windows cannot give a file.

/// Why Windows cannot have this path, whose names are parted by `/`. It holds on every system.
pub fn windows_objection(path: &str) -> Option<String> {
    path.split('/').find_map(|name| {
        if let Some(letter) =
            name.chars().find(|it| matches!(it, ..' ' | '<' | '>' | ':' | '"' | '|' | '?' | '*'))
        {
            return Some(format!("Windows allows no {letter:?} in a name"));
        }
        if name.ends_with(['.', ' ']) {
            return Some(format!("Windows drops the last character of {name:?}"));
        }
        // No extension makes a device's name that of a file.
        let stem = name.split('.').next()?.trim_end_matches(' ');
        is_device(stem).then(|| format!("Windows reserves the name {stem:?} for a device"))
    })
}

fn is_device(stem: &str) -> bool {
    let is_among =
        |text: &str, names: &[&str]| names.iter().any(|it| it.eq_ignore_ascii_case(text));
    let is_port = |(kind, number): (&str, &str)| {
        is_among(kind, &["COM", "LPT"]) && matches!(number.parse(), Ok('1'..='9' | '¹' | '²' | '³'))
    };
    is_among(stem, &["CON", "PRN", "AUX", "NUL"]) || stem.split_at_checked(3).is_some_and(is_port)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn devices_and_forbidden_characters_are_found_in_any_part() {
        for path in
            ["aux.fbx", "a/Con/b.fbx", "NUL .tar.gz", "com1", "lpt².glb", "a:b", "a./b", "a\tb"]
        {
            assert!(windows_objection(path).is_some(), "{path}");
        }
        for path in ["auxiliary.fbx", "a.aux", "com10.fbx", "com.fbx", "écu.fbx", ".maps/a b.png"]
        {
            assert_eq!(windows_objection(path), None);
        }
    }
}
