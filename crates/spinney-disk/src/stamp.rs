//! The metadata that any write to a file changes.

use std::path::Path;
use std::{fs, io};

/// What a file or folder is, and when it was written. Times are nanoseconds since 1970.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Stamp {
    /// The device, or on Windows the volume's serial number.
    pub device: u64,
    /// The inode, or on Windows the file's id.
    pub id: u64,
    /// In bytes.
    pub size: u64,
    /// Programs set this back, as when they copy or unpack.
    pub modified: i128,
    /// The system sets this at every change. `None` where it keeps no such time, as on FAT under Windows.
    pub changed: Option<i128>,
}

#[cfg(unix)]
impl Stamp {
    /// Follows links.
    ///
    /// # Errors
    ///
    /// If nothing is there.
    pub fn of(path: &Path) -> io::Result<Self> {
        use std::os::unix::fs::MetadataExt;

        let found = fs::metadata(path)?;
        let time = |seconds: i64, rest: i64| i128::from(seconds) * 1_000_000_000 + i128::from(rest);
        Ok(Self {
            device: found.dev(),
            id: found.ino(),
            size: found.size(),
            modified: time(found.mtime(), found.mtime_nsec()),
            changed: Some(time(found.ctime(), found.ctime_nsec())),
        })
    }
}

#[cfg(windows)]
impl Stamp {
    /// Follows links.
    ///
    /// # Errors
    ///
    /// If nothing is there.
    pub fn of(path: &Path) -> io::Result<Self> {
        use std::os::windows::fs::OpenOptionsExt;
        use std::os::windows::io::AsRawHandle;

        use windows_sys::Win32::Storage::FileSystem as system;

        /// Windows counts in steps of 100 ns, from 1601.
        const STEPS_UNTIL_1970: i128 = 116_444_736_000_000_000;

        // Asking for no access hinders no writer, and the flag allows a folder.
        let file = fs::File::options()
            .access_mode(0)
            .custom_flags(system::FILE_FLAG_BACKUP_SEMANTICS)
            .open(path)?;
        let found = winapi_util::file::information(&file)?;
        let mut times = system::FILE_BASIC_INFO::default();
        #[expect(unsafe_code)]
        // SAFETY: the handle is open, and the buffer has the type and the size that its class asks for.
        let succeeded = unsafe {
            system::GetFileInformationByHandleEx(
                file.as_raw_handle(),
                system::FileBasicInfo,
                (&raw mut times).cast(),
                size_of_val(&times) as u32,
            )
        };
        let time = |steps: i128| (steps - STEPS_UNTIL_1970) * 100;
        Ok(Self {
            device: found.volume_serial_number(),
            id: found.file_index(),
            size: found.file_size(),
            modified: time(found.last_write_time().unwrap_or_default().into()),
            changed: (succeeded != 0 && times.ChangeTime != 0)
                .then(|| time(times.ChangeTime.into())),
        })
    }
}

#[cfg(test)]
mod tests {
    use std::time::SystemTime;

    use super::*;

    #[test]
    fn a_file_that_takes_anothers_place_has_another_id() {
        let folder = tempfile::tempdir().unwrap();
        let [old, new] = ["old", "new"].map(|name| folder.path().join(name));
        fs::write(&old, "one").unwrap();
        fs::write(&new, "two").unwrap();
        let before = Stamp::of(&old).unwrap();
        fs::rename(&new, &old).unwrap();
        let after = Stamp::of(&old).unwrap();
        assert_ne!(after.id, before.id);
        assert_eq!((after.size, after.device), (3, Stamp::of(folder.path()).unwrap().device));

        let modified = old
            .metadata()
            .unwrap()
            .modified()
            .unwrap()
            .duration_since(SystemTime::UNIX_EPOCH)
            .unwrap();
        assert_eq!(after.modified, modified.as_nanos() as i128);
        assert!(after.changed.unwrap() >= after.modified);
    }
}
