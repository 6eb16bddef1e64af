//! Dividing a string into lines.

use super::{ascii_in, search::find_bytes};
use crate::{encoding::check_compatible, prelude::*};

/// What ends a line.
#[derive(Clone, Copy)]
pub enum Separator {
    /// Nothing does.
    None,
    /// A newline in the string's own encoding.
    Newline,
    /// This text. If it is empty, an empty line does.
    Text(Str),
}

/// The separator that an optional argument names. Without one, it is `$/`.
pub fn separator(vm: &Vm, given: Option<Value>) -> Result<Separator> {
    let value = given.map_or_else(|| vm.global("$/"), Ok)?;
    Ok(match value.non_nil().map(|value| vm.to_str(value)).transpose()? {
        None => Separator::None,
        Some(text) if given.is_none() && text.bytes() == b"\n" => Separator::Newline,
        Some(text) => Separator::Text(text),
    })
}

/// Where an ASCII character starts, if the bytes end with it.
pub(super) fn before_last(bytes: &[u8], encoding: Encoding, character: u8) -> Option<usize> {
    if encoding.min_length() == 1 {
        return (bytes.last() == Some(&character)).then(|| bytes.len() - 1);
    }
    let character = ascii_in(&[character], encoding);
    Some(bytes.strip_suffix(&*character)?.len()).filter(|start| start % character.len() == 0)
}

/// Where `\n` or `\r\n` starts, if the bytes end with it.
pub(super) fn before_newline(bytes: &[u8], encoding: Encoding) -> Option<usize> {
    before_last(bytes, encoding, b'\n').map(|start| before_last(&bytes[..start], encoding, b'\r').unwrap_or(start))
}

/// The offset of the first `ending` that starts a character, at or after `from`.
pub fn find_ending(bytes: &[u8], mut from: usize, ending: &[u8], encoding: Encoding) -> Option<usize> {
    loop {
        let found = from + find_bytes(bytes.get(from..)?, ending)?;
        if ending == b"\n" || encoding.char_start(bytes, found) == found {
            return Some(found);
        }
        from = found + 1;
    }
}

/// Where a line ends, as offsets from its start.
#[derive(Clone, Copy)]
pub struct Line {
    /// Without its separator.
    pub chomped: usize,
    /// With it.
    pub end: usize,
    /// With any further empty lines after a paragraph.
    pub next: usize,
}

fn first_paragraph(bytes: &[u8], encoding: Encoding) -> Option<Line> {
    let [newline, crlf] = [&b"\n"[..], b"\r\n"].map(|ending| ascii_in(ending, encoding));
    let after_newline =
        |&at: &usize| [&newline, &crlf].into_iter().find(|it| bytes[at..].starts_with(it)).map(|it| at + it.len());
    let mut from = 0;
    loop {
        from = find_ending(bytes, from, &newline, encoding)? + newline.len();
        if let Some(end) = after_newline(&from) {
            let next = std::iter::successors(Some(end), after_newline).last()?;
            return Some(Line { chomped: before_newline(&bytes[..from], encoding)?, end, next });
        }
    }
}

/// The first line of some text, or its first paragraph if `ending` is empty.
pub fn first_line(bytes: &[u8], encoding: Encoding, ending: &[u8]) -> Line {
    let line = if ending.is_empty() {
        first_paragraph(bytes, encoding)
    } else {
        find_ending(bytes, 0, ending, encoding).map(|at| {
            let (end, is_one_character) = (at + ending.len(), ending.len() == encoding.min_length());
            let chomped = is_one_character.then(|| before_newline(&bytes[..end], encoding)).flatten();
            Line { chomped: chomped.unwrap_or(at), end, next: end }
        })
    };
    line.unwrap_or(Line { chomped: bytes.len(), end: bytes.len(), next: bytes.len() })
}

fn for_each_line(
    vm: &Vm,
    this: Str,
    given: Option<Value>,
    keywords: Keywords,
    mut action: impl FnMut(Str) -> Result<()>,
) -> Result<()> {
    let chomp = keywords.only(vm, ["chomp"])?[0].is_some_and(Value::is_truthy);
    let (separator, text) = (separator(vm, given)?, this.copy(vm));
    let ending = match separator {
        Separator::None => return action(text),
        _ if text.is_empty() => return Ok(()),
        Separator::Newline if text.encoding().is_dummy() => {
            let newline = vm.string_in("\n", Encoding::US_ASCII);
            crate::encoding::transcode(vm, newline, Encoding::US_ASCII, text.encoding(), Default::default())?
                .bytes()
                .into()
        }
        Separator::Newline => ascii_in(b"\n", text.encoding()),
        Separator::Text(ending) => check_compatible(vm, text, ending).map(|_| ending.bytes().into())?,
    };
    text.code_range();
    let mut start = 0;
    while start < text.len() {
        let line = first_line(&text.bytes()[start..], text.encoding(), &ending);
        action(text.slice(vm, start..start + if chomp { line.chomped } else { line.end }))?;
        start += line.next;
    }
    Ok(())
}

#[method(String, "lines")]
fn lines(vm: &Vm, this: Str, separator: Option<Value>, keywords: Keywords, block: Block) -> Result {
    super::iterate::list_or_yield(vm, this, block, |emit| {
        for_each_line(vm, this, separator, keywords, |line| emit(line.value()))
    })
}

#[method(String, "each_line")]
fn each_line(vm: &Vm, this: Str, separator: Option<Value>, keywords: Keywords, block: Block) -> Result {
    if block.is_given() {
        return lines(vm, this, separator, keywords, block);
    }
    let args = [Some(vm.symbol("each_line").value()), separator, keywords.0.map(Hash::value)];
    let args = vm.array_from(args.into_iter().flatten());
    vm.call_with(this, "to_enum", Args::new(args.as_slice(), keywords.0.is_some()), Block::NONE)
}
