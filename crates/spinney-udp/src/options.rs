use crate::UserRule;

/// What [`evaluate`](crate::evaluate) applies besides the scene's own properties.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Options {
    /// The names that mean something.
    pub conventions: Conventions,
    /// The user's own rules, of which the last wins.
    pub rules: Vec<UserRule>,
}

/// The sets of naming conventions, each on or off. By default, all but Godot's are on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Conventions {
    /// `wall_lod1`, `wall_LOD_1` and `wall_phys`.
    pub o3de: bool,
    /// `wall_LOD1`.
    pub unity: bool,
    /// `UCX_`, `UBX_`, `USP_`, `UCP_` and `SOCKET_`.
    pub unreal: bool,
    /// The children of a LodGroup are levels.
    pub lod_group: bool,
    /// `-col`, `-convcol`, `-colonly`, `-convcolonly` and `-noimp`.
    pub godot: bool,
}

impl Default for Conventions {
    fn default() -> Self {
        Self { o3de: true, unity: true, unreal: true, lod_group: true, godot: false }
    }
}
