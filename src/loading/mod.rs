//! How files reach the VM: through their project's pipeline and the cache, unless the program has a loader of its own.

pub mod compiled;
mod file;
mod host;
mod rewriter;
mod sequence;
pub mod tuby;

use std::cell::RefCell;
use std::io;
use std::path::Path;
use std::sync::Arc;

use vernacular_bytecode::Image;
use vernacular_compiler::{ErrorClass, Options, SyntaxError};
use vernacular_core::{loading::path_string, procs};
use vernacular_runtime::{LoadFailure, Loader};
use vernacular_vm::{Source, Str, Vm};

pub use file::File;
pub use host::Host;
pub use rewriter::apply_bundled;

use crate::cache::Cache;
use crate::{Error, Project, Projects, input};

/// Rewrites a project's files, and caches every file.
pub struct ProjectLoader {
    projects: RefCell<Projects>,
    cache: Option<Cache>,
}

impl ProjectLoader {
    /// With no cache, every file is compiled afresh.
    pub fn new(projects: Projects, cache: Option<Cache>) -> Self {
        Self { projects: RefCell::new(projects), cache }
    }

    /// Defines `RubyVM`, through which a program takes part in its own loading.
    pub fn install(vm: &Vm) -> vernacular_vm::Result<()> {
        vm.define_class("RubyVM", vm.classes.object);
        vm.install(|module| module.starts_with(module_path!()))
    }

    /// A file's project. A config that is first met here, in a subfolder, may have an error.
    fn project(&self, real: &Path) -> Result<Option<Arc<Project>>, SyntaxError> {
        self.projects.borrow_mut().of(real).map_err(refusal)
    }

    fn image(&self, bytes: &[u8], real: &Path, options: &Options) -> Result<Image, SyntaxError> {
        let project = self.project(real)?;
        let file =
            File { bytes, path: options.path.as_ref(), place: project.as_deref().map(|project| (project, real)) };
        file.image(options, self.cache.as_ref())
    }

    /// Code with no file is rewritten by the working directory's project, whatever its globs say. It is seldom run twice.
    fn fileless_image(&self, bytes: &[u8], options: &Options) -> Result<Image, SyntaxError> {
        let project = self.projects.borrow().around_working_directory();
        let path = options.path.as_ref();
        File { bytes, path, place: project.as_deref().map(|project| (project, path)) }.image(options, None)
    }
}

impl Loader for ProjectLoader {
    fn compile(&self, text: &[u8], options: &Options) -> Result<Image, LoadFailure> {
        self.fileless_image(text, options).map_err(LoadFailure::Syntax)
    }

    fn load(&self, path: &Path, real: &Path, options: &Options) -> Result<Image, LoadFailure> {
        let bytes = input::read(path).map_err(|error| match error.kind() {
            io::ErrorKind::FileTooLarge => LoadFailure::Syntax(refusal(Error::file("read", path)(error))),
            _ => LoadFailure::Io(error),
        })?;
        if options.main_script && !real.is_file() {
            return self.compile(&bytes, options);
        }
        self.image(&bytes, real, options).map_err(LoadFailure::Syntax)
    }

    fn intercept(&self, vm: &Vm, path: &Path, real: &Path, options: &Options) -> vernacular_vm::Result<Option<Source>> {
        if !options.main_script
            && let Some(source) = sequence::ask_program(vm, path)?
        {
            return Ok(Some(source));
        }
        // `load` meets the same errors, and reports them.
        let read = || self.project(real).ok().flatten().and_then(|_| input::read(path).ok());
        let Some(text) = rewriter::preprocess(vm, read)? else { return Ok(None) };
        let name = path_string(vm, path);
        let image = accept(vm, self.image(text.bytes(), real, options), name)?;
        Ok(Some(vm.new_source(image, name, Some(path_string(vm, real)), false)))
    }
}

fn refusal(error: Error) -> SyntaxError {
    SyntaxError { class: ErrorClass::Syntax, line: 1, message: error.to_string() }
}

/// Raises a compilation's error, or gives its warnings.
fn accept(vm: &Vm, compiled: Result<Image, SyntaxError>, path: Str) -> vernacular_vm::Result<Image> {
    let image = compiled.map_err(|error| procs::syntax_error(vm, error, path))?;
    procs::give_warnings(vm, image.header(), path)?;
    Ok(image)
}
