use crate::error::{Error, non_negative};
use crate::math::Range;
use crate::world::{Gradient, Modifier, Tag};

/// One kind of thing that a spawner can plant.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Descriptor {
    /// What its instances are called.
    pub name: String,
    /// What the host draws for it. If empty, it claims points and plants nothing.
    pub asset: String,
    /// Its share of the points, 0 or more. One other than 1 makes its area pick by weight.
    pub weight: f64,
    /// Half the diagonal of the asset's bounding box, for [`Radius::Mesh`].
    pub mesh_radius: f64,
    /// Its own values, in place of those of its area's filters and modifiers.
    pub overrides: Overrides,
    is_weighted: bool,
}

/// A descriptor's replacements for the values of filters and modifiers. One that has no filter or
/// modifier of its kind counts by itself.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Overrides {
    /// For [`Filter::altitude`](crate::Filter::altitude).
    pub altitude: Option<Range>,
    /// For [`Filter::slope`](crate::Filter::slope).
    pub slope: Option<Range>,
    /// For [`Filter::surface_mask`](crate::Filter::surface_mask).
    pub surface_mask: Option<TagOverride>,
    /// For [`Filter::surface_depth`](crate::Filter::surface_depth).
    pub surface_depth: Option<(Vec<Tag>, Range)>,
    /// For [`Filter::distance_between`](crate::Filter::distance_between).
    pub radius: Option<Radius>,
    /// For [`Modifier::position`].
    pub position: Option<[Range; 3]>,
    /// For [`Modifier::rotation`].
    pub rotation: Option<[Range; 3]>,
    /// For [`Modifier::scale`].
    pub scale: Option<Range>,
    /// For [`Modifier::slope_alignment`].
    pub slope_alignment: Option<Range>,
}

/// A descriptor's tags for a surface mask filter. The weights stay the filter's.
#[derive(Clone, Debug)]
pub struct TagOverride {
    pub(crate) include: Vec<Tag>,
    pub(crate) exclude: Vec<Tag>,
    pub(crate) keeps_filter_tags: bool,
}

/// The room that an instance of scale 1 keeps around itself.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Radius {
    /// This far, along each axis.
    Meters(f64),
    /// Its descriptor's [`Descriptor::mesh_radius`].
    Mesh,
}

/// Picks among descriptors by weight. Those after the pick remain as fallbacks.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Selector {
    /// Where in the total weight the pick lies. By default, at random.
    pub gradient: Option<Gradient>,
    /// The order in which descriptors are lined up.
    pub sort: Sort,
}

/// The order of descriptors under a selector.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Sort {
    /// As listed.
    #[default]
    None,
    /// Lightest first.
    Ascending,
    /// Heaviest first.
    Descending,
}

impl Descriptor {
    /// A descriptor of weight 1 whose asset is its name.
    pub fn new(name: impl Into<String>) -> Self {
        let name = name.into();
        Self {
            asset: name.clone(),
            name,
            weight: 1.0,
            mesh_radius: 0.0,
            overrides: Overrides::default(),
            is_weighted: false,
        }
    }

    /// Sets the weight, and makes its area pick by weight even if that is 1.
    pub fn with_weight(self, weight: f64) -> Self {
        Self { weight, is_weighted: true, ..self }
    }

    pub(crate) fn has_weight(&self) -> bool {
        self.is_weighted || self.weight != 1.0
    }

    /// Checks that the weight, the radii and the overrides are in range.
    pub fn validate(&self) -> Result<(), Error> {
        non_negative("weight", self.weight)?;
        non_negative("mesh_radius", self.mesh_radius)?;
        let Overrides { radius, scale, slope_alignment, .. } = self.overrides;
        radius.map_or(Ok(()), Radius::validate)?;
        scale.map_or(Ok(()), |range| Modifier::check_scale("scale", range))?;
        slope_alignment.map_or(Ok(()), |range| Modifier::check_alignment("slope_alignment", range))
    }
}

impl Overrides {
    /// Whether it replaces nothing.
    pub fn is_empty(&self) -> bool {
        let Self {
            altitude,
            slope,
            surface_mask,
            surface_depth,
            radius,
            position,
            rotation,
            scale,
            slope_alignment,
        } = self;
        [altitude, slope, scale, slope_alignment].iter().all(|it| it.is_none())
            && position.or(*rotation).is_none()
            && surface_mask.is_none()
            && surface_depth.is_none()
            && radius.is_none()
    }
}

impl TagOverride {
    /// Uses these lists in place of the filter's.
    pub fn replace(include: Vec<Tag>, exclude: Vec<Tag>) -> Self {
        Self { include, exclude, keeps_filter_tags: false }
    }

    /// Adds these lists to the filter's.
    pub fn extend(include: Vec<Tag>, exclude: Vec<Tag>) -> Self {
        Self { include, exclude, keeps_filter_tags: true }
    }
}

impl Radius {
    pub(crate) fn of(self, descriptor: &Descriptor) -> f64 {
        match self {
            Self::Meters(meters) => meters,
            Self::Mesh => descriptor.mesh_radius,
        }
    }

    pub(crate) fn validate(self) -> Result<(), Error> {
        match self {
            Self::Meters(meters) => non_negative("radius", meters),
            Self::Mesh => Ok(()),
        }
    }
}
