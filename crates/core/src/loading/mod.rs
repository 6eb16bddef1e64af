//! Loading code: `require`, `load` and `autoload`, and what a program knows about itself.
//!
//! A feature is looked for in `$LOAD_PATH`, then among the bundled libraries, and last in an installed Ruby. Files
//! become bytecode through the embedder's [`Loader`], which is where rewriting and caching happen.

mod autoload;
mod features;
mod files;
mod gems;
mod installed;
mod load_path;
pub mod program;
mod require;
mod search;

use std::{
    ffi::OsStr,
    io,
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
};

use vernacular_bytecode::Image;
use vernacular_compiler::{Options, SyntaxError};
use vernacular_vm::Source;

pub use gems::needs_choice;
pub use installed::is_for_want_of_ruby;
pub use load_path::load_path;

use crate::{encoding, prelude::*, procs, system::errno};

/// Turns source into bytecode. An embedder gives a `Box<dyn Loader>` to [`Vm::provide`].
pub trait Loader {
    /// Compiles code that has no file: that of `-e`, or a program on standard input.
    fn compile(&self, text: &[u8], options: &Options) -> std::result::Result<Image, LoadFailure>;

    /// Compiles a file. The entry script has [`Options::main_script`].
    fn load(&self, path: &Path, _real_path: &Path, options: &Options) -> std::result::Result<Image, LoadFailure> {
        self.compile(&std::fs::read(path).map_err(LoadFailure::Io)?, options)
    }

    /// Whether it can load this path though no such file is on disk.
    fn carries(&self, _path: &Path) -> bool {
        false
    }

    /// Is asked before [`Loader::load`], so that Ruby code can have its say about a file.
    fn intercept(&self, _vm: &Vm, _path: &Path, _real_path: &Path, _options: &Options) -> Result<Option<Source>> {
        Ok(None)
    }
}

/// Why a [`Loader`] has no bytecode to give.
#[derive(Debug)]
pub enum LoadFailure {
    /// The source is faulty.
    Syntax(SyntaxError),
    /// The file cannot be read.
    Io(io::Error),
}

/// The bundled libraries' images, sorted by the names that they are required with. Give it to [`Vm::provide`].
pub struct Bundled(pub &'static [(&'static str, &'static [u8])]);

/// What the command line says about every file. Give it to [`Vm::provide`].
#[derive(Clone, Copy, Default)]
pub struct Settings {
    /// Whether string literals are frozen where no magic comment says.
    pub frozen_string_literal: Option<bool>,
    /// Installed gems are not searched.
    pub without_gems: bool,
}

/// The folder that bundled libraries seem to be in.
const BUNDLED_FOLDER: &str = "<bundled>";

/// What the command line says about every file.
pub fn settings(vm: &Vm) -> Settings {
    vm.service::<Settings>().map(|settings| *settings).unwrap_or_default()
}

fn bundled_image(vm: &Vm, name: &[u8]) -> Option<&'static [u8]> {
    let libraries = vm.service::<Bundled>()?.0;
    Some(libraries[libraries.binary_search_by_key(&name, |(name, _)| name.as_bytes()).ok()?].1)
}

/// The image of the bundled library with this path.
fn bundled_at(vm: &Vm, path: &Path) -> Option<&'static [u8]> {
    bundled_image(vm, bytes_of(path.strip_prefix(BUNDLED_FOLDER).ok()?).strip_suffix(b".rb")?)
}

fn bytes_of(path: &Path) -> &[u8] {
    path.as_os_str().as_bytes()
}

fn as_path(bytes: &[u8]) -> &Path {
    Path::new(OsStr::from_bytes(bytes))
}

/// A path as a frozen string.
pub fn path_string(vm: &Vm, path: &Path) -> Str {
    let is_utf8 = !bytes_of(path).is_ascii() && encoding::default_external(vm) == Encoding::US_ASCII;
    vm.string_in(bytes_of(path), if is_utf8 { Encoding::UTF_8 } else { encoding::default_external(vm) }).frozen()
}

fn load_error(vm: &Vm, message: &str, path: Str) -> Raised {
    vm.error_with(
        vm.classes.load_error,
        [message.as_bytes(), b" -- ", path.bytes()].concat(),
        &[("@path", path.value())],
    )
}

/// Has the embedder's loader compile a file, or `text` under that file's name, and gives the parser's warnings.
pub fn compile(vm: &Vm, path: &Path, text: Option<&[u8]>, options: Options) -> Result<Source> {
    match text {
        Some(text) => compile_from(vm, path, Origin::Text(text), options),
        None => compile_from(vm, path, Origin::File(&real_path(path)), options),
    }
}

/// Where a source is.
enum Origin<'a> {
    Text(&'a [u8]),
    /// In the file with this real path.
    File(&'a Path),
}

fn compile_from(vm: &Vm, path: &Path, origin: Origin, options: Options) -> Result<Source> {
    let name = path_string(vm, path);
    if let Some(bytes) = bundled_at(vm, path) {
        let image = Image::open(bytes).map_err(|invalid| vm.runtime_error(invalid.to_string()))?;
        return Ok(vm.new_source(image, name, Some(name), false));
    }
    let loader = vm.service::<Box<dyn Loader>>().ok_or_else(|| load_error(vm, "this VM loads no files", name))?;
    let options =
        Options { path: name.to_string(), frozen_string_literal: settings(vm).frozen_string_literal, ..options };
    let (compiled, real_path) = match origin {
        Origin::Text(text) => (loader.compile(text, &options), None),
        Origin::File(real) => {
            if let Some(source) = loader.intercept(vm, path, real, &options)? {
                return Ok(source);
            }
            (loader.load(path, real, &options), Some(path_string(vm, real)))
        }
    };
    let image = compiled.map_err(|failure| match failure {
        LoadFailure::Syntax(error) => procs::syntax_error(vm, error, name),
        LoadFailure::Io(error) if options.main_script => {
            load_error(vm, &crate::system::files::describe_error(errno::number(&error)), name)
        }
        LoadFailure::Io(_) => load_error(vm, "cannot load such file", name),
    })?;
    procs::give_warnings(vm, image.header(), name)?;
    Ok(vm.new_source(image, name, real_path, false))
}

fn real_path(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.into())
}
