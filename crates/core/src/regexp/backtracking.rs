//! Searches that backtrack for long. The engine neither memoises nor can be interrupted, so it is given allowances.
//!
//! It gets a small one at each place, and then one for the whole search that grows with the subject. After that the
//! [`Memoized`] matcher takes over. If that cannot, the engine starts over with twice as much, again and again.

use std::time::Instant;

use ferroni::{
    oniguruma::{self as onig, OnigRegion},
    regexec,
};

use super::{
    memoized::{Memoized, Outcome},
    search::{Direction, Matcher},
    syntax::Alphabet,
};
use crate::prelude::*;

/// An allowance for a whole search would turn off the engine's ways of skipping places, so at first there is none.
const RETRIES_AT_A_PLACE: u64 = 10_000;
const RETRIES_IN_A_SEARCH: u64 = 1_000_000;
const RETRIES_FOR_A_BYTE: u64 = 64;

#[setup]
fn set_first_allowance(_: &Vm) -> Result<()> {
    regexec::onig_set_retry_limit_in_match(RETRIES_AT_A_PLACE);
    Ok(())
}

fn is_spent(status: i32) -> bool {
    matches!(status, onig::ONIGERR_RETRY_LIMIT_IN_MATCH_OVER | onig::ONIGERR_RETRY_LIMIT_IN_SEARCH_OVER)
}

impl Matcher<'_> {
    /// Goes on with a search that has spent its first allowance, and returns the engine's status for it.
    #[cold]
    pub(super) fn persist(
        &self,
        vm: &Vm,
        text: &[u8],
        from: usize,
        direction: Direction,
        region: &mut Option<OnigRegion>,
    ) -> Result<i32> {
        let (mut limits, started) = (self.limits(vm), Instant::now());
        limits.retry_limit_in_match = 0;
        if vm.limits().is_none() {
            limits.retry_limit_in_search = RETRIES_IN_A_SEARCH + RETRIES_FOR_A_BYTE * (text.len() - from) as u64;
        }
        let mut status = self.attempt(text, from, direction, region, Some(&limits));
        if !is_spent(status) || vm.limits().is_some() {
            return Ok(if is_spent(status) { onig::ONIGERR_RETRY_LIMIT_IN_SEARCH_OVER } else { status });
        }

        // Signal handlers and other threads run in the pauses.
        let (text, original) = (text.to_vec(), self.subject.copy(vm));
        let time_left = || self.timeout.map(|timeout| timeout.saturating_sub(started.elapsed()));
        let pause = || if time_left().is_some_and(|left| left.is_zero()) { Err(timed_out(vm)) } else { vm.safepoint() };
        match self.search_memoized(&text, from, direction, &limits, pause)? {
            Outcome::Found(places) => {
                if let Some(region) = region {
                    region.resize(places.len() as i32 / 2);
                    (0..).zip(places.chunks(2)).for_each(|(number, ends)| _ = region.set(number, ends[0], ends[1]));
                }
                status = places[0];
            }
            Outcome::NotFound => status = onig::ONIG_MISMATCH,
            Outcome::GaveUp => {}
        }
        while is_spent(status) {
            pause()?;
            limits.time_limit = time_left().map_or(0, |left| (left.as_millis() as u64).max(1));
            limits.retry_limit_in_search = limits.retry_limit_in_search.saturating_mul(2);
            status = self.attempt(&text, from, direction, region, Some(&limits));
        }
        if self.subject.equals(original) { Ok(status) } else { Err(vm.runtime_error("string modified")) }
    }

    fn search_memoized(
        &self,
        text: &[u8],
        from: usize,
        direction: Direction,
        limits: &regexec::OnigMatchParam,
        pause: impl Fn() -> Result<()>,
    ) -> Result<Outcome> {
        let (program, alphabet) = (self.program, self.alphabet);
        let compile =
            |pattern: Vec<u8>| Memoized::new(&pattern, program.options, alphabet, !program.names.is_empty(), text);
        let pattern = program.pattern(alphabet).ok().filter(|_| direction != Direction::Backward);
        let Some(matcher) = pattern.and_then(compile) else { return Ok(Outcome::GaveUp) };
        let starts_character =
            |at: &usize| alphabet == Alphabet::Bytes || text.get(*at).is_none_or(|byte| byte & 0xc0 != 0x80);
        let last = if direction == Direction::Here { from } else { text.len() };
        matcher.search(text, (from..=last).filter(starts_character), limits, pause)
    }
}

pub(super) fn timed_out(vm: &Vm) -> Raised {
    vm.error(vm.builtin_module("Regexp::TimeoutError"), "regexp match timeout")
}
