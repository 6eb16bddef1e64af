//! `String#split`, and `$;`.

use std::ops;

use vernacular_vm::Global;

use super::search::{Pattern, Searcher, resume_after, snapshot};
use crate::{encoding, prelude::*};

#[setup]
fn define_field_separator(vm: &Vm) -> Result<()> {
    fn check(vm: &Vm, name: Symbol, value: Value) -> Result {
        if value.is_nil() {
            return Ok(value);
        }
        let pattern = if vm.is_a(value, vm.classes.regexp) { Some(value) } else { vm.try_str(value)?.map(Str::value) };
        let pattern =
            pattern.ok_or_else(|| vm.type_error(format!("value of {} must be String or Regexp", name.text(vm))))?;
        vm.warn_deprecated(format!("non-nil '{}' is deprecated", name.text(vm))).map(|()| pattern)
    }
    vm.define_global("$;", Global { value: Some(Value::NIL), setter: Some(check), ..Global::default() });
    vm.alias_global("$-F", "$;");
    Ok(())
}

/// The fields that have been cut from a string so far.
struct Fields<'a> {
    vm: &'a Vm,
    subject: Str,
    found: Array,
    /// Where the next field starts.
    start: usize,
    cuts_left: usize,
}

impl Fields<'_> {
    #[inline]
    fn cut(&mut self, separator: ops::Range<usize>) -> Result<()> {
        self.found.push(self.subject.slice(self.vm, self.start..separator.start.max(self.start)));
        (self.start, self.cuts_left) = (separator.end, self.cuts_left - 1);
        self.vm.check_memory()
    }

    fn cut_at_spaces(&mut self) -> Result<()> {
        let is_space = |byte: u8| matches!(byte, b'\t'..=b'\r' | b' ');
        let subject = self.subject;
        // No byte of a longer character is a space, in an encoding that extends ASCII.
        let (width, encoding) = (subject.encoding().min_length(), subject.encoding());
        let is_space_at = |offset: usize| match width {
            1 => is_space(subject.bytes()[offset]),
            _ => encoding.ascii_at(&subject.bytes()[offset..]).is_some_and(|(byte, _)| is_space(byte)),
        };
        let next =
            |from: usize, wanted: bool| (from..subject.len()).step_by(width).find(|&at| is_space_at(at) == wanted);
        self.start = next(0, false).unwrap_or(subject.len());
        while self.cuts_left > 0
            && let Some(end) = next(self.start, true)
        {
            self.cut(end..next(end, false).unwrap_or(subject.len()))?;
        }
        Ok(())
    }

    fn cut_at(&mut self, pattern: Pattern) -> Result<()> {
        let (vm, subject) = (self.vm, self.subject);
        let (searcher, mut from) = (Searcher::new(vm, pattern, subject)?, 0);
        while self.cuts_left > 0
            && let Some(groups) = searcher.next(vm, from)?
        {
            let separator = groups.whole();
            if separator.is_empty() && separator.start == self.start {
                from = resume_after(subject, &separator);
                continue;
            }
            from = separator.end;
            self.cut(separator)?;
            (1..groups.count())
                .filter_map(|number| groups.text(vm, subject, number))
                .for_each(|it| self.found.push(it));
        }
        Ok(())
    }
}

fn separator(vm: &Vm, given: Option<Value>) -> Result<Option<Pattern>> {
    if let Some(given) = given.and_then(Value::non_nil) {
        return vm.convert(given).map(Some);
    }
    let Some(usual) = vm.global("$;")?.non_nil() else { return Ok(None) };
    vm.warn_deprecated("$; is set to non-nil value")?;
    vm.convert(usual).map(Some)
}

#[method(String, "split")]
fn split(vm: &Vm, this: Str, pattern: Option<Value>, limit: Option<Value>, block: Block) -> Result {
    let limit = limit.map_or(Ok(0), |limit| crate::support::to_i32(vm, limit))?;
    let pattern = if limit == 1 { None } else { separator(vm, pattern)? };
    let subject = if block.is_given() { snapshot(vm, this) } else { this };
    let cuts_left = if limit > 0 { limit as usize - 1 } else { usize::MAX };
    let mut fields = Fields { vm, subject, found: vm.array(&[]), start: 0, cuts_left };
    match pattern {
        _ if limit == 1 => {}
        _ if !subject.is_valid() => return Err(encoding::invalid_bytes(vm, subject.encoding())),
        Some(Pattern::Text(text)) if !text.is_valid() => return Err(encoding::invalid_bytes(vm, text.encoding())),
        Some(Pattern::Text(text)) if text.encoding().ascii_at(text.bytes()) == Some((b' ', text.len())) => {
            encoding::check_compatible(vm, subject, text)?;
            fields.cut_at_spaces()?;
        }
        Some(pattern) => fields.cut_at(pattern)?,
        None => fields.cut_at_spaces()?,
    }
    let found = fields.found;
    if !subject.is_empty() {
        found.push(subject.slice(vm, fields.start..subject.len()));
    }
    while limit == 0 && found.at(-1).as_string().is_some_and(Str::is_empty) {
        found.pop();
    }
    if !block.is_given() {
        return Ok(found.value());
    }
    found.iter().try_for_each(|field| block.call(vm, &[field]).map(drop))?;
    Ok(this.value())
}
