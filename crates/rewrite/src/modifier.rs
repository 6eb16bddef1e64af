//! The trait that every modifier implements.

use std::ops::Range;

use crate::{Edits, Source};

/// One pass over a file. It reads a [`Source`] and asks for [`Edits`]; the pipeline applies them, leaves out those
/// that a comment disables, checks the result and locates errors.
pub trait Modifier: Send + Sync {
    /// The name in `use`, `--only`, disable comments and errors.
    fn name(&self) -> &str;

    /// Text that differs whenever this modifier would behave differently. It becomes part of cache keys.
    fn fingerprint(&self) -> &str;

    /// A quick test on a file's bytes. When it is false, the file is neither scanned nor parsed for this modifier.
    fn may_match(&self, bytes: &[u8]) -> bool;

    /// Finds the changes to make, and the problems to report.
    fn modify(&self, source: &Source, edits: &mut Edits);

    /// The syntax that this modifier adds to Ruby, which the shared scan must know about.
    fn syntax(&self) -> Option<Syntax<'_>> {
        None
    }

    /// Expressions that this modifier will replace and that may not be Ruby. If a file does not parse for an earlier
    /// modifier, that one sees them as opaque.
    fn foreign(&self, _source: &Source) -> Vec<Range<usize>> {
        Vec::new()
    }
}

/// Syntax that the shared scan can recognise.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Syntax<'a> {
    /// `~name(...)`.
    Sigil(&'a str, SigilBody),
    /// `def f(a : Integer)`.
    ParameterTypes,
    /// `def f(a) : Integer`.
    ReturnTypes,
}

/// What lies between a sigil's parentheses.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SigilBody {
    /// Any text whose parentheses balance.
    Text,
    /// Such text, in which `#{...}` is code.
    Interpolated,
    /// Ruby code.
    Code,
}

/// The added syntax that a scan looks for.
#[derive(Debug, Clone, Default)]
pub(crate) struct Dialect {
    pub sigils: Vec<(String, SigilBody)>,
    pub parameter_types: bool,
    pub return_types: bool,
    /// Any `~name(...)` is a sigil.
    open: bool,
}

impl Dialect {
    /// For the code in a rule, which is read before it is known what other modifiers there are.
    pub fn open() -> Self {
        let sigils = vec![("n".into(), SigilBody::Code), ("u".into(), SigilBody::Interpolated)];
        Self { sigils, parameter_types: true, return_types: true, open: true }
    }

    pub fn add(&mut self, syntax: Syntax) {
        match syntax {
            Syntax::Sigil(name, body) if self.sigil(name.as_bytes()).is_none() => self.sigils.push((name.into(), body)),
            Syntax::Sigil(..) => {}
            Syntax::ParameterTypes => self.parameter_types = true,
            Syntax::ReturnTypes => self.return_types = true,
        }
    }

    pub fn sigil(&self, name: &[u8]) -> Option<SigilBody> {
        let known = self.sigils.iter().find(|(known, _)| known.as_bytes() == name).map(|&(_, body)| body);
        known.or((self.open && !name.is_empty()).then_some(SigilBody::Text))
    }
}

impl<'a> FromIterator<Syntax<'a>> for Dialect {
    fn from_iter<I: IntoIterator<Item = Syntax<'a>>>(syntaxes: I) -> Self {
        let mut dialect = Self::default();
        syntaxes.into_iter().for_each(|syntax| dialect.add(syntax));
        dialect
    }
}
