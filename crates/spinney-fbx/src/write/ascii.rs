use std::fmt::{Debug, Write};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::{ARRAY_VERSION, Format, OwnedRecord, OwnedValue, WriteError};
use crate::text::ESCAPES;

const NUMBERS_PER_LINE: usize = 96;

pub(super) fn write(records: &[OwnedRecord], format: Format) -> Result<Vec<u8>, WriteError> {
    let version = format.version;
    let (major, minor, patch) = (version / 1000, version / 100 % 10, version / 10 % 10);
    let text = format!("; FBX {major}.{minor}.{patch} project file\n");
    let mut writer = Writer { text, version };
    records.iter().try_for_each(|record| writer.record(record, 0))?;
    Ok(writer.text.into_bytes())
}

struct Writer {
    text: String,
    version: u32,
}

impl Writer {
    fn record(&mut self, record: &OwnedRecord, depth: usize) -> Result<(), WriteError> {
        let unspellable = |text: &str| WriteError::Unspellable {
            record: record.name.clone(),
            text: text.to_owned(),
        };
        let indent = "\t".repeat(depth);
        let name = &record.name;
        self.text += &indent;
        if !name.is_empty()
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-()".contains(&byte))
        {
            self.text += name;
        } else if name.contains('"') {
            return Err(unspellable(name));
        } else {
            self.text += &format!("\"{name}\"");
        }
        self.text += ": ";
        for (place, value) in record.values.iter().enumerate() {
            self.text += if place == 0 { "" } else { ", " };
            self.value(value, &indent).map_err(|text| unspellable(&text))?;
        }
        if !record.children.is_empty() {
            self.text += " {\n";
            record.children.iter().try_for_each(|child| self.record(child, depth + 1))?;
            self.text += &format!("{indent}}}");
        }
        self.text.push('\n');
        Ok(())
    }

    /// Fails with the text that it cannot spell.
    fn value(&mut self, value: &OwnedValue, indent: &str) -> Result<(), String> {
        match value {
            OwnedValue::Char(letter) if letter.is_ascii_alphabetic() => {
                self.text.push((*letter).into())
            }
            OwnedValue::Char(number) => self.number(number),
            OwnedValue::I16(number) => self.number(number),
            OwnedValue::I32(number) => self.number(number),
            OwnedValue::I64(number) => self.number(number),
            OwnedValue::F32(number) => self.number(&f64::from(*number)),
            OwnedValue::F64(number) => self.number(number),
            OwnedValue::Text(text) => self.string(text)?,
            OwnedValue::Label { class, name } => self.string(&format!("{class}::{name}"))?,
            OwnedValue::Bytes(bytes) => self.string(&BASE64_STANDARD.encode(bytes))?,
            OwnedValue::I32Array(numbers) => self.array(numbers, indent),
            OwnedValue::I64Array(numbers) => self.array(numbers, indent),
            OwnedValue::F32Array(numbers) => self.array(numbers, indent),
            OwnedValue::F64Array(numbers) => self.array(numbers, indent),
        }
        Ok(())
    }

    /// `Debug` gives the shortest digits that read back the same.
    fn number(&mut self, number: &dyn Debug) {
        write!(self.text, "{number:?}").expect("writing to a string cannot fail");
    }

    fn string(&mut self, text: &str) -> Result<(), String> {
        let mut escaped = text.to_owned();
        for (code, byte) in ESCAPES.map(|(code, byte)| (String::from_utf8_lossy(code), byte)) {
            if text.contains(&*code) {
                return Err(text.to_owned());
            }
            escaped = escaped.replace(char::from(byte), &code);
        }
        self.text += &format!("\"{escaped}\"");
        Ok(())
    }

    fn array<T: Debug>(&mut self, numbers: &[T], indent: &str) {
        let has_braces = self.version >= ARRAY_VERSION;
        if has_braces {
            self.text += &format!("*{} {{\n{indent}\ta: ", numbers.len());
        }
        for (place, number) in numbers.iter().enumerate() {
            self.text += match place {
                0 => "",
                _ if place % NUMBERS_PER_LINE == 0 => ",\n",
                _ => ",",
            };
            self.number(number);
        }
        if has_braces {
            self.text += &format!("\n{indent}}}");
        }
    }
}
