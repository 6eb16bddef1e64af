//! A stream's encodings, and converting text on its way in and out.

use vernacular_vm::encoding::Measure;

use super::{Io, Streaming, stream::CHUNK};
pub(crate) use crate::encoding::{default_external, default_internal};
use crate::{
    encoding::{self, Options, ToEncoding, transcode, try_transcode},
    prelude::*,
};

/// The byte order marks, each before any that it starts with.
const MARKS: [(&[u8], &str); 5] = [
    (b"\xEF\xBB\xBF", "UTF-8"),
    (b"\xFF\xFE\0\0", "UTF-32LE"),
    (b"\xFF\xFE", "UTF-16LE"),
    (b"\xFE\xFF", "UTF-16BE"),
    (b"\0\0\xFE\xFF", "UTF-32BE"),
];

/// The encoding that a leading byte order mark stands for, and the mark's length.
pub fn marked_encoding(bytes: &[u8]) -> Option<(Encoding, usize)> {
    let (mark, name) = MARKS.iter().find(|(mark, _)| bytes.starts_with(mark))?;
    Some((Encoding::named(name.as_bytes())?, mark.len()))
}

pub(super) fn to_encoding(vm: &Vm, value: Value) -> Result<Encoding> {
    Ok(vm.convert::<ToEncoding>(value)?.0)
}

/// Text from the system, in the default internal encoding if there is one that can hold it.
pub(crate) fn from_system(vm: &Vm, bytes: &[u8], encoding: Encoding) -> Result<Str> {
    let is_unfit = encoding == Encoding::US_ASCII && !bytes.is_ascii();
    let text = vm.string_in(bytes, if is_unfit { Encoding::BINARY } else { encoding });
    let internal = default_internal(vm).filter(|_| text.encoding() != Encoding::BINARY);
    Ok(internal.and_then(|internal| try_transcode(vm, text, internal)).unwrap_or(text))
}

/// The internal encoding that was asked for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Internal {
    Default,
    None,
    Named(Encoding),
}

/// What a stream's text is in.
#[derive(Clone, Copy, Default)]
pub(super) struct Encodings {
    /// `None` follows the default, and writes strings as they are.
    pub external: Option<Encoding>,
    /// What text is converted to as it is read.
    pub internal: Option<Encoding>,
}

impl Encodings {
    pub fn new(vm: &Vm, external: Option<Encoding>, internal: Internal) -> Encodings {
        let actual = external.unwrap_or_else(|| default_external(vm));
        let internal = match internal {
            _ if actual == Encoding::BINARY => None,
            Internal::Default => default_internal(vm),
            Internal::None => None,
            Internal::Named(internal) => Some(internal),
        };
        Encodings { external: external.or(internal.map(|_| actual)), internal: internal.filter(|&own| own != actual) }
    }

    /// Reads `external:internal`. It also says whether `BOM|` came first.
    pub fn parse(vm: &Vm, text: &[u8]) -> Result<(Encodings, bool)> {
        let find = |name: &[u8]| {
            let found = encoding::named(vm, name);
            if found.is_none() {
                vm.warn(format!("Unsupported encoding {} ignored", String::from_utf8_lossy(name)))?;
            }
            Ok(found)
        };
        let starts =
            |text: &[u8], start: &[u8]| text.get(..start.len()).is_some_and(|own| own.eq_ignore_ascii_case(start));
        let (first, second) =
            memchr::memrchr(b':', text).map_or((text, None), |at| (&text[..at], Some(&text[at + 1..])));
        let (has_mark, name) = (starts(first, b"bom|utf"), if starts(first, b"bom|") { &first[4..] } else { first });
        if !has_mark && name.len() < first.len() {
            vm.warn(format!("BOM with non-UTF encoding {} is nonsense", String::from_utf8_lossy(name)))?;
        }
        let external = find(name)?;
        let internal = match second {
            None => Internal::Default,
            Some(b"-") => Internal::None,
            Some(name) => find(name)?.map_or(Internal::Default, Internal::Named),
        };
        Ok((Encodings::new(vm, external, internal), has_mark))
    }

    /// Reads one argument, which is an encoding or text for [`Encodings::parse`].
    pub fn from_value(vm: &Vm, value: Value) -> Result<(Encodings, bool)> {
        match vm.try_str(value)?.filter(|text| text.encoding().is_ascii_compatible()) {
            Some(text) => Encodings::parse(vm, text.copy(vm).bytes()),
            None => Ok((Encodings::new(vm, Some(to_encoding(vm, value)?), Internal::Default), false)),
        }
    }

    /// The encoding of the bytes in the file.
    pub fn outside(self, vm: &Vm) -> Encoding {
        self.external.unwrap_or_else(|| default_external(vm))
    }

    /// The encoding of the strings that are read.
    #[inline]
    pub fn inside(self, vm: &Vm) -> Encoding {
        self.internal.unwrap_or_else(|| self.outside(vm))
    }
}

/// Reads the argument that names an internal encoding.
pub(super) fn to_internal(vm: &Vm, value: Value) -> Result<Internal> {
    let value = vm.try_str(value)?.map_or(value, Str::value);
    if value.is_nil() || value.as_string().is_some_and(|text| text.bytes() == b"-") {
        return Ok(Internal::None);
    }
    to_encoding(vm, value).map(Internal::Named)
}

/// The options of `String#encode` that a stream converts with.
#[derive(Clone, Copy, Default)]
pub(super) struct Conversion {
    pub reading: Option<Hash>,
    pub writing: Option<Hash>,
    /// Every kind of line ending is read as a line feed.
    pub unifies_newlines: bool,
    /// Output changes even in its own encoding.
    pub decorates: bool,
    pub converts_newlines: bool,
}

impl Conversion {
    pub fn new(vm: &Vm, keywords: Keywords, is_text: bool) -> Result<Conversion> {
        let mut conversion = Conversion { unifies_newlines: is_text, ..Conversion::default() };
        if keywords.0.is_none() && !is_text {
            return Ok(conversion);
        }
        let (reading, writing) = (vm.hash(), vm.hash());
        Options::from_keywords(vm, keywords)?;
        for name in ["invalid", "undef", "replace", "fallback"] {
            if let Some(value) = keywords.get(vm, name)? {
                [reading, writing].iter().try_for_each(|hash| hash.insert(vm, vm.symbol(name), value).map(drop))?;
            }
        }
        for name in ["newline", "universal_newline", "crlf_newline", "cr_newline", "lf_newline", "xml"] {
            let Some(value) = keywords.get(vm, name)?.filter(|value| value.is_truthy()) else { continue };
            conversion.converts_newlines |= name != "xml";
            if name == "universal_newline" || value == vm.symbol("universal").value() {
                conversion.unifies_newlines = true;
            } else {
                writing.insert(vm, vm.symbol(name), value)?;
                conversion.decorates = true;
            }
        }
        if conversion.unifies_newlines {
            reading.insert(vm, vm.symbol("universal_newline"), true)?;
        }
        Ok(Conversion { reading: Some(reading), writing: Some(writing), ..conversion })
    }

    /// Raises if a stream cannot work with these settings.
    pub fn check(self, vm: &Vm, mode: super::Mode, encodings: Encodings) -> Result<()> {
        if mode.read && !mode.binary && encodings.internal.is_none() && !encodings.outside(vm).is_ascii_compatible() {
            return Err(vm.argument_error("ASCII incompatible encoding needs binmode"));
        }
        if mode.binary && self.converts_newlines {
            return Err(vm.argument_error("newline decorator with binary mode"));
        }
        Ok(())
    }
}

/// Whether text is converted as it is read, and so comes from the stream's `decoded` queue.
#[inline]
pub(super) fn converts_input(io: Io) -> bool {
    io.encodings.internal.is_some() || io.conversion.unifies_newlines
}

/// How much to convert at once. What is converted can no longer be read as bytes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Amount {
    Character,
    Line,
    All,
}

/// The length of the whole characters that can be converted now.
fn convertible(io: Io, encoding: Encoding, amount: Amount) -> usize {
    let (bytes, mut end) = (io.input.pending(), 0);
    while end < bytes.len() && encoding.measure(&bytes[end..]) != Measure::Incomplete {
        let (ascii, next) = (encoding.ascii_at(&bytes[end..]), end + encoding.char_length(&bytes[end..]));
        let may_pair = io.conversion.unifies_newlines && matches!(ascii, Some((b'\r', _)));
        if may_pair && bytes.len() < next + encoding.min_length() {
            break;
        }
        end = next;
        let is_paired = may_pair && matches!(encoding.ascii_at(&bytes[end..]), Some((b'\n', _)));
        if !is_paired && (amount == Amount::Character || matches!(ascii, Some((b'\n', _)))) {
            break;
        }
    }
    end
}

/// Converts more input, and says whether there was any.
pub(super) fn decode_more(vm: &Vm, io: Io, amount: Amount) -> Result<bool> {
    let (from, to) = (io.encodings.outside(vm), io.encodings.inside(vm));
    let length = loop {
        // An encoding with shift states or a byte order mark cannot be converted in pieces.
        let length = if amount == Amount::All || from.is_dummy() { 0 } else { convertible(io, from, amount) };
        if length > 0 {
            break length;
        }
        if !io.fill(vm, CHUNK.max(io.input.pending().len()))? {
            break io.input.pending().len();
        }
    };
    let raw = vm.string_in(&io.input.pending()[..length], from);
    io.edit().input.consume(length);
    let text = transcode(vm, raw, from, to, Options::from_keywords(vm, Keywords(io.conversion.reading))?)?;
    io.edit().decoded.tail().extend_from_slice(text.bytes());
    Ok(length > 0)
}

/// The text as it is to be written.
#[inline]
pub(super) fn for_output(vm: &Vm, io: Io, text: Str) -> Result<Str> {
    let own = text.encoding();
    let target = io.encodings.external.filter(|&encoding| encoding != Encoding::BINARY).unwrap_or(own);
    if !io.conversion.decorates && (target == own || text.is_ascii() && target.is_ascii_compatible()) {
        return Ok(text);
    }
    transcode(vm, text, own, target, Options::from_keywords(vm, Keywords(io.conversion.writing))?)
}

/// Reads past a byte order mark, and takes the encoding that it stands for.
pub(super) fn apply_mark(vm: &Vm, io: Io) -> Result<Option<Encoding>> {
    if !io.mode.read {
        return Ok(None);
    }
    let may_grow = |seen: &[u8]| MARKS.iter().any(|(mark, _)| mark.len() > seen.len() && mark.starts_with(seen));
    while may_grow(io.input.pending()) && io.fill(vm, CHUNK)? {}
    let Some((encoding, length)) = marked_encoding(io.input.pending()) else { return Ok(None) };
    let encoding = Some(encoding);
    io.edit().input.consume(length);
    io.edit().encodings = Encodings::new(vm, encoding, io.encodings.internal.map_or(Internal::None, Internal::Named));
    Ok(encoding)
}

#[method(IO, "set_encoding_by_bom")]
fn set_encoding_by_bom(vm: &Vm, this: Io) -> Result<Option<Value>> {
    this.descriptor(vm)?;
    let fault = match this.encodings {
        _ if !this.mode.binary => "ASCII incompatible encoding needs binmode".into(),
        Encodings { internal: Some(_), .. } => "encoding conversion is set".into(),
        Encodings { external: Some(own), .. } if own != Encoding::BINARY => {
            format!("encoding is set to {} already", own.display_name())
        }
        _ => return Ok(apply_mark(vm, this)?.map(|encoding| encoding::to_value(vm, encoding))),
    };
    Err(vm.argument_error(fault))
}

#[method(IO, "set_encoding")]
pub(super) fn set_encoding(
    vm: &Vm,
    this: Io,
    external: Value,
    internal: Option<Value>,
    keywords: Keywords,
) -> Result<Io> {
    let encodings = match internal.and_then(Value::non_nil) {
        Some(internal) => Encodings::new(vm, Some(to_encoding(vm, external)?), to_internal(vm, internal)?),
        None if external.is_nil() => Encodings::new(vm, None, Internal::Default),
        None => Encodings::from_value(vm, external)?.0,
    };
    let conversion = Conversion::new(vm, keywords, this.mode.text)?;
    conversion.check(vm, this.mode, encodings)?;
    for io in [Some(this), this.writer].into_iter().flatten() {
        (io.edit().encodings, io.edit().conversion) = (encodings, conversion);
    }
    Ok(this)
}

#[method(IO, "external_encoding")]
fn external_encoding(vm: &Vm, this: Io) -> Option<Value> {
    let own = if this.mode.write { this.encodings.external } else { Some(this.encodings.outside(vm)) };
    own.map(|encoding| encoding::to_value(vm, encoding))
}

#[method(IO, "internal_encoding")]
fn internal_encoding(vm: &Vm, this: Io) -> Option<Value> {
    this.encodings.internal.map(|encoding| encoding::to_value(vm, encoding))
}

#[method(IO, "binmode")]
pub(super) fn binmode(vm: &Vm, this: Io) -> Result<Io> {
    this.descriptor(vm)?;
    for io in [Some(this), this.writer].into_iter().flatten().map(Io::edit) {
        (io.mode.binary, io.mode.text, io.conversion) = (true, false, Conversion::default());
        io.encodings = Encodings { external: Some(Encoding::BINARY), internal: None };
    }
    Ok(this)
}

#[method(IO, "binmode?")]
fn is_binary(vm: &Vm, this: Io) -> Result<bool> {
    this.descriptor(vm).map(|_| this.mode.binary)
}
