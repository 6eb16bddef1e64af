//! `sub` and `gsub`.

use std::ops;

use vernacular_vm::CodeRange;

use super::{
    MatchData,
    find::check_unchanged,
    last_match, program_of,
    search::{Groups, Pattern, Searcher, resume_after, snapshot},
};
use crate::{
    enumerable::enumerator::unsized_enumerator,
    prelude::*,
    support::{check_size, overwrite},
};

/// What takes the place of each match.
#[derive(Clone, Copy)]
enum Replacement {
    Text(Str),
    /// A string with backslashes, which may refer to groups.
    Template(Str),
    Table(Hash),
    Block(Block),
}

impl Replacement {
    fn from(vm: &Vm, given: Option<Value>, block: Block) -> Result<Replacement> {
        let Some(given) = given else {
            let missing = || vm.argument_error("wrong number of arguments (given 1, expected 2)");
            return block.given().map(Replacement::Block).ok_or_else(missing);
        };
        if given.as_string().is_none()
            && let Some(table) = vm.try_convert(given, "Hash", "to_hash", Value::as_hash)?
        {
            return Ok(Replacement::Table(table));
        }
        let text = vm.to_str(given)?;
        Ok(if text.bytes().contains(&b'\\') { Replacement::Template(text) } else { Replacement::Text(text) })
    }
}

/// Appends part of a string.
#[inline]
fn append_part(vm: &Vm, out: Str, source: Str, range: ops::Range<usize>) -> Result<()> {
    if range.is_empty() {
        return Ok(());
    }
    if out.encoding() != source.encoding() {
        return out.append(vm, source.slice(vm, range));
    }
    check_size(vm, out.len() + range.len())?;
    let stays_ascii = source.is_ascii() && (out.is_empty() || out.known_code_range() == Some(CodeRange::Ascii));
    out.push_bytes(&source.bytes()[range]);
    out.set_code_range(stays_ascii.then_some(CodeRange::Ascii));
    Ok(())
}

/// The offset and length of the first of an ASCII character in a string, from an offset on.
fn find_ascii(text: Str, mut from: usize, wanted: u8) -> Option<(usize, usize)> {
    let encoding = text.encoding();
    while let Some(rest) = text.bytes().get(from..).filter(|rest| !rest.is_empty()) {
        match encoding.ascii_at(rest) {
            Some((byte, length)) if byte == wanted => return Some((from, length)),
            _ => from += encoding.char_length(rest),
        }
    }
    None
}

/// Appends a template, with the groups that it refers to filled in.
fn expand(vm: &Vm, out: Str, template: Str, found: &MatchData) -> Result<()> {
    let (groups, subject) = (&found.groups, found.subject);
    let ascii_at = |offset: usize| template.encoding().ascii_at(&template.bytes()[offset..]);
    let has_names = matches!(found.pattern, Pattern::Regexp(regexp) if !program_of(vm, regexp)?.names.is_empty());
    let (mut copied, mut from) = (0, 0);
    while let Some((backslash, width)) = find_ascii(template, from, b'\\') {
        from = backslash + width;
        let Some((letter, _)) = ascii_at(from) else { continue };
        from += width;
        let part = match letter {
            b'0' | b'&' => groups.get(0),
            b'1'..=b'9' => groups.get((letter - b'0').into()).filter(|_| !has_names),
            b'`' => Some(0..groups.whole().start),
            b'\'' => Some(groups.whole().end..subject.len()),
            b'+' => (1..groups.count()).rev().find_map(|number| groups.get(number)),
            b'k' if ascii_at(from).is_some_and(|(byte, _)| byte == b'<') => {
                let (close, _) = find_ascii(template, from, b'>')
                    .ok_or_else(|| vm.runtime_error("invalid group name reference format"))?;
                let number = found.number_named(vm, &template.bytes()[from + width..close])?;
                from = close + width;
                groups.get(number)
            }
            b'\\' => {
                append_part(vm, out, template, copied..backslash + width)?;
                copied = from;
                continue;
            }
            _ => continue,
        };
        append_part(vm, out, template, copied..backslash)?;
        append_part(vm, out, subject, part.unwrap_or(0..0))?;
        copied = from;
    }
    append_part(vm, out, template, copied..template.len())
}

/// The string with its first match replaced, or with `all`, every match. It is `None` if there is no match.
fn substitute(vm: &Vm, this: Str, pattern: Value, replacement: Replacement, all: bool) -> Result<Option<Str>> {
    let pattern = vm.convert(pattern)?;
    let runs_ruby = matches!(replacement, Replacement::Table(_) | Replacement::Block(_));
    let subject = if runs_ruby { snapshot(vm, this) } else { this };
    let searcher = Searcher::new(vm, pattern, subject)?;
    let Some(groups) = searcher.next(vm, 0)? else {
        last_match::set(vm, None);
        return Ok(None);
    };
    let (out, mut copied) = (vm.string_with_capacity(subject.len(), subject.encoding()), 0);
    let mut found = MatchData { pattern, subject, groups };
    loop {
        let whole = found.groups.whole();
        append_part(vm, out, subject, copied..whole.start)?;
        let computed = |groups: &Groups, compute: &dyn Fn(Value) -> Result| {
            last_match::record(vm, pattern, subject, Some(groups));
            let text = vm.to_s(compute(subject.slice(vm, whole.clone()).value())?)?;
            check_unchanged(vm, this, subject)?;
            out.append(vm, text)
        };
        match replacement {
            Replacement::Text(text) => out.append(vm, text)?,
            Replacement::Template(template) => expand(vm, out, template, &found)?,
            Replacement::Table(table) => computed(&found.groups, &|text| crate::hash::element(vm, table, text))?,
            Replacement::Block(block) => computed(&found.groups, &|text| block.call(vm, &[text]))?,
        }
        copied = whole.end;
        match if all { searcher.next(vm, resume_after(subject, &whole))? } else { None } {
            Some(groups) => found.groups = groups,
            None => break,
        }
    }
    append_part(vm, out, subject, copied..subject.len())?;
    last_match::record(vm, pattern, subject, Some(&found.groups));
    Ok(Some(out))
}

fn substitute_in_place(vm: &Vm, this: Str, pattern: Value, replacement: Replacement, all: bool) -> Result<Option<Str>> {
    vm.check_frozen(this)?;
    let Some(changed) = substitute(vm, this, pattern, replacement, all)? else { return Ok(None) };
    vm.check_frozen(this)?;
    Ok(Some(overwrite(this, changed)))
}

#[method(String, "sub")]
fn sub(vm: &Vm, this: Str, pattern: Value, replacement: Option<Value>, block: Block) -> Result<Str> {
    Ok(substitute(vm, this, pattern, Replacement::from(vm, replacement, block)?, false)?
        .unwrap_or_else(|| this.copy(vm)))
}

#[method(String, "sub!")]
fn sub_in_place(vm: &Vm, this: Str, pattern: Value, replacement: Option<Value>, block: Block) -> Result<Option<Str>> {
    substitute_in_place(vm, this, pattern, Replacement::from(vm, replacement, block)?, false)
}

#[method(String, "gsub")]
fn gsub(vm: &Vm, this: Str, pattern: Value, replacement: Option<Value>, block: Block) -> Result {
    if replacement.is_none() && !block.is_given() {
        return unsized_enumerator(vm, this, &[pattern]);
    }
    let changed = substitute(vm, this, pattern, Replacement::from(vm, replacement, block)?, true)?;
    Ok(changed.unwrap_or_else(|| this.copy(vm)).value())
}

#[method(String, "gsub!")]
fn gsub_in_place(vm: &Vm, this: Str, pattern: Value, replacement: Option<Value>, block: Block) -> Result {
    if replacement.is_none() && !block.is_given() {
        vm.check_frozen(this)?;
        return unsized_enumerator(vm, this, &[pattern]);
    }
    Ok(substitute_in_place(vm, this, pattern, Replacement::from(vm, replacement, block)?, true)?.into())
}
