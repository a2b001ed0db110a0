//! The progress bar. It shows only on a terminal.

use indicatif::{ProgressBar, ProgressStyle};
use spinney_pipeline::Progress;

use crate::output;

pub(super) struct Bar(ProgressBar);

impl Bar {
    pub(super) fn new() -> Self {
        let style = ProgressStyle::with_template("[{bar:30}] {pos}/{len} {wide_msg}")
            .expect("the template is sound");
        let bar = if output::is_quiet() { ProgressBar::hidden() } else { ProgressBar::no_length() };
        Self(bar.with_style(style.progress_chars("=> ")))
    }

    pub(super) fn show(&self, progress: Progress<'_>) {
        match progress {
            Progress::Waiting => {
                output::note("waiting for another build of this output folder to end")
            }
            Progress::Found(count) => self.0.set_length(count as u64),
            Progress::Building(source) => self.0.set_message(spinney_text::printable(source)),
            Progress::Texture(picture) => {
                self.0.set_message(format!("texture of {}", spinney_text::printable(picture)));
            }
            Progress::Finished(_) => self.0.inc(1),
            _ => {}
        }
    }

    pub(super) fn clear(&self) {
        self.0.finish_and_clear();
    }
}
