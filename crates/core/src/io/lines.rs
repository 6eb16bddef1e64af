//! Reading lines.

use vernacular_vm::encoding::Measure;

use super::{
    Io, State, Streaming,
    encoding::Amount,
    enumerator,
    read::{end_of_file, more_text, read_all, take_text, text},
    set_last_line, split_keywords, to_i32,
};
use crate::{prelude::*, string::lines::find_ending};

/// How far past its limit a line goes to finish a character.
const MOST_EXTRA_BYTES: usize = 16;

/// The arguments of `gets` and its kin.
#[derive(Clone, Copy)]
pub struct LineFormat {
    /// What ends a line. If it is empty, blank lines do.
    pub separator: Option<Str>,
    /// The most bytes in a line.
    pub limit: Option<usize>,
    /// The separator is left out.
    pub chomp: bool,
}

impl LineFormat {
    /// Reads `(separator = $/, limit = nil, chomp: false)`, or `(limit, chomp: false)`.
    pub fn parse(vm: &Vm, args: Args) -> Result<LineFormat> {
        let (values, keywords) = split_keywords(args);
        vm.check_arity(values.len(), 0, Some(2))?;
        let usual = super::global(vm, "$/").as_string();
        let (separator, limit) = match *values {
            [] => (usual, None),
            [Value::NIL] => (None, None),
            [only] => vm.try_str(only)?.map_or((usual, Some(only)), |separator| (Some(separator), None)),
            [separator, limit, ..] => (separator.non_nil().map(|text| vm.to_str(text)).transpose()?, limit.non_nil()),
        };
        let limit = limit.map(|limit| vm.to_i64(limit)).transpose()?.and_then(|limit| usize::try_from(limit).ok());
        Ok(LineFormat { separator, limit, chomp: keywords.get(vm, "chomp")?.is_some_and(Value::is_truthy) })
    }

    /// Raises if a method that reads every line would never finish.
    pub fn check_progress(self, vm: &Vm, method: &str) -> Result<LineFormat> {
        if self.limit == Some(0) { Err(vm.argument_error(format!("invalid limit: 0 for {method}"))) } else { Ok(self) }
    }
}

fn skip_newlines(vm: &Vm, io: Io, encoding: Encoding) -> Result<()> {
    while !text(io).pending().is_empty() || more_text(vm, io, Amount::Line)? {
        match encoding.ascii_at(text(io).pending()) {
            Some((b'\n', length)) => text(io).consume(length),
            _ => break,
        }
    }
    Ok(())
}

/// The separator, as it appears in text of some encoding.
pub fn encoded_separator(vm: &Vm, separator: Str, encoding: Encoding) -> Result<Str> {
    let is_fit = separator.encoding() == encoding || separator.is_ascii() && encoding.is_ascii_compatible();
    let newlines =
        |count| vm.string(encoding.encode(b'\n'.into()).map_or(b"\n".repeat(count), |one| one.repeat(count)));
    match separator.bytes() {
        [] => Ok(newlines(2)),
        _ if is_fit => Ok(separator),
        b"\n" => Ok(newlines(1)),
        _ => {
            let (own, other) = (encoding.display_name(), separator.encoding().display_name());
            Err(vm.argument_error(format!("encoding mismatch: {own} IO with {other} RS")))
        }
    }
}

/// The length of a line that has reached its limit, with the rest of its last character.
fn finish_character(vm: &Vm, io: Io, limit: usize, encoding: Encoding) -> Result<usize> {
    for length in limit..limit + MOST_EXTRA_BYTES {
        let Some(bytes) = text(io).pending().get(..length) else { return Ok(text(io).pending().len()) };
        let start = (length.saturating_sub(4)..length).rfind(|&at| {
            let may_start = encoding != Encoding::UTF_8 || bytes[at] & 0xc0 != 0x80;
            may_start && encoding.char_start(text(io).pending(), at) == at
        });
        if start.is_none_or(|start| encoding.measure(&bytes[start..]) != Measure::Incomplete)
            || text(io).pending().len() == length && !more_text(vm, io, Amount::Character)?
        {
            return Ok(length);
        }
    }
    Ok((limit + MOST_EXTRA_BYTES).min(text(io).pending().len()))
}

fn count_line(vm: &Vm, io: Io) {
    io.edit().lineno += 1;
    vm.state::<State>().edit().last_lineno = io.lineno;
}

/// The next line, or `None` at the end.
pub(super) fn next_line(vm: &Vm, io: Io, format: LineFormat) -> Result<Option<Str>> {
    let encoding = io.for_reading(vm)?.encodings.inside(vm);
    match (format.separator, format.limit) {
        (_, Some(0)) => return Ok(Some(vm.string_in("", encoding))),
        (None, None) => {
            return Ok(Some(read_all(vm, io)?).filter(|all| !all.is_empty()).inspect(|_| count_line(vm, io)));
        }
        _ => {}
    }
    let separator = format.separator.map(|separator| encoded_separator(vm, separator, encoding)).transpose()?;
    let (is_paragraph, limit) = (format.separator.is_some_and(Str::is_empty), format.limit.unwrap_or(usize::MAX));
    if is_paragraph {
        skip_newlines(vm, io, encoding)?;
    }
    let mut searched = 0;
    let (length, ending, is_whole) = loop {
        let pending = text(io).pending();
        let window = &pending[..pending.len().min(limit)];
        if let Some(separator) = separator {
            if let Some(at) = find_ending(window, searched, separator.bytes(), encoding) {
                let has_return = separator.bytes() == b"\n" && window[..at].ends_with(b"\r");
                break (at + separator.len(), separator.len() + usize::from(has_return), true);
            }
            searched = window.len().saturating_sub(separator.len());
        }
        if window.len() == limit {
            break (finish_character(vm, io, limit, encoding)?, 0, false);
        }
        vm.check_length(window.len(), Str::MAX_LENGTH, "string")?;
        if !more_text(vm, io, Amount::Line)? {
            break (text(io).pending().len(), 0, true);
        }
    };
    if length == 0 {
        return Ok(None);
    }
    let dropped = if format.chomp { ending } else { 0 };
    let line = take_text(vm, io, length - dropped)?;
    text(io).consume(dropped);
    if is_paragraph && ending > 0 {
        skip_newlines(vm, io, encoding)?;
    }
    if is_whole {
        count_line(vm, io);
    }
    Ok(Some(line))
}

pub(super) fn all_lines(vm: &Vm, io: Io, format: LineFormat) -> Result<Array> {
    let lines = vm.array(&[]);
    while let Some(line) = next_line(vm, io, format)? {
        lines.push(line);
        vm.safepoint()?;
    }
    Ok(lines)
}

#[method(IO, "gets")]
fn gets(vm: &Vm, this: Io, args: Args) -> Result<Option<Str>> {
    next_line(vm, this, LineFormat::parse(vm, args)?).inspect(|&line| set_last_line(vm, line.into()))
}

#[method(IO, "readline")]
fn readline(vm: &Vm, this: Io, args: Args) -> Result<Str> {
    split_keywords(args).1.only(vm, ["chomp"])?;
    gets(vm, this, args)?.ok_or_else(|| end_of_file(vm))
}

#[method(IO, "readlines")]
fn readlines(vm: &Vm, this: Io, args: Args) -> Result<Array> {
    all_lines(vm, this, LineFormat::parse(vm, args)?.check_progress(vm, "readlines")?)
}

#[method(IO, "each_line", "each")]
fn each_line(vm: &Vm, this: Io, args: Args, block: Block) -> Result {
    if !block.is_given() {
        return enumerator(vm, this, "each_line", args);
    }
    let format = LineFormat::parse(vm, args)?.check_progress(vm, "each_line")?;
    while let Some(line) = next_line(vm, this, format)? {
        block.call(vm, &[line.value()])?;
    }
    Ok(this.value())
}

#[method(IO, "lineno")]
fn lineno(vm: &Vm, this: Io) -> Result<i64> {
    Ok(this.for_reading(vm)?.lineno)
}

#[method(IO, "lineno=")]
fn set_lineno(vm: &Vm, this: Io, number: Value) -> Result {
    this.for_reading(vm)?;
    this.edit().lineno = to_i32(vm, number)?.into();
    Ok(number)
}
