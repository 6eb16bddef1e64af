//! The options of a conversion.

use vernacular_vm::Trace;

use crate::prelude::*;

macro_rules! flags {
    ($($name:ident = $bits:literal,)*) => {
        $(pub(super) const $name: u32 = $bits;)*
        /// `Encoding::Converter`'s constants.
        pub(super) const FLAGS: &[(&str, u32)] = &[$((stringify!($name), $name)),*];
    };
}

flags! {
    INVALID_MASK = 0xf,
    INVALID_REPLACE = 0x2,
    UNDEF_MASK = 0xf0,
    UNDEF_REPLACE = 0x20,
    UNDEF_HEX_CHARREF = 0x30,
    PARTIAL_INPUT = 0x2_0000,
    AFTER_OUTPUT = 0x4_0000,
    UNIVERSAL_NEWLINE_DECORATOR = 0x100,
    LF_NEWLINE_DECORATOR = 0x4000,
    CRLF_NEWLINE_DECORATOR = 0x1000,
    CR_NEWLINE_DECORATOR = 0x2000,
    XML_TEXT_DECORATOR = 0x8000,
    XML_ATTR_CONTENT_DECORATOR = 0x1_0000,
    XML_ATTR_QUOTE_DECORATOR = 0x10_0000,
}

/// The newline conversions, by their keywords.
const NEWLINES: [(&str, u32); 4] = [
    ("universal_newline", UNIVERSAL_NEWLINE_DECORATOR),
    ("crlf_newline", CRLF_NEWLINE_DECORATOR),
    ("cr_newline", CR_NEWLINE_DECORATOR),
    ("lf_newline", LF_NEWLINE_DECORATOR),
];

const ESCAPES: [(&str, u32); 3] = [
    ("xml_text_escape", XML_TEXT_DECORATOR),
    ("xml_attr_content_escape", XML_ATTR_CONTENT_DECORATOR),
    ("xml_attr_quote", XML_ATTR_QUOTE_DECORATOR),
];

/// The changes that a conversion can make to text besides its encoding, with their flags, in the order of their use.
pub(super) fn decorators() -> impl Iterator<Item = (&'static str, u32)> {
    ESCAPES.into_iter().chain(NEWLINES)
}

/// The options of `String#encode`.
#[derive(Clone, Copy, Default)]
pub struct Options {
    pub(super) flags: u32,
    pub(super) replacement: Option<Str>,
    pub(super) fallback: Option<Value>,
}

impl Trace for Options {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.visit(&(self.replacement, self.fallback));
    }
}

impl Options {
    /// Replaces what is invalid or undefined.
    pub const REPLACING: Options =
        Options { flags: INVALID_REPLACE | UNDEF_REPLACE, replacement: None, fallback: None };

    /// Reads the options from keywords, ignoring any others.
    pub fn from_keywords(vm: &Vm, keywords: Keywords) -> Result<Options> {
        let mut options = Options::default();
        if keywords.0.is_none() {
            return Ok(options);
        }
        let get = |name| Ok(keywords.get(vm, name)?.and_then(Value::non_nil));
        let name_of = |value: Value| value.as_symbol().map(|name| name.text(vm));
        let unexpected = |option, value| {
            let shown = name_of(value).map(|name| format!(": {name}")).unwrap_or_default();
            vm.argument_error(format!("unexpected value for {option} option{shown}"))
        };
        for (option, what, flag) in [("invalid", "invalid", INVALID_REPLACE), ("undef", "undefined", UNDEF_REPLACE)] {
            match get(option)? {
                Some(value) if value == vm.symbol("replace").value() => options.flags |= flag,
                Some(_) => return Err(vm.argument_error(format!("unknown value for {what} character option"))),
                None => {}
            }
        }
        if let Some(value) = get("xml")? {
            options.flags |= match name_of(value).as_deref() {
                Some("text") => XML_TEXT_DECORATOR | UNDEF_HEX_CHARREF,
                Some("attr") => XML_ATTR_CONTENT_DECORATOR | XML_ATTR_QUOTE_DECORATOR | UNDEF_HEX_CHARREF,
                _ => return Err(unexpected("xml", value)),
            };
        }
        if let Some(value) = get("newline")? {
            let keyword = format!("{}_newline", name_of(value).unwrap_or_default());
            options.flags |= NEWLINES.iter().find(|it| it.0 == keyword).ok_or_else(|| unexpected("newline", value))?.1;
        } else {
            for (keyword, flag) in NEWLINES {
                options.flags |= if get(keyword)?.is_some_and(Value::is_truthy) { flag } else { 0 };
            }
        }
        if let Some(value) = get("replace")? {
            options.replacement = Some(valid_replacement(vm, value)?);
            options.flags |= if options.has(INVALID_REPLACE) { 0 } else { UNDEF_REPLACE };
        }
        if let Some(value) = get("fallback")? {
            let fallback = vm.try_convert(value, "Hash", "to_hash", Value::as_hash)?.map_or(value, Hash::value);
            options.fallback = vm.responds_to(fallback, "[]", false)?.then_some(fallback);
        }
        Ok(options)
    }

    /// Whether these change even ASCII text: its newlines, or XML's special characters.
    pub fn decorates(self) -> bool {
        decorators().any(|(_, flag)| self.has(flag))
    }

    pub(super) fn has(self, flags: u32) -> bool {
        self.flags & flags != 0
    }

    pub(super) fn has_rival_decorators(self) -> bool {
        [&NEWLINES[..], &ESCAPES[..2]].iter().any(|rivals| rivals.iter().filter(|it| self.has(it.1)).count() > 1)
    }
}

/// A frozen copy of a string that is to stand for bad characters.
pub(super) fn valid_replacement(vm: &Vm, value: Value) -> Result<Str> {
    let text = vm.to_str(value)?;
    if text.is_valid() {
        return Ok(text.copy(vm).frozen());
    }
    let shown = crate::encoding::literal::dump(vm, text)?;
    Err(vm.argument_error(format!("replacement string is broken: {shown} as {}", text.encoding().name())))
}
