//! The host's file system.

use std::ffi::{CStr, c_char, c_void};
use std::path::Path;

use spinney_vegetation::glam::DVec3;
use spinney_world::{Host, HostError};

use crate::arena::c_string;
use crate::status::{Failure, SpinneyStatus, bad_argument, given, guard, slice};

/// Takes the bytes of one file. It is valid only during the callback that got it.
pub struct SpinneySink(Vec<u8>);

/// How the library reads files. It is used only during the call that it is given to, on that thread.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct SpinneyFiles {
    /// Gives the whole file to `spinney_sink_write`, and returns whether it could. `path` starts as
    /// the path that the host gave does, and has `/` between its parts.
    pub read: Option<
        unsafe extern "C" fn(
            user: *mut c_void,
            path: *const c_char,
            sink: *mut SpinneySink,
        ) -> bool,
    >,
    /// Passed to `read`. It may be null.
    pub user: *mut c_void,
}

/// Appends a copy of `size` bytes. `bytes` may be null if that is 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spinney_sink_write(
    sink: Option<&mut SpinneySink>,
    bytes: *const c_void,
    size: usize,
) -> SpinneyStatus {
    guard(|| {
        // SAFETY: the header asks for valid pointers.
        let bytes = unsafe { slice(bytes.cast::<u8>(), size, "bytes") }?;
        given(sink, "sink")?.0.extend_from_slice(bytes);
        Ok(())
    })
}

/// Reads the file that a function was asked for.
///
/// # Safety
///
/// `path` is null or a string that outlives `'a`.
pub(crate) unsafe fn open<'a>(
    files: Option<&SpinneyFiles>,
    path: *const c_char,
) -> Result<(SpinneyFiles, &'a Path, Vec<u8>), Failure> {
    let mut files = *given(files, "files")?;
    given(files.read, "files.read")?;
    given((!path.is_null()).then_some(()), "path")?;
    // SAFETY: it is not null, and the caller vouches for the rest.
    let path = Path::new(
        unsafe { CStr::from_ptr(path) }
            .to_str()
            .map_err(|_| bad_argument("`path` is not UTF-8"))?,
    );
    let bytes = files
        .bytes(path)
        .map_err(|cause| crate::status::failed(format_args!("{}: {cause}", path.display())))?;
    Ok((files, path, bytes))
}

impl Host for SpinneyFiles {
    fn bytes(&mut self, path: &Path) -> Result<Vec<u8>, HostError> {
        let (path, mut sink) = (
            c_string(&path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")),
            SpinneySink(Vec::new()),
        );
        // SAFETY: both pointers outlive the call, and the host vouches for its function.
        let is_read =
            self.read.is_some_and(|read| unsafe { read(self.user, path.as_ptr(), &raw mut sink) });
        if is_read { Ok(sink.0) } else { Err("the host cannot read it".into()) }
    }

    fn triangles(&mut self, _: &Path) -> Result<Vec<[DVec3; 3]>, HostError> {
        Err("this library reads no model; list the world under `worlds` in spinney.toml, and load what the build makes of it".into())
    }
}
