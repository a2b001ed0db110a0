use bytemuck::Pod;
use zlib_rs::{DeflateConfig, compress_bound, compress_slice};

use super::{ARRAY_VERSION, Format, OwnedRecord, OwnedValue, WriteError};
use crate::Encoding;
use crate::binary::{MAGIC, WIDE_VERSION};

/// What ends every file that Autodesk's tools write.
const FOOTER_END: [u8; 16] = 0xF85A_8C6A_DEF5_D97E_ECE9_0CE3_758F_290B_u128.to_be_bytes();

pub(super) fn write(records: &[OwnedRecord], format: Format) -> Result<Vec<u8>, WriteError> {
    let mut writer = Writer { bytes: MAGIC.to_vec(), format };
    writer.bytes.push((format.encoding == Encoding::BinaryBigEndian).into());
    writer.numbers(&[format.version]);
    writer.list(records)?;
    writer.zeros(16 + (writer.bytes.len().wrapping_neg() % 16) + 4);
    writer.numbers(&[format.version]);
    writer.zeros(120);
    writer.bytes.extend(FOOTER_END);
    Ok(writer.bytes)
}

struct Writer {
    bytes: Vec<u8>,
    format: Format,
}

impl Writer {
    fn lengths_size(&self) -> usize {
        if self.format.version >= WIDE_VERSION { 24 } else { 12 }
    }

    fn list(&mut self, records: &[OwnedRecord]) -> Result<(), WriteError> {
        records.iter().try_for_each(|record| self.record(record))?;
        self.zeros(self.lengths_size() + 1);
        Ok(())
    }

    fn record(&mut self, record: &OwnedRecord) -> Result<(), WriteError> {
        let too_long = || WriteError::TooLong { record: record.name.clone() };
        let start = self.bytes.len();
        self.zeros(self.lengths_size());
        self.bytes.push(u8::try_from(record.name.len()).map_err(|_| too_long())?);
        self.bytes.extend(record.name.as_bytes());
        let values_start = self.bytes.len();
        let count: Option<usize> = record.values.iter().map(|value| self.value(value)).sum();
        let values_len = self.bytes.len() - values_start;
        if !record.children.is_empty() {
            self.list(&record.children)?;
        }

        // The lengths are known only now: write them at the end, and move them into place.
        let end = self.bytes.len();
        for length in [end, count.ok_or_else(too_long)?, values_len] {
            if self.format.version >= WIDE_VERSION {
                self.numbers(&[length as u64]);
            } else {
                self.length(length).ok_or_else(too_long)?;
            }
        }
        self.bytes.copy_within(end.., start);
        self.bytes.truncate(end);
        Ok(())
    }

    /// Returns how many values it came to, or nothing if it is too long.
    fn value(&mut self, value: &OwnedValue) -> Option<usize> {
        match value {
            OwnedValue::Char(number) => self.scalars(b'C', &[*number]),
            OwnedValue::I16(number) => self.scalars(b'Y', &[*number]),
            OwnedValue::I32(number) => self.scalars(b'I', &[*number]),
            OwnedValue::I64(number) => self.scalars(b'L', &[*number]),
            OwnedValue::F32(number) => self.scalars(b'F', &[*number]),
            OwnedValue::F64(number) => self.scalars(b'D', &[*number]),
            OwnedValue::Text(text) => self.run(b'S', text.as_bytes()),
            OwnedValue::Label { class, name } => {
                self.run(b'S', format!("{name}\0\x01{class}").as_bytes())
            }
            OwnedValue::Bytes(bytes) => self.run(b'R', bytes),
            OwnedValue::I32Array(numbers) => self.array(b'i', numbers),
            OwnedValue::I64Array(numbers) => self.array(b'l', numbers),
            OwnedValue::F32Array(numbers) => self.array(b'f', numbers),
            OwnedValue::F64Array(numbers) => self.array(b'd', numbers),
        }
    }

    fn scalars<T: Pod>(&mut self, code: u8, numbers: &[T]) -> Option<usize> {
        for &number in numbers {
            self.bytes.push(code);
            self.numbers(&[number]);
        }
        Some(numbers.len())
    }

    fn run(&mut self, code: u8, bytes: &[u8]) -> Option<usize> {
        self.bytes.push(code);
        self.length(bytes.len())?;
        self.bytes.extend(bytes);
        Some(1)
    }

    fn array<T: Pod>(&mut self, code: u8, numbers: &[T]) -> Option<usize> {
        if self.format.version < ARRAY_VERSION {
            return self.scalars(code.to_ascii_uppercase(), numbers);
        }
        let mut plain = Writer { bytes: Vec::new(), format: self.format };
        plain.numbers(numbers);
        let mut data = plain.bytes;
        if self.format.compress_arrays {
            let mut room = vec![0; compress_bound(data.len())];
            let compressed_len = compress_slice(&mut room, &data, DeflateConfig::default()).0.len();
            room.truncate(compressed_len);
            data = room;
        }
        self.bytes.push(code);
        for length in [numbers.len(), self.format.compress_arrays.into(), data.len()] {
            self.length(length)?;
        }
        self.bytes.extend(data);
        Some(1)
    }

    fn length(&mut self, length: usize) -> Option<()> {
        self.numbers(&[u32::try_from(length).ok()?]);
        Some(())
    }

    fn numbers<T: Pod>(&mut self, numbers: &[T]) {
        let start = self.bytes.len();
        self.bytes.extend_from_slice(bytemuck::cast_slice(numbers));
        if (self.format.encoding == Encoding::BinaryBigEndian) != cfg!(target_endian = "big") {
            self.bytes[start..].chunks_exact_mut(size_of::<T>()).for_each(<[u8]>::reverse);
        }
    }

    fn zeros(&mut self, count: usize) {
        self.bytes.resize(self.bytes.len() + count, 0);
    }
}
