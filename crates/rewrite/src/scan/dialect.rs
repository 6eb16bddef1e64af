//! The syntax that modifiers add to Ruby.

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

    fn add(&mut self, syntax: Syntax) {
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
