//! An entry's file: a line with the format and the next line's hash, a line of JSON, and then the
//! products' bytes.

use std::borrow::Cow;

use std::io::{BufRead, BufReader, Read};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::record::is_product_path;
use crate::{ErrorKind, Fingerprint, Input, Product};

const FORMAT: &str = "spinney cache 1";

/// A job as a [`Cache`](crate::Cache) had it.
#[derive(Debug, PartialEq)]
#[non_exhaustive]
pub struct Entry<T> {
    /// What it looked at.
    pub inputs: Vec<Input>,
    /// What it made.
    pub products: Vec<Product>,
    /// What the caller stored with it.
    pub summary: T,
}

#[derive(Serialize, Deserialize)]
struct Header<'a, T> {
    key: Fingerprint,
    inputs: Cow<'a, [Input]>,
    products: Vec<Listed>,
    summary: T,
}

#[derive(Serialize, Deserialize)]
struct Listed {
    path: String,
    bytes: u64,
    fingerprint: Fingerprint,
}

/// The file's name, and all of it that comes before the products.
pub(super) fn head<T: Serialize>(
    key: Fingerprint,
    inputs: &[Input],
    products: &[Product],
    summary: &T,
) -> serde_json::Result<(Fingerprint, Vec<u8>)> {
    let list = |Product { path, bytes }: &Product| Listed {
        path: path.clone(),
        bytes: bytes.len() as u64,
        fingerprint: Fingerprint::of(bytes),
    };
    let products = products.iter().map(list).collect();
    let mut header = serde_json::to_vec(&Header { key, inputs: inputs.into(), products, summary })?;
    header.push(b'\n');
    let name = Fingerprint::of(&serde_json::to_vec(inputs)?);
    Ok((name, [first_line(&header).into_bytes(), header].concat()))
}

/// `None` if the entry is for other inputs.
pub(super) fn read<T: DeserializeOwned>(
    file: impl Read,
    key: Fingerprint,
    observe: &dyn Fn(&Input) -> Option<Fingerprint>,
) -> Result<Option<Entry<T>>, ErrorKind> {
    let mut file = BufReader::new(file);
    let (mut first, mut second) = (Vec::new(), Vec::new());
    for line in [&mut first, &mut second] {
        file.read_until(b'\n', line).map_err(ErrorKind::Read)?;
    }
    let header = (first == first_line(&second).as_bytes())
        .then(|| serde_json::from_slice::<Header<'_, T>>(&second).ok())
        .flatten()
        .filter(|it| it.key == key && it.products.iter().all(|it| is_product_path(&it.path)))
        .ok_or(ErrorKind::Damaged)?;
    if header.inputs.iter().any(|input| observe(input) != input.fingerprint) {
        return Ok(None);
    }
    let read_product = |listed: Listed| {
        let mut bytes = Vec::new();
        file.by_ref().take(listed.bytes).read_to_end(&mut bytes).map_err(ErrorKind::Read)?;
        let is_whole = Fingerprint::of(&bytes) == listed.fingerprint;
        is_whole.then(|| Product::new(listed.path, bytes)).ok_or(ErrorKind::Damaged)
    };
    let products = header.products.into_iter().map(read_product).collect::<Result<_, _>>()?;
    Ok(Some(Entry { inputs: header.inputs.into_owned(), products, summary: header.summary }))
}

fn first_line(header: &[u8]) -> String {
    format!("{FORMAT} {}\n", Fingerprint::of(header))
}
