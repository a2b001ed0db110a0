//! The switches that say how far a model is trusted.

use std::path::{Path, PathBuf};

use anyhow::Context;
use spinney_import::{BesideModel, Imported, Limit, Options};

#[derive(clap::Args)]
#[group(skip)]
pub(crate) struct Args {
    /// Read textures and buffers only from this folder and below
    #[arg(long, value_name = "DIR")]
    confine: Option<PathBuf>,
    #[arg(long = "limit", value_name = "NAME=VALUE", value_parser = setting, help = help())]
    limits: Vec<(Limit, u64)>,
}

impl Args {
    pub(crate) fn import(&self, model: &Path, mut options: Options) -> anyhow::Result<Imported> {
        for &(limit, value) in &self.limits {
            options.limits.set(limit.name(), value)?;
        }
        let mut files = BesideModel::new(model);
        if let Some(folder) = &self.confine {
            files = files.confined_to(folder)?;
        }
        Ok(files.import(&options)?)
    }
}

fn help() -> String {
    let names: Vec<_> = Limit::ALL.iter().map(|limit| limit.name()).collect();
    format!("Change a limit on what the model may ask for [names: {}]", names.join(", "))
}

fn setting(text: &str) -> anyhow::Result<(Limit, u64)> {
    let (name, value) = text.split_once('=').context("expected NAME=VALUE, as in nodes=50000")?;
    let limit = name.trim().parse()?;
    let value = value.trim().replace('_', "").parse().ok();
    Ok((limit, value.context("the value must be a whole number, 0 or more")?))
}
