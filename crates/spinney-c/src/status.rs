//! Errors, and the checks that every function makes.

use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::arena::c_string;

/// How a call ended.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SpinneyStatus {
    /// It did what it says.
    Ok,
    /// A pointer was null, or a number out of range.
    BadArgument,
    /// A file is missing or damaged, or a fill has failed.
    Failed,
    /// A fault in the library. Free the handle, and please report it.
    Panicked,
}

pub(crate) struct Failure(SpinneyStatus, String);

thread_local!(static LAST_ERROR: RefCell<CString> = RefCell::default());

/// Why this thread's last failed call failed, with the file and the place. It is never null, and
/// stays valid until the thread's next failure.
#[unsafe(no_mangle)]
pub extern "C" fn spinney_last_error() -> *const c_char {
    LAST_ERROR.try_with(|it| it.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

pub(crate) fn bad_argument(cause: impl ToString) -> Failure {
    Failure(SpinneyStatus::BadArgument, cause.to_string())
}

pub(crate) fn failed(cause: impl ToString) -> Failure {
    Failure(SpinneyStatus::Failed, cause.to_string())
}

pub(crate) fn given<T>(pointer: Option<T>, name: &str) -> Result<T, Failure> {
    pointer.ok_or_else(|| bad_argument(format_args!("`{name}` is null")))
}

pub(crate) fn guard(body: impl FnOnce() -> Result<(), Failure>) -> SpinneyStatus {
    let result = catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|panic| {
        let text = panic
            .downcast_ref::<String>()
            .map(String::as_str)
            .or(panic.downcast_ref::<&str>().copied());
        Err(Failure(SpinneyStatus::Panicked, text.unwrap_or("a panic").to_owned()))
    });
    let Err(Failure(status, message)) = result else { return SpinneyStatus::Ok };
    // This fails only while the thread ends, when nobody is left to ask.
    let _ = LAST_ERROR.try_with(|it| it.replace(c_string(&message)));
    status
}

/// Gives the caller a new handle, or null.
pub(crate) fn create<T>(
    result: Option<&mut MaybeUninit<Option<Box<T>>>>,
    make: impl FnOnce() -> Result<T, Failure>,
) -> SpinneyStatus {
    guard(|| {
        let slot = given(result, "result")?.write(None);
        *slot = Some(Box::new(make()?));
        Ok(())
    })
}

pub(crate) fn free<T>(handle: Option<Box<T>>) {
    guard(|| {
        drop(handle);
        Ok(())
    });
}

/// Null is an empty array.
///
/// # Safety
///
/// Any other `first` must point to `count` items that outlive `'a`.
pub(crate) unsafe fn slice<'a, T>(
    first: *const T,
    count: usize,
    name: &str,
) -> Result<&'a [T], Failure> {
    if count == 0 {
        return Ok(&[]);
    }
    given((!first.is_null()).then_some(()), name)?;
    // SAFETY: it is not null, and the caller vouches for the rest.
    Ok(unsafe { std::slice::from_raw_parts(first, count) })
}

/// The same for a buffer to write.
///
/// # Safety
///
/// As for [`slice`], and nothing else may use it.
pub(crate) unsafe fn buffer<'a, T>(
    first: *mut T,
    capacity: usize,
    name: &str,
) -> Result<&'a mut [MaybeUninit<T>], Failure> {
    if capacity == 0 {
        return Ok(&mut []);
    }
    given((!first.is_null()).then_some(()), name)?;
    // SAFETY: it is not null, and the caller vouches for the rest.
    Ok(unsafe { std::slice::from_raw_parts_mut(first.cast(), capacity) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_status_and_a_message() {
        assert_eq!(guard(|| panic!("sector {} is gone", 7)), SpinneyStatus::Panicked);
        LAST_ERROR.with_borrow(|it| assert_eq!(it.to_str(), Ok("sector 7 is gone")));
    }
}
