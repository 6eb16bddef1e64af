//! Which files belong to a project, and which pipeline rewrites each.
//!
//! A command or a loader first [enters](Projects::enter) the folders that the user pointed it at, and then asks
//! [whose](Projects::of) each file is. Every path here is real: absolute, with its symbolic links resolved.
//! A file outside the entered projects costs a comparison of prefixes, and one inside costs a look-up of its folder.

mod layout;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{env, fs, io};

use vernacular_rewrite::{Config, FileFilter, Pipeline};

pub(crate) use layout::is_foreign;
pub use layout::is_ruby_file;

use crate::{Error, Result, Sandbox, input, private};

/// The name of the file that marks and configures a project.
pub const CONFIG_NAME: &str = "vernacular.toml";

/// The files under one config, or all those that have none.
pub struct Project {
    /// The config's folder, or else the working directory.
    root: PathBuf,
    config_files: Vec<PathBuf>,
    filter: FileFilter,
    pipeline: Pipeline,
}

impl Project {
    /// Reads the config at `path`, which is how errors name it.
    fn load(path: &Path, root: &Path) -> Result<Self> {
        let config = Config::parse(input::read(path).map_err(Error::file("read", path))?, path)?;
        Ok(Self {
            root: root.to_owned(),
            config_files: std::iter::once(path.to_owned()).chain(config.rule_files()).collect(),
            filter: config.files()?,
            pipeline: Pipeline::from_config(&config)?.with_ruby(Arc::new(Sandbox)),
        })
    }

    /// The modifiers that run when a file is loaded.
    pub fn pipeline(&self) -> &Pipeline {
        &self.pipeline
    }

    /// A file's path from the project's folder, which is what globs match.
    pub fn relative<'a>(&self, file: &'a Path) -> &'a Path {
        file.strip_prefix(&self.root).unwrap_or(file)
    }

    /// The config, if there is one, and then its rule files.
    pub fn config_files(&self) -> &[PathBuf] {
        &self.config_files
    }
}

/// The projects of one run. Each config is read once, when a file first needs it.
pub struct Projects {
    working_directory: PathBuf,
    /// The project of `--config`, which takes the place of all others.
    named: Option<Arc<Project>>,
    /// The folders outside which no file is a project file.
    roots: Vec<PathBuf>,
    /// The project of each folder that has been asked about.
    by_folder: HashMap<PathBuf, Arc<Project>>,
}

impl Projects {
    /// Starts with no project entered. `config` is the path given to `--config`.
    pub fn new(config: Option<&Path>) -> Result<Self> {
        let load = |path: &Path| Project::load(path, &real_path(&path.with_file_name("."))?).map(Arc::new);
        Ok(Self {
            working_directory: env::current_dir().map_err(Error::file("find", Path::new("the working directory")))?,
            named: config.map(load).transpose()?,
            roots: Vec::new(),
            by_folder: HashMap::new(),
        })
    }

    /// The real path of the working directory.
    pub fn working_directory(&self) -> &Path {
        &self.working_directory
    }

    /// Takes in the project around `folder`: the entry script's folder, or one named on the command line.
    /// If no config governs it, that is the folder itself and the working directory.
    pub fn enter(&mut self, folder: &Path) -> Result<Arc<Project>> {
        let project = self.nearest(folder)?;
        let unconfigured = project.config_files.is_empty().then_some(folder);
        for root in unconfigured.into_iter().chain([&*project.root]) {
            if !self.roots.iter().any(|known| known == root) {
                self.roots.push(root.to_owned());
            }
        }
        Ok(project)
    }

    /// Takes in the project of a running program: that of its script, if it has one and that is not installed code,
    /// and that of the working directory unless the script has a config.
    pub fn enter_program(&mut self, script: Option<&Path>) -> Result<()> {
        let is_own = |folder: &&Path| !folder.ancestors().any(|part| is_foreign(part, |_| false));
        if let Some(folder) = script.and_then(Path::parent).filter(is_own)
            && !self.enter(folder)?.config_files.is_empty()
        {
            return Ok(());
        }
        self.enter(&self.working_directory.clone()).map(drop)
    }

    /// The project that governs the working directory, once that has been entered.
    pub fn around_working_directory(&self) -> Option<Arc<Project>> {
        self.named.as_ref().or_else(|| self.by_folder.get(&self.working_directory)).cloned()
    }

    /// The folders outside which no file is a project file.
    pub fn roots(&self) -> &[PathBuf] {
        &self.roots
    }

    /// The project whose pipeline rewrites `file`. `None` if it is not a project file.
    /// The file's name is not considered: see [`is_ruby_file`].
    pub fn of(&mut self, file: &Path) -> Result<Option<Arc<Project>>> {
        let Some(folder) = file.parent() else { return Ok(None) };
        let outermost =
            self.roots.iter().filter(|root| folder.starts_with(root)).min_by_key(|root| root.as_os_str().len());
        let Some(outermost) = outermost else { return Ok(None) };
        let is_root = |path: &Path| self.roots.iter().any(|root| root == path);
        if folder.ancestors().take_while(|part| part != outermost).any(|part| is_foreign(part, is_root)) {
            return Ok(None);
        }
        let project = self.nearest(folder)?;
        Ok(project.filter.allows(project.relative(file)).then_some(project))
    }

    /// Whether `path` lies in the folder of an entered project.
    pub fn covers(&self, path: &Path) -> bool {
        self.roots.iter().any(|root| path.starts_with(root))
    }

    /// `path` as it is shown to the user: from the working directory, if it lies there.
    pub fn shown<'a>(&self, path: &'a Path) -> &'a Path {
        path.strip_prefix(&self.working_directory).unwrap_or(path)
    }

    fn nearest(&mut self, folder: &Path) -> Result<Arc<Project>> {
        if let Some(project) = self.named.as_ref().or_else(|| self.by_folder.get(folder)) {
            return Ok(project.clone());
        }
        let config = folder.join(CONFIG_NAME);
        let project = if self.is_config(&config)? {
            Arc::new(Project::load(self.shown(&config), folder)?)
        } else if let Some(parent) = folder.parent() {
            self.nearest(parent)?
        } else {
            let root = self.working_directory.clone();
            Arc::new(Project {
                root,
                config_files: Vec::new(),
                filter: FileFilter::default(),
                pipeline: Pipeline::default(),
            })
        };
        self.by_folder.insert(folder.to_owned(), project.clone());
        Ok(project)
    }

    /// Whether there is a config at `path`. A config can change what programs do, and anyone may be able to
    /// put one in a folder such as `/tmp`, so one above the working directory must be the user's own or root's.
    fn is_config(&self, path: &Path) -> Result<bool> {
        let is_owned = match fs::symlink_metadata(path) {
            Ok(metadata) => private::is_owned(&metadata),
            Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
                return Ok(false);
            }
            Err(error) => return Err(Error::file("read", path)(error)),
        };
        let is_above = self.working_directory.ancestors().skip(1).any(|folder| path.parent() == Some(folder));
        if is_above && !is_owned {
            let path = path.display();
            return Err(Error::other(format!(
                "{path} belongs to another user; if you trust it, name it with --config"
            )));
        }
        Ok(true)
    }
}

/// The real path of something that exists.
pub(crate) fn real_path(path: &Path) -> Result<PathBuf> {
    fs::canonicalize(path).map_err(Error::file("read", path))
}

/// The real path that `path` has, or would have once it and its folders were created.
pub(crate) fn future_real_path(path: &Path) -> Result<PathBuf> {
    let mut real = PathBuf::new();
    for part in &std::path::absolute(path).map_err(Error::file("find", path))? {
        if part == ".." {
            real.pop();
        } else {
            real.push(part);
            real = fs::canonicalize(&real).unwrap_or(real);
        }
    }
    Ok(real)
}
