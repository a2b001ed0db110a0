//! The switches that say how far a model is trusted.

use std::path::{Path, PathBuf};

use anyhow::Context;
use spinney_import::{BesideModel, Limit, Options};

#[derive(clap::Args)]
#[group(skip)]
pub(crate) struct Args {
    #[command(flatten)]
    confine: Confine,
    #[arg(long = "limit", value_name = "NAME=VALUE", value_parser = setting, help = help())]
    limits: Vec<(Limit, u64)>,
}

#[derive(clap::Args)]
#[group(skip)]
pub(crate) struct Confine {
    /// Read a model's textures from this folder and below, and no linked file from elsewhere [default: the content of the nearest spinney.toml, or else the model's folder and its texture folders]
    #[arg(long = "confine", value_name = "DIR")]
    pub(crate) folder: Option<PathBuf>,
}

impl Args {
    pub(crate) fn apply(&self, mut options: Options) -> anyhow::Result<Options> {
        for &(limit, value) in &self.limits {
            options.limits.set(limit.name(), value)?;
        }
        Ok(options)
    }

    pub(crate) fn files(&self, model: &Path) -> anyhow::Result<BesideModel> {
        Ok(spinney_pipeline::linked_files(model, self.confine.folder.as_deref())?)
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
