//! Mod-relative paths over CONTENT and GAME folders, with a record of every probe.
