//! The file's binary data, and the limit on what may be unpacked from it.

use std::borrow::Cow;
use std::cell::Cell;
use std::collections::HashMap;
use std::io;

use spinney_scene::{Budget, Limit};

use super::uri::{self, Uri};
use super::{Field, ReadErrorKind, Result, draco, meshopt};

/// Smaller files are not worth comparing with each other.
const LARGE_FILE_BYTES: usize = 1 << 20;

pub(super) struct Buffers<'a> {
    /// Each file is here once, however many buffers name it.
    contents: Vec<Cow<'a, [u8]>>,
    content_of_buffer: Vec<usize>,
    /// The views that meshopt had compressed, by their [address](Field::address).
    decoded_views: HashMap<usize, Vec<u8>>,
    pub(super) draco: draco::Decoded,
    pub(super) budget: Budget,
    pub(super) replaced_numbers: Cell<bool>,
}

impl<'a> Buffers<'a> {
    pub(super) fn load(
        root: Field<'_>,
        mut chunk: Option<&'a [u8]>,
        mut budget: Budget,
        read_buffer: &mut dyn FnMut(&str) -> io::Result<Option<Vec<u8>>>,
    ) -> Result<Self> {
        let (mut contents, mut content_of_buffer) = (Vec::<Cow<'a, [u8]>>::new(), Vec::new());
        let (mut files, mut large_files) = (HashMap::new(), Vec::new());
        let has_meshopt = root.list("bufferViews")?.any(|view| meshopt::extension(view).is_some());
        for buffer in root.list("buffers")? {
            let next = contents.len();
            // Such a buffer is for readers without meshopt, and often has no bytes anywhere.
            let is_fallback =
                meshopt::extension(buffer).is_some_and(|it| it.json["fallback"] == true);
            let has_uri = buffer.get("uri").is_some();
            let chunk = chunk.take_if(|_| !has_uri && !is_fallback);
            if chunk.is_some() || is_fallback || has_meshopt && !has_uri {
                contents.push(Cow::Borrowed(chunk.unwrap_or_default()));
                content_of_buffer.push(next);
                continue;
            }
            let uri = buffer.need("uri")?;
            let bytes = match uri::parse(uri.text()?).map_err(|kind| uri.error(kind))? {
                Uri::Data(bytes) => bytes,
                Uri::Path(path) => {
                    if let Some(&known) = files.get(&path) {
                        content_of_buffer.push(known);
                        continue;
                    }
                    let bytes = file(path.clone(), read_buffer).map_err(|kind| uri.error(kind))?;
                    uri.within(budget.add_linked_file(&bytes))?;
                    // One file may go by many spellings.
                    let is_same = |&known: &usize| contents[known] == bytes;
                    let known = large_files.iter().copied().find(is_same);
                    files.insert(path, known.unwrap_or(next));
                    if let Some(known) = known {
                        content_of_buffer.push(known);
                        continue;
                    }
                    large_files.extend((bytes.len() > LARGE_FILE_BYTES).then_some(next));
                    bytes
                }
            };
            contents.push(Cow::Owned(bytes));
            content_of_buffer.push(next);
        }
        let (decoded_views, draco, replaced_numbers) = Default::default();
        let mut buffers =
            Self { contents, content_of_buffer, decoded_views, draco, budget, replaced_numbers };
        buffers.decode_views(root)?;
        buffers.draco = draco::Decoded::of(root, &buffers)?;
        Ok(buffers)
    }

    fn decode_views(&mut self, root: Field<'_>) -> Result<()> {
        for view in root.list("bufferViews")? {
            let Some(field) = meshopt::extension(view) else { continue };
            let (count, stride) =
                (field.need("count")?.count()?, field.need("byteStride")?.count()?);
            self.claim(field, count, stride)?;
            let bytes = meshopt::decode(field, self.stored(field)?, count, stride)?;
            self.decoded_views.insert(view.address(), bytes);
        }
        Ok(())
    }

    /// The bytes of an entry of `bufferViews`.
    pub(super) fn view(&self, view: Field<'_>) -> Result<&[u8]> {
        match self.decoded_views.get(&view.address()) {
            Some(bytes) => Ok(bytes),
            None => self.stored(view),
        }
    }

    fn stored(&self, view: Field<'_>) -> Result<&[u8]> {
        let content = *view.need("buffer")?.pick(&self.content_of_buffer, "buffers")?;
        part(view, &self.contents[content], view.need("byteLength")?.count()?)
    }

    /// Comes before every allocation whose size the file chooses. Accessors may overlap or have no
    /// data, so a small file can describe any amount.
    pub(super) fn claim(&self, owner: Field<'_>, count: usize, item_bytes: usize) -> Result<()> {
        owner.within(self.budget.claim(Limit::UnpackedBytes, count.saturating_mul(item_bytes)))
    }
}

/// The `length` bytes from the `byteOffset` of `owner`.
pub(super) fn part<'b>(owner: Field<'_>, bytes: &'b [u8], length: usize) -> Result<&'b [u8]> {
    let start = owner.or("byteOffset", Field::count, 0)?;
    let needed = start.saturating_add(length);
    let beyond = || owner.error(ReadErrorKind::OutOfBounds { needed, available: bytes.len() });
    bytes.get(start..needed).ok_or_else(beyond)
}

fn file(
    path: String,
    read_buffer: &mut dyn FnMut(&str) -> io::Result<Option<Vec<u8>>>,
) -> Result<Vec<u8>, ReadErrorKind> {
    match read_buffer(&path) {
        Ok(bytes) => bytes.ok_or(ReadErrorKind::BufferNotFound { path }),
        Err(cause) => Err(ReadErrorKind::BufferUnreadable { path, cause }),
    }
}
