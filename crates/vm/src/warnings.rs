//! Warnings, which all go through `Warning.warn`.

use crate::{Args, Block, Result, Str, Symbol, Vm};

impl Vm {
    /// Warns at the caller's line, unless `$VERBOSE` is nil.
    pub fn warn(&self, message: impl AsRef<str>) -> Result<()> {
        self.warn_in(None, self.caller_location().map(|at| (at.path(), at.line)), message.as_ref())
    }

    /// Warns at some line, unless `$VERBOSE` is nil.
    pub fn warn_at(&self, path: Str, line: i32, message: impl AsRef<str>) -> Result<()> {
        self.warn_in(None, Some((path, line)), message.as_ref())
    }

    /// Warns if `Warning[:deprecated]` is on. Each category is a hidden variable of `Warning`.
    pub fn warn_deprecated(&self, message: impl AsRef<str>) -> Result<()> {
        if !self.ivar(self.classes.warning, "deprecated").is_truthy() {
            return Ok(());
        }
        self.warn_in(Some("deprecated"), self.caller_location().map(|at| (at.path(), at.line)), message.as_ref())
    }

    fn warn_in(&self, category: Option<&'static str>, place: Option<(Str, i32)>, message: &str) -> Result<()> {
        if self.verbosity().is_nil() {
            return Ok(());
        }
        let place = place.map(|(path, line)| format!("{path}:{line}: ")).unwrap_or_default();
        self.emit_warning(self.string(format!("{place}warning: {message}\n")), category.map(|name| self.symbol(name)))
    }

    /// Calls `Warning.warn`, with the category if it takes one.
    pub fn emit_warning(&self, text: Str, category: Option<Symbol>) -> Result<()> {
        let warning = self.classes.warning;
        let arity = self.find_method(self.class_of(warning), "warn").map(|method| method.arity(self)).transpose()?;
        let keywords = self.hash();
        if arity != Some(1) {
            keywords.insert(self, self.symbol("category"), category)?;
        }
        self.call_with(warning, "warn", Args::new(&[text.value(), keywords.value()], true), Block::NONE).map(drop)
    }
}
