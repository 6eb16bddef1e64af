//! The one file that `dump`, `compile` or `build` is given, seen as `run` would see it.

use std::fs::{self, Permissions};
use std::io::Read;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use vernacular_compiler::Options;

use crate::loading::File;
use crate::project::{future_real_path, real_path};
use crate::{Error, Project, Projects, Result, atomic, input};

pub struct Subject<'a> {
    /// As the user named it.
    pub path: &'a Path,
    pub real: PathBuf,
    pub bytes: Vec<u8>,
    pub projects: Projects,
    pub project: Option<Arc<Project>>,
}

impl<'a> Subject<'a> {
    pub fn open(path: &'a Path, config: Option<&Path>) -> Result<Self> {
        let (real, mut projects) = (real_path(path)?, Projects::new(config)?);
        let bytes = input::read(path).map_err(Error::file("read", path))?;
        projects.enter_program(Some(&real))?;
        Ok(Self { path, project: projects.of(&real)?, real, bytes, projects })
    }

    pub fn file(&self) -> File<'_> {
        File {
            bytes: &self.bytes,
            path: self.path,
            place: self.project.as_deref().map(|project| (project, &*self.real)),
        }
    }

    /// How it is compiled: as an entry script.
    pub fn options(&self) -> Options {
        Options { path: self.path.display().to_string(), main_script: true, ..Options::default() }
    }
}

/// Writes what was made of some sources, given by their real paths, unless that would destroy one of them.
pub fn write_output<'a>(
    path: &Path,
    content: impl Read,
    mode: u32,
    mut sources: impl Iterator<Item = &'a Path>,
) -> Result<()> {
    let real = future_real_path(path)?;
    let refuse = |what| Err(Error::other(format!("{} is {what}; choose another name with -o", path.display())));
    if sources.any(|source| source == real) {
        return refuse("one of the sources");
    }
    if real.exists() && !real.is_file() {
        return refuse("not a plain file");
    }
    let folder = real.parent().map_or(Ok(()), fs::create_dir_all);
    folder
        .and_then(|()| atomic::create(&real, content, Permissions::from_mode(mode)))
        .map_err(Error::file("write", path))
}
