//! `--watch`: a pass over all the files, and then another whenever some of them change.
//!
//! An event only says that it is time to look. Each pass lists the files and reads the configs afresh, and works on
//! the files whose stamp is new, so renames, new folders, lost events and changed rules need no handling of their own.

use std::collections::{HashMap, HashSet};
use std::fs::{self, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::Duration;

use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};

use super::{Args, Run, Status};
use crate::project::future_real_path;
use crate::sources::{Source, Sources};
use crate::{Error, Result, console};

/// The wait after an event, for an editor to finish saving.
const SETTLING_TIME: Duration = Duration::from_millis(50);

/// What decides a file's result: its version on disk, and the modifiers that run on it.
#[derive(PartialEq)]
struct Stamp {
    version: (u64, u64, u32, i64, i64),
    modifiers: Option<u128>,
}

impl Stamp {
    fn new(run: &Run, file: &Source, on_disk: &Metadata) -> Self {
        let fingerprint = |project| run.pipelines.of(project).fingerprint(project.relative(&file.path));
        Self {
            version: (on_disk.ino(), on_disk.len(), on_disk.mode(), on_disk.mtime(), on_disk.mtime_nsec()),
            modifiers: file.project.as_ref().map(fingerprint),
        }
    }
}

struct Watch<'a> {
    args: &'a Args,
    config: Option<&'a Path>,
    watcher: RecommendedWatcher,
    /// The named folders, which are watched with all that is in them.
    trees: Vec<PathBuf>,
    /// Other folders, which hold named files or configs. An editor may replace a file, so its folder is watched.
    folders: HashSet<PathBuf>,
    stamps: HashMap<PathBuf, Stamp>,
}

pub(super) fn run(args: &Args, config: Option<&Path>) -> Result<Status> {
    let copy = args.out_dir.as_deref().map(future_real_path).transpose()?;
    let (alert, alerts) = mpsc::sync_channel(1);
    let on_event = move |event: notify::Result<Event>| {
        let in_copy = |path: &PathBuf| copy.as_ref().is_some_and(|copy| path.starts_with(copy));
        let is_own =
            |event: Event| event.kind.is_access() || (!event.paths.is_empty() && event.paths.iter().all(in_copy));
        if !event.is_ok_and(is_own) {
            // A full channel means that a pass is already due.
            _ = alert.try_send(());
        }
    };
    let mut watcher = notify::recommended_watcher(on_event).map_err(cannot_watch)?;
    let trees: Vec<_> = Sources::new(&args.paths, config)?.named.into_iter().filter(|path| path.is_dir()).collect();
    trees.iter().try_for_each(|tree| watcher.watch(tree, RecursiveMode::Recursive)).map_err(cannot_watch)?;

    let mut watch = Watch { args, config, watcher, trees, folders: HashSet::new(), stamps: HashMap::new() };
    watch.pass()?;
    console::message("watching for changes");
    let mut last_error = None;
    while alerts.recv().is_ok() {
        std::thread::sleep(SETTLING_TIME);
        _ = alerts.try_recv();
        let error = watch.pass().err();
        let text = error.as_ref().map(Error::to_string);
        error.iter().filter(|_| text != last_error).for_each(console::error);
        last_error = text;
    }
    Err(cannot_watch("the system stopped sending events"))
}

impl Watch<'_> {
    fn pass(&mut self) -> Result<()> {
        let (run, mut listing) = Run::prepare(self.args, Sources::new(&self.args.paths, self.config)?)?;
        let configs = run.pipelines.projects().flat_map(|project| project.config_files());
        for file in configs.chain(run.sources.named.iter().filter(|path| path.is_file())) {
            self.watch_folder_of(file)?;
        }

        let mut earlier = std::mem::take(&mut self.stamps);
        listing.files.retain(|file| {
            let Ok(on_disk) = fs::metadata(&file.path) else { return false };
            let stamp = Stamp::new(&run, file, &on_disk);
            let is_new = earlier.remove(&file.path).as_ref() != Some(&stamp);
            self.stamps.insert(file.path.clone(), stamp);
            is_new
        });
        if let Some(destination) = &run.destination {
            for copy in
                earlier.keys().map(|gone| destination.place(gone)).filter(|copy| copy.is_file() && !copy.is_symlink())
            {
                fs::remove_file(&copy).map_err(Error::file("remove", &copy))?;
            }
        }
        if !listing.files.is_empty() {
            // Stamping what was written keeps a rule from being applied to its own output.
            run.all(listing, |file, written| {
                _ = self.stamps.insert(file.path.clone(), Stamp::new(&run, file, &written))
            })?;
        }
        Ok(())
    }

    fn watch_folder_of(&mut self, file: &Path) -> Result<()> {
        let folder = future_real_path(file)?.with_file_name("");
        if !self.trees.iter().any(|tree| folder.starts_with(tree)) && self.folders.insert(folder.clone()) {
            self.watcher.watch(&folder, RecursiveMode::NonRecursive).map_err(cannot_watch)?;
        }
        Ok(())
    }
}

fn cannot_watch(cause: impl std::fmt::Display) -> Error {
    Error::other(format!("cannot watch for changes: {cause}"))
}
