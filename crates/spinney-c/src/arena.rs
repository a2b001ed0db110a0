//! Owns the strings and arrays that a handle's structs point to.

use std::any::Any;
use std::ffi::{CString, c_char};

#[derive(Default)]
pub(crate) struct Arena(Vec<Box<dyn Any>>);

/// C cannot hold a zero inside a string.
pub(crate) fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\u{fffd}")).unwrap_or_default()
}

impl Arena {
    pub(crate) fn text(&mut self, text: &str) -> *const c_char {
        self.array(c_string(text).into_bytes_with_nul()).cast()
    }

    /// Null for `None`.
    pub(crate) fn optional(&mut self, text: Option<&str>) -> *const c_char {
        text.map_or(std::ptr::null(), |it| self.text(it))
    }

    pub(crate) fn array<T: 'static>(&mut self, items: Vec<T>) -> *const T {
        let first = items.as_ptr();
        self.0.push(Box::new(items));
        first
    }
}
