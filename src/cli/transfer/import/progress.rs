//! Reading a source ahead of the importer, with a progress bar on a terminal if it takes long.

use std::{
    io::Seek,
    sync::mpsc,
    thread,
    time::{Duration, Instant},
};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

use crate::{
    model::{Result, import::Record},
    transfer::{Records, source::Extent},
};

const BATCH: usize = 256;
const PATIENCE: Duration = Duration::from_millis(300);

/// Gives `import` the records, which another thread parses while this one writes.
pub(super) fn follow<T>(
    mut records: Records,
    extent: &Extent,
    shown: bool,
    import: impl FnOnce(&mut dyn Iterator<Item = Result<Record>>) -> T,
) -> T {
    let length = match extent {
        Extent::Bytes(file) => file.metadata().map_or(0, |file| file.len()),
        Extent::Records(count) => *count as u64,
    };
    let style = ProgressStyle::with_template("{msg} {wide_bar} {percent:>3}%")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    let bar = ProgressBar::with_draw_target(Some(length), ProgressDrawTarget::hidden());
    let bar = bar.with_style(style).with_message("Reading").with_finish(ProgressFinish::AndClear);
    let mut due = shown.then(|| Instant::now() + PATIENCE);
    let (sender, batches) = mpsc::sync_channel(2);
    thread::scope(|scope| {
        let bar = &bar;
        scope.spawn(move || {
            for read in (0..).step_by(BATCH) {
                let batch: Vec<_> = records.by_ref().take(BATCH).collect();
                if batch.is_empty() || sender.send(batch).is_err() {
                    return bar.set_message("Linking and indexing");
                }
                if due.take_if(|due| *due <= Instant::now()).is_some() {
                    bar.set_draw_target(ProgressDrawTarget::stderr());
                }
                bar.set_position(match extent {
                    Extent::Bytes(file) => (&*file).stream_position().unwrap_or(0),
                    Extent::Records(_) => read,
                });
            }
        });
        import(&mut batches.into_iter().flatten())
    })
}
