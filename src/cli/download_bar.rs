//! A progress bar for downloads. It shows only where standard error is a terminal.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use mokxi_runner::Progress;

#[derive(Default)]
pub struct DownloadBar(Option<ProgressBar>);

impl DownloadBar {
    /// Anything but a download's progress takes the bar away, to make room for its own lines.
    pub fn follow(&mut self, progress: &Progress) {
        let &Progress::Downloaded { bytes, total } = progress else { return self.0 = None };
        let bar = self.0.get_or_insert_with(|| {
            let style = ProgressStyle::with_template("{wide_bar} {decimal_bytes} of {decimal_total_bytes}, {eta} left");
            ProgressBar::new(total).with_style(style.expect("it is valid")).with_finish(ProgressFinish::AndClear)
        });
        bar.set_position(bytes);
    }
}
