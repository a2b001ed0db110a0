//! `spinney view`: serves a page that draws models or a world.
//!
//! Work is done only inside a request, so with no page open nothing is built or planted.

mod files;
mod folder;
mod http;
mod ktx2;
mod loader;
mod model;
mod page;
mod session;
mod world;

use std::path::PathBuf;
use std::process::ExitCode;

use self::loader::Loader;
use self::page::Page;
use self::session::Session;
use crate::Host;
use crate::output;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A model, a folder of models, a build folder or a world file
    path: PathBuf,
    /// The port to listen on, for this machine only [default: any that is free]
    #[arg(long, value_name = "N", default_value_t = 0, hide_default_value = true)]
    port: u16,
    /// Only print the page's address
    #[arg(long)]
    no_open: bool,
    /// A copy of the npm package `three`, to draw with [default: load it from a public CDN]
    #[arg(long, value_name = "DIR", env = "SPINNEY_THREE")]
    three: Option<PathBuf>,
    /// The folder of source models [default: from spinney.toml, or else the model's]
    #[arg(long, value_name = "DIR")]
    content: Option<PathBuf>,
    /// A folder or VPK of compiled materials, or a gameinfo.gi; repeat it for more, in the order of search
    #[arg(long, value_name = "PATH")]
    game: Vec<PathBuf>,
    #[command(flatten)]
    confine: crate::limits::Confine,
}

/// Runs until it is interrupted.
pub(crate) fn run(args: Args, host: Option<&dyn Host>) -> anyhow::Result<ExitCode> {
    let page = Page::new(args.three)?;
    if let Some(cdn) = page.cdn() {
        output::note(format_args!(
            "the page loads three.js from {cdn}; without the internet, name a copy with --three"
        ));
    }
    let loader = Loader {
        content: args.content,
        game: args.game,
        confine: args.confine.folder,
        host,
        temporary_out: None,
    };
    let mut session = Session::open(&args.path, loader)?;
    let (address, calls) = http::serve(args.port, page)?;
    let url = format!("http://{address}/");
    output::print(|stdout| writeln!(stdout, "{url}"))?;
    if !args.no_open
        && let Err(cause) = open::that_detached(&url)
    {
        output::warning(format_args!("cannot open a browser ({cause}); go to {url}"));
    }
    output::note("showing it there; Ctrl-C stops");
    // Scripts belong to this thread, so the server's threads hand their requests over.
    for call in calls {
        let reply = session.answer(&call.path, &call.query);
        call.finish(reply);
    }
    Ok(ExitCode::SUCCESS)
}
