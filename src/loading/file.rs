//! One file on its way to being run: rewritten if it is a project's, and compiled unless the cache has it.

use std::path::Path;

use vernacular_bytecode::{Image, Program};
use vernacular_compiler::{ErrorClass, Options, SyntaxError, compile, stack_for};
use vernacular_rewrite::{Check, Errors, Input, LineMap, Rewritten, RunOptions};
use vernacular_vm::memory;

use super::compiled::{self, Compiled};
use super::tuby::{self, is_tuby};
use crate::Project;
use crate::cache::{Cache, Key, Kind};

/// A file that a program loads.
#[derive(Clone, Copy)]
pub struct File<'a> {
    /// Its content.
    pub bytes: &'a [u8],
    /// Its name in errors.
    pub path: &'a Path,
    /// Its project and its real path, if it is a project file.
    pub place: Option<(&'a Project, &'a Path)>,
}

impl<'a> File<'a> {
    /// The name of the cache entry for this file, compiled in a way that `options` describes in full.
    pub fn key(&self, kind: Kind, options: &[u8]) -> Key {
        let rules = self.place.map_or(0, |(project, real)| project.pipeline().fingerprint(project.relative(real)));
        Key::new(kind, &[self.bytes, &rules.to_le_bytes(), &[is_tuby(self.path).into()], options])
    }

    /// The file as plain Ruby.
    pub fn rewrite(&self, check: Check) -> Result<Rewritten<'a>, SyntaxError> {
        if is_tuby(self.path) {
            let bytes = tuby::to_ruby(self.bytes, self.path).map_err(syntax_error)?.into();
            return Ok(Rewritten { bytes, lines: LineMap::default() });
        }
        let Some((project, real)) = self.place else {
            return Ok(Rewritten { bytes: self.bytes.into(), lines: LineMap::default() });
        };
        let input = Input { bytes: self.bytes, path: self.path, project_path: project.relative(real) };
        project.pipeline().run(input, RunOptions { check, ..RunOptions::default() }).map_err(syntax_error)
    }

    /// Rewrites and compiles the file.
    pub fn compile(&self, options: &Options) -> Result<Program, SyntaxError> {
        if is_tuby(self.path) {
            return tuby::to_program(self.bytes, self.path).map_err(syntax_error);
        }
        let Rewritten { bytes, lines } = self.rewrite(Check::Never)?;
        if crate::memory::is_tightly_capped() {
            vernacular_rewrite::release_stack();
        }
        if !memory::has_room(stack_for(&bytes)) {
            let message = format!("there is not enough memory to compile {}", self.path.display());
            return Err(SyntaxError { class: ErrorClass::Load, line: 1, message });
        }
        let line_map = lines.as_slice().iter().map(|&line| line as i32).collect();
        compile(&bytes, &Options { line_map, ..options.clone() }).map_err(|error| {
            // The compiler's message would quote code that nobody wrote.
            let as_written = (*bytes != *self.bytes).then(|| self.rewrite(Check::Always).err());
            as_written.flatten().unwrap_or(error)
        })
    }

    /// Whether it is meant to be a compiled file, sound or not.
    pub fn is_compiled(&self) -> bool {
        self.bytes.starts_with(&compiled::MAGIC[..4]) || self.path.extension().is_some_and(|ending| ending == "vbc")
    }

    /// The content of a compiled file for this source file.
    pub fn to_compiled(self, options: &Options) -> Result<Vec<u8>, SyntaxError> {
        let program = self.compile(options)?;
        Ok(compiled::encode(&self.rewrite(Check::Never)?, &program))
    }

    /// The file's bytecode, from the cache if it is there.
    pub fn image(&self, options: &Options, cache: Option<&Cache>) -> Result<Image, SyntaxError> {
        if self.is_compiled() {
            return Compiled::read(self.bytes, self.path)?.image(options);
        }
        // Bytecode does not depend on where its file lives.
        let placeless = Options { path: String::new(), ..options.clone() };
        let entry = cache.map(|cache| (cache, self.key(Kind::Bytecode, format!("{placeless:?}").as_bytes())));
        if let Some(image) = entry.and_then(|(cache, key)| Image::open(cache.get(key)?).ok()) {
            return Ok(image);
        }
        let bytes = self.compile(options)?.encode();
        entry.inspect(|&(cache, key)| cache.put(key, &bytes));
        Ok(compiled::open(bytes))
    }
}

pub(super) fn syntax_error(errors: Errors) -> SyntaxError {
    let line = errors.0.first().map_or(1, |error| error.line as i32);
    SyntaxError { class: ErrorClass::Syntax, line, message: errors.to_string() }
}
