//! Dividing a string into lines.

use super::{ascii_in, search::find_bytes, trim::before_newline};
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

/// The first `ending` that starts a character, at or after `from`.
fn find_ending(text: Str, ending: &[u8], mut from: usize) -> Option<usize> {
    loop {
        let found = from + find_bytes(&text.bytes()[from..], ending)?;
        if text.is_char_boundary(found) {
            return Some(found);
        }
        from = found + 1;
    }
}

/// The end of the paragraph at `from` without its newlines, its end with two of them, and where the next one starts.
fn paragraph(text: Str, mut from: usize) -> Option<[usize; 3]> {
    let [newline, crlf] = [&b"\n"[..], b"\r\n"].map(|ending| ascii_in(ending, text.encoding()));
    let after_newline = |&at: &usize| {
        [&newline, &crlf].into_iter().find(|ending| text.bytes()[at..].starts_with(ending)).map(|it| at + it.len())
    };
    loop {
        from = find_ending(text, &newline, from)? + newline.len();
        if let Some(end) = after_newline(&from) {
            return Some([before_newline(text, from)?, end, std::iter::successors(Some(end), after_newline).last()?]);
        }
    }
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
    let newline = ascii_in(b"\n", text.encoding());
    let ending = match separator {
        Separator::None => return action(text),
        _ if text.is_empty() => return Ok(()),
        Separator::Newline if text.encoding().is_dummy() => {
            let newline = vm.string_in("\n", Encoding::US_ASCII);
            crate::encoding::transcode(vm, newline, Encoding::US_ASCII, text.encoding(), Default::default())?
                .bytes()
                .into()
        }
        Separator::Newline => newline.clone(),
        Separator::Text(ending) => check_compatible(vm, text, ending).map(|_| ending.bytes().into())?,
    };
    text.code_range();
    let mut start = 0;
    while start < text.len() {
        let found = if ending.is_empty() {
            paragraph(text, start)
        } else {
            find_ending(text, &ending, start).map(|at| {
                let end = at + ending.len();
                [if chomp && ending == newline { before_newline(text, end).unwrap_or(at) } else { at }, end, end]
            })
        };
        let [chomped, end, next] = found.unwrap_or([text.len(); 3]);
        action(text.slice(vm, start..if chomp { chomped.max(start) } else { end }))?;
        start = next;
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
