//! Compiled patterns, which regexps with the same source share.

use std::{
    cell::{OnceCell, RefCell},
    rc::Rc,
};

pub use ferroni::oniguruma::RegexType as Engine;
use ferroni::{
    encodings::{ascii::ONIG_ENCODING_ASCII, utf8::ONIG_ENCODING_UTF8},
    error::RegexError,
    oniguruma::{self as onig, OnigRegion, OnigSyntaxType},
    regcomp::onig_new,
    regexec::onig_foreach_name,
    regsyntax::OnigSyntaxRuby,
};
use rustc_hash::FxHashMap;

use super::{
    literal::literal,
    option,
    syntax::{Alphabet, stand_in, translate},
};
use crate::{encoding, prelude::*};

/// Interpolation can make any number of patterns, so the cache starts again once it has this many.
const MOST_CACHED: usize = 512;

/// Ruby's syntax, with the options that say which classes are ASCII.
static SYNTAX: OnigSyntaxType = OnigSyntaxType {
    op2: OnigSyntaxRuby.op2 & !onig::ONIG_SYN_OP2_OPTION_RUBY | onig::ONIG_SYN_OP2_OPTION_ONIGURUMA,
    meta_char_table: onig::OnigMetaCharTableType { ..OnigSyntaxRuby.meta_char_table },
    ..OnigSyntaxRuby
};

/// A name, and the groups that have it.
pub struct NamedGroup {
    /// In UTF-8.
    pub name: Box<[u8]>,
    pub numbers: Vec<usize>,
}

pub struct Program {
    /// The source, in an encoding that extends ASCII.
    source: (Box<[u8]>, Encoding),
    pub encoding: Encoding,
    pub options: u32,
    pub names: Vec<NamedGroup>,
    pub refers_back: bool,
    pub marks_start: bool,
    /// The alphabet for ASCII subjects. Its engine is compiled at once, and the other when it is needed.
    pub usual_alphabet: Alphabet,
    engines: [OnceCell<Box<Engine>>; 2],
    /// Where the engine reports groups, kept from one search to the next.
    pub region: RefCell<Option<OnigRegion>>,
}

/// A source, the index of its encoding, and the options.
type CacheKey = (Box<[u8]>, usize, u32);

#[derive(Default)]
struct Cache(FxHashMap<CacheKey, Rc<Program>>);

impl Native for Cache {
    const NAME: &'static str = "compiled patterns";
}

/// Compiles a pattern in the engine's dialect.
pub fn build(pattern: &[u8], options: u32, alphabet: Alphabet) -> std::result::Result<Engine, String> {
    let mut flags =
        onig::ONIG_OPTION_WORD_IS_ASCII | onig::ONIG_OPTION_DIGIT_IS_ASCII | onig::ONIG_OPTION_SPACE_IS_ASCII;
    flags.set(onig::ONIG_OPTION_IGNORECASE, options & option::IGNORE_CASE != 0);
    flags.set(onig::ONIG_OPTION_EXTEND, options & option::EXTENDED != 0);
    flags.set(onig::ONIG_OPTION_MULTILINE, options & option::MULTILINE != 0);
    let engine = match alphabet {
        Alphabet::Bytes => onig_new(pattern, flags, &ONIG_ENCODING_ASCII, &SYNTAX),
        Alphabet::Unicode => onig_new(pattern, flags, &ONIG_ENCODING_UTF8, &SYNTAX),
    };
    engine.map_err(|error| match error {
        RegexError::Syntax { message, .. } | RegexError::Encoding { message, .. } => message,
        other => other.to_string(),
    })
}

impl Program {
    /// Compiles a source, or raises `RegexpError`.
    pub fn cached(vm: &Vm, source: Str, options: u32) -> Result<Rc<Program>> {
        let (cache, key) = (vm.state::<Cache>(), (source.bytes().into(), source.encoding().index(), options));
        if let Some(known) = cache.0.get(&key) {
            return Ok(known.clone());
        }
        let program = Rc::new(Program::new(source, options).map_err(|why| refuse(vm, &why, source, options))?);
        if cache.0.len() >= MOST_CACHED {
            cache.edit().0.clear();
        }
        cache.edit().0.insert(key, program.clone());
        Ok(program)
    }

    fn new(source: Str, mut options: u32) -> std::result::Result<Program, String> {
        let mut encoding = source.encoding();
        if encoding.is_dummy() {
            return Err("can't make regexp with dummy encoding".into());
        }
        if options & option::NO_ENCODING != 0 && encoding != Encoding::BINARY {
            if !source.is_ascii() {
                return Err("/.../n has a non escaped non ASCII character in non ASCII-8BIT script".into());
            }
            encoding = Encoding::BINARY;
        }
        let text: (Box<[u8]>, _) = if encoding.is_ascii_compatible() {
            (source.bytes().into(), encoding)
        } else {
            let characters = source.chars().map(|bytes| Some(stand_in(encoding.decode(bytes)?.0, encoding)));
            let wide: String = characters.collect::<Option<_>>().ok_or("invalid multibyte character")?;
            (wide.into_bytes().into(), Encoding::UTF_8)
        };
        let plain = translate(&text.0, text.1, options, Alphabet::Bytes)?;
        let own = if encoding.is_ascii_compatible() { plain.encoding } else { Some(encoding) };
        match own.or(Some(encoding).filter(|&it| plain.has_property && it != Encoding::US_ASCII)) {
            Some(own) if own != encoding && options & (option::FIXED_ENCODING | option::NO_ENCODING) != 0 => {
                return Err("incompatible character encoding".into());
            }
            Some(own) => (encoding, options) = (own, options | option::FIXED_ENCODING),
            None if options & option::FIXED_ENCODING == 0 => encoding = Encoding::US_ASCII,
            None => {}
        }

        let (refers_back, is_plain) = (plain.refers_back, plain.encoding.is_none() && !plain.has_property);
        let usual_alphabet = if is_plain || encoding == Encoding::BINARY { Alphabet::Bytes } else { Alphabet::Unicode };
        let engine = match usual_alphabet {
            Alphabet::Bytes => build(&plain.pattern, options, usual_alphabet)?,
            Alphabet::Unicode => {
                build(&translate(&text.0, text.1, options, usual_alphabet)?.pattern, options, usual_alphabet)?
            }
        };
        let mut names = Vec::new();
        onig_foreach_name(&engine, |name, numbers| {
            names.push(NamedGroup { name: name.into(), numbers: numbers.iter().map(|&it| it as usize).collect() });
            0
        });
        names.sort_by_key(|group| group.numbers.first().copied());
        let mut engines = <[OnceCell<_>; 2]>::default();
        engines[usual_alphabet as usize] = Box::new(engine).into();
        Ok(Program {
            source: text,
            encoding,
            options,
            names,
            refers_back,
            marks_start: plain.marks_start,
            usual_alphabet,
            engines,
            region: None.into(),
        })
    }

    /// Whether it matches only strings in its own encoding, and ASCII ones.
    pub fn is_fixed(&self) -> bool {
        self.options & option::FIXED_ENCODING != 0
    }

    /// The source in the engine's dialect.
    pub fn pattern(&self, alphabet: Alphabet) -> std::result::Result<Vec<u8>, String> {
        Ok(translate(&self.source.0, self.source.1, self.options, alphabet)?.pattern)
    }

    #[inline]
    pub fn engine(&self, vm: &Vm, alphabet: Alphabet) -> Result<&Engine> {
        let slot = &self.engines[alphabet as usize];
        if let Some(engine) = slot.get() {
            return Ok(engine);
        }
        let ((source, encoding), options) = (&self.source, self.options);
        let engine = self
            .pattern(alphabet)
            .and_then(|pattern| build(&pattern, options, alphabet))
            .map_err(|why| refuse(vm, &why, vm.string_in(source, *encoding), options))?;
        Ok(slot.get_or_init(|| Box::new(engine)))
    }

    /// A group's name, in the regexp's encoding.
    pub fn name_string(&self, vm: &Vm, group: &NamedGroup) -> Str {
        let name = vm.string(&group.name);
        let is_native = self.encoding.is_ascii_compatible() && self.encoding != Encoding::US_ASCII;
        is_native.then(|| encoding::try_transcode(vm, name, self.encoding)).flatten().unwrap_or(name)
    }

    /// The numbers of the groups with a name.
    pub fn numbers_of(&self, vm: &Vm, name: &[u8]) -> Option<&[usize]> {
        let has_name = |group: &&NamedGroup| match name.is_ascii() {
            true => *group.name == *name,
            false => *group.name == *name || self.name_string(vm, group).bytes() == name,
        };
        self.names.iter().find(has_name).map(|group| &group.numbers[..])
    }
}

fn refuse(vm: &Vm, why: &str, source: Str, options: u32) -> Raised {
    let literal = literal(vm, source, options & !option::NO_ENCODING);
    vm.error(vm.classes.regexp_error, [why.as_bytes(), b": ", literal.bytes()].concat())
}
