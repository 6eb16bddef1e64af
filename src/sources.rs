//! From the paths on a command line to the files that a command works on.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use ignore::{DirEntry, WalkBuilder};

use crate::project::{future_real_path, is_foreign, real_path};
use crate::{Error, Project, Projects, Result, console, is_ruby_file};

/// A file to work on.
pub struct Source {
    /// Its real path.
    pub path: PathBuf,
    /// Its project. With none, it is passed on as it is.
    pub project: Option<Arc<Project>>,
}

/// What a walk found.
#[derive(Default)]
pub struct Listing {
    /// The files, each once, in order of path.
    pub files: Vec<Source>,
    /// The folders that could not be read.
    pub errors: Vec<Error>,
}

/// The paths that the user named, and their projects.
pub struct Sources {
    pub projects: Projects,
    /// The project around each path.
    pub entered: Vec<Arc<Project>>,
    /// The real paths, in order and each once.
    pub named: Vec<PathBuf>,
}

impl Sources {
    /// Finds the projects of `paths`, or of the working directory if there are none.
    pub fn new(paths: &[PathBuf], config: Option<&Path>) -> Result<Self> {
        let mut named = paths.iter().map(|path| real_path(path)).collect::<Result<Vec<_>>>()?;
        if named.is_empty() {
            named.push(real_path(Path::new("."))?);
        }
        named.sort();
        named.dedup();
        if let Some(special) = named.iter().find(|path| !path.is_file() && !path.is_dir()) {
            return Err(Error::other(format!("{} is neither a file nor a folder", special.display())));
        }
        Self::enter(named, config)
    }

    /// Finds the project of text that stands for the file at `path`, which need not exist.
    pub fn standing_for(path: &Path, config: Option<&Path>) -> Result<Self> {
        Self::enter(vec![future_real_path(path)?], config)
    }

    fn enter(named: Vec<PathBuf>, config: Option<&Path>) -> Result<Self> {
        let mut projects = Projects::new(config)?;
        let entered = named.iter().map(|path| projects.enter(folder_of(path))).collect::<Result<_>>()?;
        if let Some(outside) = named.iter().find(|path| !projects.covers(path)) {
            return Err(Error::other(format!(
                "{} is outside the project, which is the folder of the config; move the config, or name its rules in `use`",
                outside.display()
            )));
        }
        Ok(Self { projects, entered, named })
    }

    /// The file at a path that the user named. It is Ruby whatever its name.
    pub fn named_file(&mut self, path: PathBuf) -> Result<Source> {
        let project = self.projects.of(&path)?;
        if project.is_none() {
            let path = self.projects.shown(&path).display();
            console::message(format_args!("note: {path} is not a project file, so it is left as it is"));
        }
        Ok(Source { path, project })
    }

    /// The named files, and the project's Ruby files in the named folders, apart from those that Git ignores.
    /// Symbolic links are not followed, since a file belongs to the project in which it really lies.
    pub fn ruby_files(&mut self) -> Result<Listing> {
        let mut listing = Listing::default();
        for path in self.named.clone() {
            if !path.is_dir() {
                listing.files.push(self.named_file(path)?);
                continue;
            }
            // In a repository, ignore files above it do not count. Elsewhere there is no such bound.
            let in_repository = path.ancestors().any(|folder| folder.join(".git").exists());
            let mut walk = walker(&path, |entry| !(is_folder(entry) && is_foreign(entry.path(), |_| false)));
            for entry in walk.parents(true).git_ignore(true).git_exclude(true).require_git(in_repository).build() {
                match entry {
                    Ok(entry) if entry.file_type().is_some_and(|kind| kind.is_file()) && is_ruby_file(entry.path()) => {
                        let project = self.projects.of(entry.path())?;
                        listing
                            .files
                            .extend(project.map(|project| Source { path: entry.into_path(), project: Some(project) }));
                    }
                    Ok(_) => {}
                    Err(error) => listing.errors.push(Error::other(error)),
                }
            }
        }
        listing.sort();
        Ok(listing)
    }
}

impl Listing {
    /// Orders the files, and drops those found twice. One that is rewritten wins over one that is not.
    pub fn sort(&mut self) {
        self.files
            .sort_by(|a, b| (a.path.as_os_str(), a.project.is_none()).cmp(&(b.path.as_os_str(), b.project.is_none())));
        self.files.dedup_by(|later, first| later.path.as_os_str() == first.path.as_os_str());
    }
}

/// A walk of all that is `wanted` under `root`, apart from Git's own files.
pub fn walker(root: &Path, wanted: impl Fn(&DirEntry) -> bool + Send + Sync + 'static) -> WalkBuilder {
    let mut walk = WalkBuilder::new(root);
    walk.standard_filters(false).filter_entry(move |entry| entry.file_name() != ".git" && wanted(entry));
    walk
}

fn is_folder(entry: &DirEntry) -> bool {
    entry.file_type().is_some_and(|kind| kind.is_dir())
}

/// `path` if it is a folder, or else the folder that it is in.
pub fn folder_of(path: &Path) -> &Path {
    if path.is_dir() { path } else { path.parent().unwrap_or(path) }
}
