//! A matcher that never tries the same choice twice at the same place, so its time is linear in the subject.
//!
//! It takes over from the engine where that backtracks without end. It knows only a pattern's [`outline`], and has the
//! engine match each atom, so the two cannot disagree on what a class or an escape means.

mod outline;

use ferroni::{oniguruma as onig, regexec};
use rustc_hash::FxHashMap;

use super::{
    option,
    program::{Engine, build},
    syntax::Alphabet,
};
use crate::prelude::*;
use outline::{Count, Node, Reading, outline};

/// Counted repeats are written out, up to this many steps.
const MOST_STEPS: usize = 100_000;
const STEPS_BETWEEN_PAUSES: usize = 1 << 14;

#[derive(Clone, Copy)]
enum Step {
    Atom(usize),
    /// Tries the first step, and then the second.
    Choose(usize, usize),
    Jump(usize),
    /// Notes the place as the start or the end of a group.
    Save(usize),
    BeginTurn,
    /// A turn of a repeat that has matched nothing is its last, and goes to this step.
    EndTurn(usize),
}

/// A point in a match.
#[derive(Clone, Copy)]
struct Thread {
    step: usize,
    at: usize,
    /// How many of the turns under way have matched nothing yet.
    empty_turns: usize,
}

enum Undo {
    Try(Thread),
    Restore(usize, i32),
}

/// How a search ended.
pub enum Outcome {
    /// The start and the end of each group, or -1.
    Found(Vec<i32>),
    NotFound,
    /// An atom backtracks without end by itself.
    GaveUp,
}

pub struct Memoized {
    steps: Vec<Step>,
    atoms: Vec<Engine>,
    numbers: FxHashMap<Vec<u8>, usize>,
    options: u32,
    alphabet: Alphabet,
    groups: usize,
}

impl Memoized {
    /// Compiles a pattern in the engine's dialect, if that can be done.
    pub fn new(pattern: &[u8], options: u32, alphabet: Alphabet, has_names: bool, text: &[u8]) -> Option<Memoized> {
        let [is_extended, ignores_case] = [option::EXTENDED, option::IGNORE_CASE].map(|bit| options & bit != 0);
        let is_utf8 = alphabet == Alphabet::Unicode;
        let outline = outline(pattern, Reading { is_utf8, is_extended, ignores_case, has_names })?;
        // The case of a letter such as `ß` is several letters, which would be in several atoms.
        let has_long_case = |text: &[u8]| {
            String::from_utf8_lossy(text)
                .chars()
                .flat_map(char::to_lowercase)
                .any(|it| it.to_uppercase().len() > 1 || it == '\u{307}')
        };
        if outline.ignores_case && is_utf8 && (has_long_case(pattern) || has_long_case(text)) {
            return None;
        }
        let (steps, atoms, numbers) = Default::default();
        let mut matcher = Memoized { steps, atoms, numbers, options, alphabet, groups: outline.captures + 1 };
        matcher.add(&Node::Capture(0, outline.root.into()))?;
        Some(matcher)
    }

    /// Adds a step, and says where it is.
    fn push(&mut self, step: Step) -> Option<usize> {
        self.steps.push(step);
        (self.steps.len() <= MOST_STEPS).then(|| self.steps.len() - 1)
    }

    fn add(&mut self, node: &Node) -> Option<()> {
        match node {
            Node::Atom(pattern) => {
                if !self.numbers.contains_key(pattern) {
                    self.numbers.insert(pattern.clone(), self.atoms.len());
                    self.atoms.push(build(pattern, self.options, self.alphabet).ok()?);
                }
                self.push(Step::Atom(self.numbers[pattern]))?;
            }
            Node::Sequence(parts) => parts.iter().try_for_each(|part| self.add(part))?,
            Node::Choice(branches) => {
                let ((last, others), mut jumps) = (branches.split_last()?, Vec::new());
                for branch in others {
                    let choice = self.push(Step::Jump(0))?;
                    self.add(branch)?;
                    jumps.push(self.push(Step::Jump(0))?);
                    self.steps[choice] = Step::Choose(choice + 1, self.steps.len());
                }
                self.add(last)?;
                jumps.into_iter().for_each(|jump| self.steps[jump] = Step::Jump(self.steps.len()));
            }
            Node::Capture(number, inside) => {
                self.push(Step::Save(2 * number))?;
                self.add(inside)?;
                self.push(Step::Save(2 * number + 1))?;
            }
            Node::Repeat(inside, count) => self.add_repeat(inside, *count)?,
        }
        Some(())
    }

    fn add_repeat(&mut self, inside: &Node, Count { least, most, is_greedy }: Count) -> Option<()> {
        for _ in 0..least {
            // The step bounds the work where the inside has none.
            self.push(Step::Jump(self.steps.len() + 1))?;
            self.add(inside)?;
        }
        let mut turns = Vec::new();
        for _ in least..most.unwrap_or(least + 1) {
            let choice = self.push(Step::Jump(0))?;
            self.push(Step::BeginTurn)?;
            self.add(inside)?;
            turns.push((choice, self.push(Step::Jump(0))?));
        }
        if most.is_none() {
            self.push(Step::Jump(turns[0].0))?;
        }
        let after = self.steps.len();
        for (choice, end) in turns {
            self.steps[choice] =
                if is_greedy { Step::Choose(choice + 1, after) } else { Step::Choose(after, choice + 1) };
            self.steps[end] = Step::EndTurn(after);
        }
        Some(())
    }

    /// Finds the match at the first of `starts` that has one. `pause` is called now and then, and may end the search.
    pub fn search(
        &self,
        text: &[u8],
        starts: impl Iterator<Item = usize>,
        limits: &regexec::OnigMatchParam,
        pause: impl Fn() -> Result<()>,
    ) -> Result<Outcome> {
        // For a step, its empty turns and a run of places, a bit for each place.
        let mut tried = FxHashMap::<(u32, u32, u32), u64>::default();
        let (mut saved, mut undos, mut work) = (vec![-1; 2 * self.groups], Vec::new(), 0);
        for at in starts {
            undos.push(Undo::Try(Thread { step: 0, at, empty_turns: 0 }));
            while let Some(undo) = undos.pop() {
                let Thread { mut step, mut at, mut empty_turns } = match undo {
                    Undo::Try(thread) => thread,
                    Undo::Restore(slot, place) => {
                        saved[slot] = place;
                        continue;
                    }
                };
                loop {
                    work += 1;
                    if work % STEPS_BETWEEN_PAUSES == 0 {
                        pause()?;
                    }
                    let Some(&current) = self.steps.get(step) else { return Ok(Outcome::Found(saved)) };
                    step += 1;
                    match current {
                        Step::Atom(number) => match match_length(&self.atoms[number], text, at, limits) {
                            0 => {}
                            length @ 1.. => (at, empty_turns) = (at + length as usize, 0),
                            onig::ONIG_MISMATCH => break,
                            _ => return Ok(Outcome::GaveUp),
                        },
                        Step::Choose(first, second) => {
                            let places = tried.entry((step as u32, empty_turns as u32, at as u32 / 64)).or_default();
                            if std::mem::replace(places, *places | 1 << (at % 64)) >> (at % 64) & 1 == 1 {
                                break;
                            }
                            undos.push(Undo::Try(Thread { step: second, at, empty_turns }));
                            step = first;
                        }
                        Step::Jump(target) => step = target,
                        Step::Save(slot) => {
                            undos.push(Undo::Restore(slot, std::mem::replace(&mut saved[slot], at as i32)))
                        }
                        Step::BeginTurn => empty_turns += 1,
                        Step::EndTurn(after) if empty_turns > 0 => (step, empty_turns) = (after, empty_turns - 1),
                        Step::EndTurn(_) => {}
                    }
                }
            }
        }
        Ok(Outcome::NotFound)
    }
}

fn match_length(atom: &Engine, text: &[u8], at: usize, limits: &regexec::OnigMatchParam) -> i32 {
    regexec::onig_match_with_param(atom, text, text.len(), at, None, onig::ONIG_OPTION_NONE, limits).0
}
