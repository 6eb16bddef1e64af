//! Looking for a regexp or a plain string in a subject. All positions are byte offsets.

use std::{ops, time::Duration};

use ferroni::{
    oniguruma::{self as onig, OnigRegion},
    regexec,
};
use smallvec::{SmallVec, smallvec};

use super::{
    DefaultTimeout, Regexp, option,
    program::{Engine, Program},
    program_of,
    syntax::{Alphabet, stand_in},
};
use crate::{encoding, prelude::*, string::search as plain};

/// Where each group of a match starts and ends. The first is the whole match.
#[derive(Clone, PartialEq, Hash)]
pub struct Groups(SmallVec<[[u32; 2]; 4]>);

impl Groups {
    const UNMATCHED: u32 = u32::MAX;

    /// A match with no groups.
    pub fn plain(range: ops::Range<usize>) -> Groups {
        Groups(smallvec![[range.start as u32, range.end as u32]])
    }

    /// The whole match.
    #[inline]
    pub fn whole(&self) -> ops::Range<usize> {
        self.get(0).unwrap_or(0..0)
    }

    /// A group, if there is one with this number and it took part.
    #[inline]
    pub fn get(&self, number: usize) -> Option<ops::Range<usize>> {
        let &[start, end] = self.0.get(number)?;
        // A `\K` in a look-ahead can put the start after the end.
        (start != Groups::UNMATCHED).then_some(start.min(end) as usize..end as usize)
    }

    /// How many there are, with the whole match.
    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// The text of a group.
    #[inline]
    pub fn text(&self, vm: &Vm, subject: Str, number: usize) -> Option<Str> {
        self.get(number).map(|range| subject.slice(vm, range))
    }

    /// The text of each group from this number on.
    pub fn texts(&self, vm: &Vm, subject: Str, first: usize) -> Array {
        vm.array_from((first..self.count()).map(|number| self.text(vm, subject, number)))
    }

    /// Of several groups with one name, the last that took part.
    pub fn choose(&self, numbers: &[usize]) -> usize {
        numbers.iter().rfind(|&&number| self.get(number).is_some()).or(numbers.last()).copied().unwrap_or(0)
    }
}

/// What to look for.
#[derive(Clone, Copy)]
pub enum Pattern {
    /// A regexp.
    Regexp(Regexp),
    /// A string, as it is.
    Text(Str),
}

impl Pattern {
    /// A regexp, or a string by way of `to_str`, with the error that `to_str` would give.
    pub fn coerce(vm: &Vm, value: Value) -> Result<Pattern> {
        value.downcast().map_or_else(|| vm.to_str(value).map(Pattern::Text), |regexp| Ok(Pattern::Regexp(regexp)))
    }
}

impl vernacular_vm::FromValue for Pattern {
    #[inline]
    fn from_value(vm: &Vm, value: Value) -> Result<Pattern> {
        match value.downcast() {
            Some(regexp) => Ok(Pattern::Regexp(regexp)),
            None => vm.try_str(value)?.map(Pattern::Text).ok_or_else(|| vm.wrong_type(value, "Regexp")),
        }
    }
}

/// A subject in UTF-8, for an encoding that the engine does not know.
struct Transcoded {
    text: String,
    /// Each character's offset in the subject and in `text`, and then their lengths.
    offsets: Vec<[usize; 2]>,
}

impl Transcoded {
    fn new(subject: Str) -> Transcoded {
        let (mut text, mut offsets, mut offset, encoding) = (String::new(), Vec::new(), 0, subject.encoding());
        for bytes in subject.chars() {
            offsets.push([offset, text.len()]);
            text.push(encoding.decode(bytes).map_or(char::REPLACEMENT_CHARACTER, |(code, _)| stand_in(code, encoding)));
            offset += bytes.len();
        }
        offsets.push([offset, text.len()]);
        Transcoded { text, offsets }
    }

    /// Turns an offset on one side into the other's.
    fn across(&self, offset: usize, side: usize) -> usize {
        self.offsets[self.offsets.partition_point(|pair| pair[side] < offset).min(self.offsets.len() - 1)][1 - side]
    }
}

/// Where a match may start, relative to the position given.
#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    /// There or later.
    Forward,
    /// There or earlier.
    Backward,
    /// Just there.
    Here,
}

/// A regexp that is ready to run over one subject, which must not change meanwhile.
pub struct Matcher<'a> {
    /// Keeps the program alive.
    regexp: Regexp,
    pub(super) program: &'a Program,
    pub(super) alphabet: Alphabet,
    engine: &'a Engine,
    pub(super) subject: Str,
    transcoded: Option<Box<Transcoded>>,
    pub(super) timeout: Option<Duration>,
}

fn check_encodings(vm: &Vm, program: &Program, subject: Str) -> Result<()> {
    let (ours, theirs) = (program.encoding, subject.encoding());
    if !subject.is_valid() {
        return Err(encoding::invalid_bytes(vm, theirs));
    }
    if ours == theirs {
        return Ok(());
    }
    if !theirs.is_ascii_compatible() || program.is_fixed() {
        let [ours, theirs] = [ours, theirs].map(Encoding::display_name);
        let message = format!("incompatible encoding regexp match ({ours} regexp with {theirs} string)");
        return Err(vm.error(vm.classes.compatibility_error, message));
    }
    if program.options & option::NO_ENCODING != 0 && theirs != Encoding::BINARY {
        vm.warn(format!("historical binary regexp match /.../n against {} string", theirs.name()))?;
    }
    Ok(())
}

impl<'a> Matcher<'a> {
    /// Raises unless the two suit each other.
    #[inline]
    pub fn new(vm: &Vm, regexp: Regexp, subject: Str) -> Result<Matcher<'a>> {
        let program = program_of(vm, regexp)?;
        let (alphabet, transcoded) = if subject.is_ascii() && program.encoding.is_ascii_compatible() {
            (program.usual_alphabet, None)
        } else {
            check_encodings(vm, program, subject)?;
            match subject.encoding() {
                Encoding::UTF_8 => (Alphabet::Unicode, None),
                Encoding::BINARY => (Alphabet::Bytes, None),
                _ => (Alphabet::Unicode, Some(Box::new(Transcoded::new(subject)))),
            }
        };
        let timeout = regexp.timeout.or_else(|| vm.state::<DefaultTimeout>().0);
        Ok(Matcher { regexp, program, alphabet, engine: program.engine(vm, alphabet)?, subject, transcoded, timeout })
    }

    /// Runs the engine. The region is filled in if there is one.
    #[inline]
    fn run(
        &self,
        vm: &Vm,
        text: &[u8],
        from: usize,
        direction: Direction,
        region: &mut Option<OnigRegion>,
    ) -> Result<bool> {
        let end = text.len();
        if i32::try_from(end).is_err() {
            return Err(vm.range_error("a string of 2 GB or more is too long to match"));
        }
        if from > end {
            return Ok(false);
        }
        let limits = (self.timeout.is_some() || vm.limits().is_some()).then(|| self.limits(vm));
        let mut status = self.attempt(text, from, direction, region, limits.as_ref());
        if status == onig::ONIGERR_RETRY_LIMIT_IN_MATCH_OVER {
            status = self.persist(vm, text, from, direction, region)?;
        }
        match status {
            onig::ONIGERR_RETRY_LIMIT_IN_SEARCH_OVER => Err(vm.exhaust()),
            onig::ONIG_MISMATCH.. => Ok(status >= 0),
            onig::ONIGERR_TIME_LIMIT_OVER => Err(super::backtracking::timed_out(vm)),
            _ => Err(vm.error(vm.classes.regexp_error, ferroni::regerror::onig_error_code_to_str(status, None))),
        }
    }

    pub(super) fn limits(&self, vm: &Vm) -> regexec::OnigMatchParam {
        let mut limits = regexec::onig_new_match_param();
        limits.time_limit = self.timeout.map_or(0, |timeout| (timeout.as_millis() as u64).max(1));
        // In a limited VM, a search may backtrack as many times as there are steps left.
        limits.retry_limit_in_search = vm.limits().map_or(0, |left| left.steps.max(1));
        limits
    }

    #[inline(always)]
    pub(super) fn attempt(
        &self,
        text: &[u8],
        from: usize,
        direction: Direction,
        region: &mut Option<OnigRegion>,
        limits: Option<&regexec::OnigMatchParam>,
    ) -> i32 {
        let (engine, end, flags, empty) = (self.engine, text.len(), onig::ONIG_OPTION_NONE, region.take());
        let limit = if direction == Direction::Forward { end } else { 0 };
        let status;
        (status, *region) = match (direction, limits) {
            (Direction::Here, None) => regexec::onig_match(engine, text, end, from, empty, flags),
            (Direction::Here, Some(it)) => regexec::onig_match_with_param(engine, text, end, from, empty, flags, it),
            (_, None) => regexec::onig_search(engine, text, end, from, limit, empty, flags),
            (_, Some(it)) => regexec::onig_search_with_param(engine, text, end, from, limit, empty, flags, it),
        };
        status
    }

    /// The text that the engine sees, and an offset in it.
    #[inline]
    fn view(&self, offset: usize) -> (&[u8], usize) {
        match &self.transcoded {
            Some(other) if offset <= self.subject.len() => (other.text.as_bytes(), other.across(offset, 0)),
            Some(_) => (&[], 1),
            None => (self.subject.bytes(), offset),
        }
    }

    /// Whether there is a match at or after an offset.
    #[inline]
    pub fn is_match(&self, vm: &Vm, from: usize) -> Result<bool> {
        let (text, from) = self.view(from);
        self.run(vm, text, from, Direction::Forward, &mut None)
    }

    /// The nearest match to an offset.
    #[inline]
    pub fn find(&self, vm: &Vm, from: usize, direction: Direction) -> Result<Option<Groups>> {
        if direction != Direction::Backward || self.program.marks_start {
            return self.find_within(vm, 0, from, direction);
        }
        // The engine's own backward search does not let a match reach far past the offset.
        let mut starts = (0..=from).rev().filter(|&start| self.subject.is_char_boundary(start));
        starts.find_map(|start| self.find_within(vm, 0, start, Direction::Here).transpose()).transpose()
    }

    /// Like [`Matcher::find`], but the subject seems to begin at `start`.
    #[inline(always)]
    pub fn find_within(&self, vm: &Vm, start: usize, from: usize, direction: Direction) -> Result<Option<Groups>> {
        let ((text, from), (_, start)) = (self.view(from), self.view(start));
        let Some(text) = text.get(start..) else { return Ok(None) };
        // Another thread may use this pattern before the search ends.
        let mut region = Some(self.program.region.take().unwrap_or_default());
        let is_found = self.run(vm, text, from.saturating_sub(start), direction, &mut region)?;
        let place = |offset: i32| match (usize::try_from(offset), &self.transcoded) {
            (Ok(offset), None) => (start + offset) as u32,
            (Ok(offset), Some(other)) => other.across(start + offset, 1) as u32,
            (Err(_), _) => Groups::UNMATCHED,
        };
        let groups = region.as_ref().filter(|_| is_found).map(|region| {
            let (mut groups, count) = (SmallVec::from_buf([[0; 2]; 4]), region.num_regs as usize);
            groups.resize(count, [0; 2]);
            (0..count).for_each(|number| groups[number] = [place(region.beg[number]), place(region.end[number])]);
            Groups(groups)
        });
        self.program.region.replace(region);
        Ok(groups)
    }
}

/// A pattern of either kind that is ready to run over one subject.
pub enum Searcher<'a> {
    /// A regexp.
    Regexp(Matcher<'a>),
    /// A subject, and the string to look for.
    Text(Str, Str),
}

impl Searcher<'_> {
    /// Raises unless the two suit each other.
    #[inline]
    pub fn new(vm: &Vm, pattern: Pattern, subject: Str) -> Result<Self> {
        Ok(match pattern {
            Pattern::Regexp(regexp) => Searcher::Regexp(Matcher::new(vm, regexp, subject)?),
            Pattern::Text(text) => Searcher::Text(subject, text),
        })
    }

    /// What it looks for.
    pub fn pattern(&self) -> Pattern {
        match self {
            Searcher::Regexp(matcher) => Pattern::Regexp(matcher.regexp),
            Searcher::Text(_, text) => Pattern::Text(*text),
        }
    }

    /// The first match at or after an offset.
    #[inline]
    pub fn next(&self, vm: &Vm, from: usize) -> Result<Option<Groups>> {
        match *self {
            Searcher::Regexp(ref matcher) => matcher.find(vm, from, Direction::Forward),
            Searcher::Text(subject, text) => {
                Ok(plain::find(vm, subject, text, from)?.map(|start| Groups::plain(start..start + text.len())))
            }
        }
    }

    /// The last match that starts at or before an offset.
    pub fn previous(&self, vm: &Vm, from: usize) -> Result<Option<Groups>> {
        let (subject, text) = match *self {
            Searcher::Regexp(ref matcher) => return matcher.find(vm, from, Direction::Backward),
            Searcher::Text(subject, text) => (subject, text),
        };
        encoding::check_compatible(vm, subject, text)?;
        let mut end = Some((from + text.len()).min(subject.len())).filter(|_| text.is_valid());
        while let Some(start) = end.and_then(|end| memchr::memmem::rfind(&subject.bytes()[..end], text.bytes())) {
            if subject.is_char_boundary(start) {
                return Ok(Some(Groups::plain(start..start + text.len())));
            }
            end = (start + text.len()).checked_sub(1);
        }
        Ok(None)
    }
}

/// Where to look for the match after this one. An empty match moves on by a character, perhaps past the end.
#[inline]
pub fn resume_after(subject: Str, found: &ops::Range<usize>) -> usize {
    match &subject.bytes()[found.end..] {
        _ if !found.is_empty() => found.end,
        [] => found.end + 1,
        rest => found.end + subject.encoding().char_length(rest),
    }
}

/// A string with the same contents that will never change. It shares the bytes if they are many.
#[inline]
pub fn snapshot(vm: &Vm, string: Str) -> Str {
    // Scanning the original first saves each later copy from doing so.
    string.code_range();
    if string.value().is_frozen() { string } else { string.copy(vm).frozen() }
}
