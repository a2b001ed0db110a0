//! Pictures as heightmaps and image gradients.

use std::path::Path;

use spinney_vegetation::{Range, Raster, Surface};

use super::budget::Limit;
use super::{Data, Resolver, unusable};
use crate::error::Result;
use crate::file::{self, Channel};
use crate::node::Node;
use crate::{Picture, Samples};

impl Resolver<'_> {
    pub(super) fn mask(
        &mut self,
        keys: &file::Picture,
        channel: Channel,
        table: Node<'_>,
    ) -> Result<Raster> {
        let at = table.get("file");
        let picture = self.picture(&self.path(&keys.file.0, at)?, keys.size, at)?;
        if matches!(channel, Channel::A) && !picture.has_alpha() {
            let message = format!(
                "{} has no alpha, so this gradient is 1 all over it; did you mean `channel = \"r\"`?",
                keys.file.0
            );
            self.notes.warnings.push((table.get("channel").offset, message));
        }
        self.raster(picture.channel(channel as usize), keys, table)
    }

    pub(super) fn heightmap(
        &mut self,
        keys: &file::Picture,
        range: Option<Range>,
        shares_edges: bool,
        table: Node<'_>,
    ) -> Result<Surface> {
        let picture = self.joined_heights(keys, shares_edges, table.get("file"))?;
        if range.is_none() && matches!(picture.samples, Samples::Integers(_)) {
            return Err(table.missing("range"));
        }
        let raster = self.raster(picture, keys, table)?;
        table.check(Surface::heightmap(raster, range.unwrap_or(Range::UNIT)))
    }

    /// The one channel of a heightmap's file.
    pub(super) fn heights(
        &mut self,
        path: &Path,
        size: Option<[u32; 2]>,
        at: Node<'_>,
    ) -> Result<Picture> {
        let picture = self.picture(path, size, at)?;
        if !picture.is_gray() {
            return Err(unusable(
                path,
                "a heightmap must be gray, and this is in color".into(),
                at,
            ));
        }
        let mut heights = picture.channel(0);
        if let Samples::Floats(all) = &mut heights.samples {
            // Surveys mark a place without data by about the largest float.
            all.iter_mut().filter(|it| it.abs() > 1e30).for_each(|it| *it = f32::NAN);
        }
        Ok(heights)
    }

    fn picture(&mut self, path: &Path, size: Option<[u32; 2]>, at: Node<'_>) -> Result<Picture> {
        let bytes = self.bytes(path, at)?;
        let mut claim = Ok(());
        let known = Picture::read(&bytes, path, size, &mut |pixels| {
            claim = self.budget.claim(Limit::Pixels, pixels, at);
            claim.is_ok()
        });
        claim?;
        if let Some(picture) = known.map_err(|cause| unusable(path, cause, at))? {
            return Ok(picture);
        }
        let decoded = self.host.decode(&bytes, self.budget.left(Limit::Pixels) as u64);
        let picture = decoded.map_err(|cause| unusable(path, cause, at))?;
        if picture.rows() == 0 {
            return Err(unusable(path, "it was decoded to no whole rows".into(), at));
        }
        self.budget.claim(Limit::Pixels, (picture.rows() * picture.columns) as f64, at)?;
        Ok(picture)
    }

    fn raster(&mut self, gray: Picture, keys: &file::Picture, table: Node<'_>) -> Result<Raster> {
        self.note(table.get("file"), || Data::Picture(gray.clone()));
        let (min, max) = (keys.min.into(), keys.max.into());
        table.check(match gray.samples {
            Samples::Integers(all) => Raster::new(all, gray.columns, min, max),
            Samples::Floats(all) => Raster::from_floats(all, gray.columns, min, max),
        })
    }
}
