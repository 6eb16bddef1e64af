//! `StringScanner`: a position in a string, which patterns move along.

use std::ops;

use vernacular_core::{
    encoding::{check_ascii_compatible, check_compatible},
    prelude::*,
    regexp::{
        MatchData, match_data,
        search::{Direction, Groups, Matcher, Pattern, Searcher},
    },
    support::from_start,
};
use vernacular_vm::{Allocator, FromValue};

#[derive(Clone, Default)]
struct ScannerData {
    string: Option<Str>,
    position: usize,
    /// Where it was before the last match.
    previous: usize,
    /// Its subject is the string itself, which may have changed since.
    last: Option<MatchData>,
    /// `\A` means the start of the string, and not the position.
    fixed_anchor: bool,
}

impl Native for ScannerData {
    const NAME: &'static str = "StringScanner";

    fn trace(&self, tracer: &mut Tracer) {
        tracer.visit(&self.string);
        self.last.iter().for_each(|last| last.trace(tracer));
    }
}

/// A scanner that has its string.
#[derive(Clone, Copy)]
struct Scanner {
    state: Gc<ScannerData>,
    string: Str,
}

impl FromValue for Scanner {
    #[inline]
    fn from_value(vm: &Vm, value: Value) -> Result<Scanner> {
        let state: Gc<ScannerData> = vm.convert(value)?;
        Ok(Scanner {
            state,
            string: state.string.ok_or_else(|| vm.argument_error("uninitialized StringScanner object"))?,
        })
    }
}

impl Scanner {
    fn rest(&self) -> &[u8] {
        self.string.bytes().get(self.state.position..).unwrap_or_default()
    }

    /// As much of a range as the string still has.
    fn part(self, vm: &Vm, range: ops::Range<usize>) -> Option<Str> {
        (range.start <= self.string.len()).then(|| self.string.slice(vm, range.start..range.end.min(self.string.len())))
    }

    fn group(self, vm: &Vm, number: usize) -> Option<Str> {
        self.part(vm, self.state.last.as_ref()?.groups.get(number)?)
    }

    fn whole(self) -> Option<ops::Range<usize>> {
        self.state.last.as_ref().map(|last| last.groups.whole())
    }

    /// Notes the outcome of a search, and returns the bytes from the position to the end of the match.
    #[inline]
    fn note(self, pattern: Pattern, groups: Option<Groups>, advances: bool) -> Option<ops::Range<usize>> {
        let state = self.state.edit();
        state.last = groups.map(|groups| MatchData { pattern, subject: self.string, groups });
        let covered = state.position..self.whole()?.end;
        state.previous = state.position;
        if advances {
            state.position = covered.end;
        }
        Some(covered)
    }

    #[inline]
    fn find(self, vm: &Vm, pattern: Value, direction: Direction, advances: bool) -> Result<Option<ops::Range<usize>>> {
        let (pattern, from) = (Pattern::coerce(vm, pattern)?, self.state.position);
        let groups = match pattern {
            _ if from > self.string.len() => None,
            Pattern::Regexp(regexp) => {
                let start = if self.state.fixed_anchor { 0 } else { from };
                Matcher::new(vm, regexp, self.string)?.find_within(vm, start, from, direction)?
            }
            Pattern::Text(text) if direction == Direction::Here => {
                check_compatible(vm, self.string, text)?;
                self.rest().starts_with(text.bytes()).then(|| Groups::plain(from..from + text.len()))
            }
            Pattern::Text(_) => Searcher::new(vm, pattern, self.string)?.next(vm, from)?,
        };
        Ok(self.note(pattern, groups, advances))
    }

    /// What `scan_full` and `search_full` return: the text that was covered, or its length.
    #[inline]
    fn report(self, vm: &Vm, pattern: Value, direction: Direction, advances: bool, as_text: bool) -> Result {
        match self.find(vm, pattern, direction, advances)? {
            Some(covered) if as_text => Ok(self.part(vm, covered).into()),
            covered => covered.map(|covered| covered.len()).into_value(vm),
        }
    }

    /// Matches the next bytes, unless the count is zero.
    fn take(self, vm: &Vm, count: usize) -> Option<Str> {
        let groups = (count > 0).then(|| Groups::plain(self.state.position..self.state.position + count));
        self.part(vm, self.note(Pattern::Text(self.string), groups, true)?)
    }

    fn move_to(self, position: usize) -> Value {
        (self.state.edit().position, self.state.edit().last) = (position, None);
        self.state.value()
    }
}

#[setup]
fn define_scanner(vm: &Vm) -> Result<()> {
    let class = vm.define_class("StringScanner", vm.classes.object);
    class.edit().allocator = Allocator::Custom(|vm, class| Ok(vm.wrap(class, ScannerData::default()).value()));
    vm.define_class("StringScanner::Error", vm.classes.standard_error);
    Ok(())
}

macro_rules! searches {
    ($($function:ident $name:literal: $direction:ident, advances $advances:literal, text $as_text:literal;)*) => {$(
        #[method(StringScanner, $name)]
        fn $function(vm: &Vm, this: Scanner, pattern: Value) -> Result {
            this.report(vm, pattern, Direction::$direction, $advances, $as_text)
        }
    )*};
}

searches! {
    scan "scan": Here, advances true, text true;
    skip "skip": Here, advances true, text false;
    check "check": Here, advances false, text true;
    is_match "match?": Here, advances false, text false;
    scan_until "scan_until": Forward, advances true, text true;
    skip_until "skip_until": Forward, advances true, text false;
    check_until "check_until": Forward, advances false, text true;
    exists "exist?": Forward, advances false, text false;
}

#[method(StringScanner, "scan_full")]
fn scan_full(vm: &Vm, this: Scanner, pattern: Value, advances: bool, as_text: bool) -> Result {
    this.report(vm, pattern, Direction::Here, advances, as_text)
}

#[method(StringScanner, "search_full")]
fn search_full(vm: &Vm, this: Scanner, pattern: Value, advances: bool, as_text: bool) -> Result {
    this.report(vm, pattern, Direction::Forward, advances, as_text)
}

#[method(StringScanner, "initialize", private)]
fn initialize(vm: &Vm, this: Gc<ScannerData>, ToStr(string): ToStr, options: Option<Value>) -> Result<()> {
    let option = options.and_then(Value::as_hash).map(|options| options.get(vm, vm.symbol("fixed_anchor")));
    let fixed_anchor = option.transpose()?.flatten().is_some_and(Value::is_truthy);
    *this.edit() = ScannerData { string: Some(string), fixed_anchor, ..ScannerData::default() };
    Ok(())
}

#[method(StringScanner, "initialize_copy", private)]
fn initialize_copy(_: &Vm, this: Gc<ScannerData>, original: Gc<ScannerData>) -> Gc<ScannerData> {
    *this.edit() = original.data().clone();
    this
}

#[method(StringScanner, "fixed_anchor?")]
fn has_fixed_anchor(_: &Vm, this: Gc<ScannerData>) -> bool {
    this.fixed_anchor
}

#[method(StringScanner, "string")]
fn string(_: &Vm, this: Scanner) -> Str {
    this.string
}

#[method(StringScanner, "string=")]
fn set_string(_: &Vm, this: Gc<ScannerData>, ToStr(string): ToStr) -> Str {
    *this.edit() = ScannerData { string: Some(string), fixed_anchor: this.fixed_anchor, ..ScannerData::default() };
    string
}

#[method(StringScanner, "concat", "<<")]
fn concat(vm: &Vm, this: Scanner, ToStr(more): ToStr) -> Result {
    vm.check_frozen(this.string)?;
    this.string.append(vm, more).map(|()| this.state.value())
}

#[method(StringScanner, "pos", "pointer")]
fn position(_: &Vm, this: Scanner) -> usize {
    this.state.position
}

#[method(StringScanner, "pos=", "pointer=")]
fn set_position(vm: &Vm, this: Scanner, ToInt(offset): ToInt) -> Result<usize> {
    let offset = from_start(offset, this.string.len()).filter(|&offset| offset <= this.string.len());
    this.state.edit().position = offset.ok_or_else(|| vm.range_error("index out of range"))?;
    Ok(this.state.position)
}

#[method(StringScanner, "charpos")]
fn character_position(_: &Vm, this: Scanner) -> usize {
    this.string.char_index(this.state.position.min(this.string.len()))
}

#[method(StringScanner, "reset")]
fn reset(_: &Vm, this: Scanner) -> Value {
    this.move_to(0)
}

#[method(StringScanner, "terminate")]
fn terminate(_: &Vm, this: Scanner) -> Value {
    this.move_to(this.string.len())
}

#[method(StringScanner, "unscan")]
fn unscan(vm: &Vm, this: Scanner) -> Result {
    let refuse =
        || vm.error(vm.builtin_module("StringScanner::Error"), "unscan failed: previous match record not exist");
    this.whole().map(|_| this.move_to(this.state.previous)).ok_or_else(refuse)
}

#[method(StringScanner, "getch")]
fn next_character(vm: &Vm, this: Scanner) -> Option<Str> {
    this.take(vm, this.string.encoding().chars(this.rest()).next().map_or(0, <[u8]>::len))
}

#[method(StringScanner, "get_byte")]
fn next_byte(vm: &Vm, this: Scanner) -> Option<Str> {
    this.take(vm, this.rest().len().min(1))
}

#[method(StringScanner, "scan_byte")]
fn scan_byte(_: &Vm, this: Scanner) -> Option<u8> {
    let (byte, from) = (this.rest().first().copied(), this.state.position);
    this.note(Pattern::Text(this.string), byte.map(|_| Groups::plain(from..from + 1)), true);
    byte
}

#[method(StringScanner, "peek_byte")]
fn peek_byte(_: &Vm, this: Scanner) -> Option<u8> {
    this.rest().first().copied()
}

#[method(StringScanner, "peek")]
fn peek(vm: &Vm, this: Scanner, ToInt(count): ToInt) -> Result<Str> {
    let count = usize::try_from(count).map_err(|_| vm.argument_error("negative string size (or size too big)"))?;
    let start = this.state.position.min(this.string.len());
    Ok(this.string.slice(vm, start..start + count.min(this.rest().len())))
}

#[method(StringScanner, "scan_integer")]
fn scan_integer(vm: &Vm, this: Scanner, keywords: Keywords) -> Result {
    let base = keywords.only(vm, ["base"])?[0].unwrap_or(Value::fixnum(10));
    let Some(radix @ (10 | 16)) = base.as_fixnum() else {
        return Err(vm.argument_error(format!("Unsupported integer base: {}, expected 10 or 16", vm.inspect(base)?)));
    };
    check_ascii_compatible(vm, this.string)?;
    let (rest, is_digit) = (this.rest(), |byte: &u8| char::from(*byte).is_digit(radix as u32));
    let sign = usize::from(matches!(rest, [b'+' | b'-', ..]));
    let start =
        sign + if matches!(&rest[sign..], [b'0', b'x', next, ..] if radix == 16 && is_digit(next)) { 2 } else { 0 };
    let digits = rest[start..].iter().take_while(|byte| is_digit(byte)).count();
    this.take(vm, if digits > 0 { start + digits } else { 0 })
        .map_or(Ok(Value::NIL), |text| vm.call(text, "to_i", &[base]))
}

#[method(StringScanner, "eos?")]
fn is_at_end(_: &Vm, this: Scanner) -> bool {
    this.rest().is_empty()
}

#[method(StringScanner, "rest?")]
fn has_rest(_: &Vm, this: Scanner) -> bool {
    !this.rest().is_empty()
}

#[method(StringScanner, "rest")]
fn rest(vm: &Vm, this: Scanner) -> Result<Str> {
    peek(vm, this, ToInt(i64::MAX))
}

#[method(StringScanner, "rest_size")]
fn rest_size(_: &Vm, this: Scanner) -> usize {
    this.rest().len()
}

#[method(StringScanner, "beginning_of_line?", "bol?")]
fn is_at_line_start(_: &Vm, this: Scanner) -> Option<bool> {
    Some(matches!(this.string.bytes().get(..this.state.position)?, [] | [.., b'\n']))
}

#[method(StringScanner, "matched?")]
fn has_matched(_: &Vm, this: Scanner) -> bool {
    this.state.last.is_some()
}

#[method(StringScanner, "matched")]
fn matched(vm: &Vm, this: Scanner) -> Option<Str> {
    this.group(vm, 0)
}

#[method(StringScanner, "matched_size")]
fn matched_size(_: &Vm, this: Scanner) -> Option<usize> {
    this.whole().map(|whole| whole.len())
}

#[method(StringScanner, "pre_match")]
fn pre_match(vm: &Vm, this: Scanner) -> Option<Str> {
    this.part(vm, 0..this.whole()?.start)
}

#[method(StringScanner, "post_match")]
fn post_match(vm: &Vm, this: Scanner) -> Option<Str> {
    this.part(vm, this.whole()?.end..usize::MAX)
}

#[method(StringScanner, "[]")]
fn element(vm: &Vm, this: Scanner, which: Value) -> Result<Option<Str>> {
    let Some(last) = this.state.last.clone() else { return Ok(None) };
    Ok(match_data::number_from_either_end(vm, &last, which)?.and_then(|number| this.group(vm, number)))
}

#[method(StringScanner, "size")]
fn size(_: &Vm, this: Scanner) -> Option<usize> {
    this.state.last.as_ref().map(|last| last.groups.count())
}

#[method(StringScanner, "captures")]
fn captures(vm: &Vm, this: Scanner) -> Option<Array> {
    Some(vm.array_from((1..size(vm, this)?).map(|number| this.group(vm, number))))
}

#[method(StringScanner, "named_captures")]
fn named_captures(vm: &Vm, this: Scanner) -> Result<Hash> {
    let captures = vm.hash();
    if let Some(Pattern::Regexp(regexp)) = this.state.last.as_ref().map(|last| last.pattern) {
        for name in vm.convert::<Array>(vm.call(regexp, "names", &[])?)?.iter() {
            captures.insert(vm, name, element(vm, this, name)?)?;
        }
    }
    Ok(captures)
}

#[method(StringScanner, "values_at")]
fn values_at(vm: &Vm, this: Scanner, selectors: Args) -> Result<Option<Array>> {
    let values = vm.array(&[]);
    selectors.iter().try_for_each(|&which| element(vm, this, which).map(|text| values.push(text)))?;
    Ok(this.whole().map(|_| values))
}

#[method(StringScanner, "inspect")]
fn inspect(vm: &Vm, this: Gc<ScannerData>) -> Result<String> {
    const SHOWN: usize = 5;
    let class = vm.class_name(this);
    let Some(string) = this.string else { return Ok(format!("#<{class} >")) };
    if this.position >= string.len() {
        return Ok(format!("#<{class} fin>"));
    }
    let (before, after) = string.bytes().split_at(this.position);
    let before = if before.len() > SHOWN { [b"...", &before[before.len() - SHOWN..]].concat() } else { before.into() };
    let after = if after.len() > SHOWN { [&after[..SHOWN], b"..."].concat() } else { after.into() };
    let show = |bytes| vm.inspect(vm.string_in(bytes, Encoding::BINARY));
    let before = if before.is_empty() { String::new() } else { format!("{} ", show(before)?) };
    Ok(format!("#<{class} {}/{} {before}@ {}>", this.position, string.len(), show(after)?))
}
