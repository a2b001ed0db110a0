//! Heightmaps that a terrain tool has cut into tiles.

use std::path::PathBuf;

use super::{Resolver, unusable};
use crate::error::Result;
use crate::file;
use crate::node::Node;
use crate::{Picture, Samples};

/// Also ends the search under a host for which every file exists.
const MOST_TILES_PER_SIDE: usize = 256;

/// How a tool numbers its tiles: from 0 or 1, and with how many digits.
#[derive(Clone, Copy)]
struct Numbering {
    first: usize,
    digits: usize,
}

pub(crate) fn is_pattern(name: &str) -> bool {
    name.contains("{x}") || name.contains("{y}")
}

impl Resolver<'_> {
    /// The heights of one file, or of all the tiles that its name stands for.
    pub(super) fn joined_heights(
        &mut self,
        keys: &file::Picture,
        shares_edges: bool,
        at: Node<'_>,
    ) -> Result<Picture> {
        if !is_pattern(&keys.file.0) {
            return self.heights(&self.path(&keys.file.0, at)?, keys.size, at);
        }
        let (paths, across) = self.find_tiles(&keys.file.0, at)?;
        let mut tiles: Vec<Picture> = Vec::new();
        for path in &paths {
            let tile = self.heights(path, keys.size, at)?;
            let form =
                |it: &Picture| (it.columns, it.rows(), matches!(it.samples, Samples::Floats(_)));
            if tiles.first().is_some_and(|first| form(first) != form(&tile)) {
                let cause = format!(
                    "its size or its kind of values differs from that of {}",
                    paths[0].display()
                );
                return Err(unusable(path, cause.into(), at));
            }
            tiles.push(tile);
        }

        let (width, overlap) = (tiles[0].columns, usize::from(shares_edges));
        let (mut integers, mut floats) = (Vec::new(), Vec::new());
        for tile in tiles {
            match tile.samples {
                Samples::Integers(all) => integers.push(all),
                Samples::Floats(all) => floats.push(all),
            }
        }
        let samples = if floats.is_empty() {
            Samples::Integers(join(&integers, across, width, overlap))
        } else {
            Samples::Floats(join(&floats, across, width, overlap))
        };
        Ok(Picture { columns: across * (width - overlap) + overlap, channels: 1, samples })
    }

    /// Their paths row by row, and how many make a row. One that is missing among the others is
    /// listed too, and fails when it is read.
    fn find_tiles(&mut self, pattern: &str, at: Node<'_>) -> Result<(Vec<PathBuf>, usize)> {
        // Checked once, since numbers make no path invalid.
        self.path(pattern, at)?;
        let folder = self.folder;
        let path = |Numbering { first, digits }: Numbering, x: usize, y: usize| {
            let [x, y] = [x, y].map(|index| format!("{:0digits$}", first + index));
            crate::host::locate(folder, &pattern.replace("{x}", &x).replace("{y}", &y))
        };
        let numberings = [0, 1].map(|first| [1, 2, 3].map(|digits| Numbering { first, digits }));
        let mut has_start = |&numbering: &Numbering| {
            [(0, 0), (1, 0), (0, 1)].iter().any(|&(x, y)| self.host.exists(&path(numbering, x, y)))
        };
        let numbering = numberings
            .as_flattened()
            .iter()
            .copied()
            .find(&mut has_start)
            .unwrap_or(numberings[0][0]);

        // It grows while the next two columns or rows have any tile, so that a gap ends nothing.
        let most =
            ["{x}", "{y}"].map(|axis| if pattern.contains(axis) { MOST_TILES_PER_SIDE } else { 1 });
        let mut counts = [1, 1];
        loop {
            let before = counts;
            for axis in [0, 1] {
                let [own, other] = [counts[axis], counts[1 - axis]];
                let mut next = (own..most[axis].min(own + 2))
                    .flat_map(|along| (0..other).map(move |side| [along, side]));
                if next
                    .any(|place| self.host.exists(&path(numbering, place[axis], place[1 - axis])))
                {
                    counts[axis] += 1;
                }
            }
            if counts == before {
                break;
            }
        }
        let places = (0..counts[1]).flat_map(|y| (0..counts[0]).map(move |x| (x, y)));
        Ok((places.map(|(x, y)| path(numbering, x, y)).collect(), counts[0]))
    }
}

/// Of a row or column that two tiles have in common, the earlier tile's counts.
fn join<T: Copy>(tiles: &[Vec<T>], across: usize, width: usize, overlap: usize) -> Vec<T> {
    let mut all = Vec::with_capacity(tiles.len() * tiles[0].len());
    for (y, band) in tiles.chunks(across).enumerate() {
        for row in overlap.min(y)..band[0].len() / width {
            for (x, tile) in band.iter().enumerate() {
                all.extend(&tile[row * width..][overlap.min(x)..width]);
            }
        }
    }
    all
}
