//! Regexps as text: `inspect`, `to_s`, `Regexp.escape` and `Regexp.union`.

use super::{
    Regexp,
    literal::{between_slashes, literal},
    matching::operand,
    option::{self, letters},
    parts,
    program::Program,
    try_convert,
};
use crate::{prelude::*, string::ascii_in};

#[method(Regexp, "inspect")]
fn inspect(vm: &Vm, this: Regexp) -> Str {
    match &this.compiled {
        Some((source, program)) => literal(vm, *source, program.options),
        None => vm.string(vm.describe(this.value())),
    }
}

/// Reads letters that turn options on and then off, and returns what follows them.
fn read_options<'a>(mut text: &'a [u8], options: &mut u32) -> &'a [u8] {
    let mut is_on = true;
    while let [first, rest @ ..] = text {
        match option::LETTERS.iter().find(|(letter, _)| letter == first) {
            Some((_, bit)) => *options = if is_on { *options | bit } else { *options & !bit },
            None if *first == b'-' && is_on => is_on = false,
            None => break,
        }
        text = rest;
    }
    text
}

/// A source and its options, with options at its start, or a group around all of it, merged into them.
fn unwrapped<'a>(vm: &Vm, source: &'a Str, original: u32) -> Result<(&'a [u8], u32)> {
    let (mut text, mut options) = (source.bytes(), original);
    while let Some(group) = text.strip_prefix(b"(?") {
        match read_options(group, &mut options) {
            [b')', rest @ ..] => text = rest,
            [b':', inner @ .., b')'] => {
                let alone = Program::cached(vm, vm.string_in(inner, source.encoding()), options);
                let is_whole = vm.rescue(vm.classes.regexp_error, alone)?.is_ok();
                return Ok(if is_whole { (inner, options) } else { (source.bytes(), original) });
            }
            _ => return Ok((source.bytes(), original)),
        }
    }
    Ok((text, options))
}

#[method(Regexp, "to_s")]
fn to_s(vm: &Vm, this: Regexp) -> Result<Str> {
    let (source, program) = parts(vm, this)?;
    let ((text, options), encoding) = (unwrapped(vm, source, program.options)?, source.encoding());
    let off: Vec<u8> = letters(!options).collect();
    let opening: [&[u8]; 5] =
        [b"(?", &letters(options).collect::<Vec<_>>()[..], if off.is_empty() { b"" } else { b"-" }, &off, b":"];
    let out = vm.string_in(ascii_in(&opening.concat(), encoding), encoding);
    out.push_bytes(&between_slashes(text, encoding, encoding));
    // The bracket must not end up in a comment.
    let last_line = text.rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
    let ends_in_comment = options & option::EXTENDED != 0 && last_line.contains(&b'#') && {
        let closed = vm.string_in([b"(?:", text, b")"].concat(), encoding);
        vm.rescue(vm.classes.regexp_error, Program::cached(vm, closed, options))?.is_err()
    };
    out.push_bytes(&ascii_in(if ends_in_comment { b"\n)" } else { b")" }, encoding));
    Ok(out)
}

/// `Regexp.escape(text)`
pub fn quote(vm: &Vm, text: Str) -> Str {
    let encoding = if text.is_ascii() { Encoding::US_ASCII } else { text.encoding() };
    let mut out = Vec::with_capacity(text.len());
    let escaped = |byte: u8| match byte {
        b'\t'..=b'\r' => Some([b'\\', b"tnvfr"[usize::from(byte - b'\t')]]),
        b'a'..=b'z' => None,
        _ => br"[]{}()|-*.\?+^$# ".contains(&byte).then_some([b'\\', byte]),
    };
    if text.is_ascii() || text.is_valid_utf8() {
        for &byte in text.bytes() {
            match escaped(byte) {
                Some(pair) => out.extend(pair),
                None => out.push(byte),
            }
        }
        return vm.string_in(out, encoding);
    }
    for character in text.chars() {
        match encoding.ascii_at(character).and_then(|(byte, _)| escaped(byte)) {
            Some(pair) => out.extend(ascii_in(&pair, encoding)),
            None => out.extend(character),
        }
    }
    vm.string_in(out, encoding)
}

#[method(Regexp, "escape", "quote", singleton)]
fn escape(vm: &Vm, _: Value, text: Value) -> Result<Str> {
    Ok(quote(vm, operand(vm, text)?))
}

#[method(Regexp, "union", singleton)]
fn union(vm: &Vm, this: Value, args: Args) -> Result<Regexp> {
    let listed = if let [only] = *args { vm.try_array(only)? } else { None };
    let patterns = listed.unwrap_or_else(|| vm.array(&args));
    match *patterns.as_slice() {
        [] => return super::new(vm, vm.string("(?!)"), 0),
        [only] => return try_convert(vm, this, only)?.map_or_else(|| super::new(vm, escape(vm, this, only)?, 0), Ok),
        _ => {}
    }
    let (mut source, mut fixed, mut has_ascii) = (Vec::new(), None::<Encoding>, false);
    for (index, pattern) in patterns.iter().enumerate() {
        let (text, is_fixed) = match try_convert(vm, this, pattern)? {
            Some(regexp) => (to_s(vm, regexp)?, parts(vm, regexp)?.1.is_fixed()),
            None => escape(vm, this, pattern).map(|text| (text, !text.is_ascii()))?,
        };
        has_ascii |= !is_fixed;
        let (own, first) =
            (text.encoding(), if is_fixed { Some(*fixed.get_or_insert(text.encoding())) } else { fixed });
        match first {
            Some(first) if is_fixed && first != own => {
                return Err(vm.argument_error(format!("incompatible encodings: {} and {}", first.name(), own.name())));
            }
            Some(wide) if has_ascii && !wide.is_ascii_compatible() => {
                return Err(vm.argument_error(format!("ASCII incompatible encoding: {}", wide.name())));
            }
            _ => source.extend(ascii_in(if index > 0 { b"|" } else { b"" }, own).iter().chain(text.bytes())),
        }
    }
    super::new(vm, vm.string_in(source, fixed.unwrap_or(Encoding::BINARY)), 0)
}
