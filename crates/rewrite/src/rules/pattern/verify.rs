//! Parses a rule's output, to see that it means what was intended.
//!
//! Placement follows Ruby's grammar, but the lexer has corners that depend on the locals in scope. So each capture
//! and each replacement must come out as a whole node; where one does not, it is enclosed and all is tried again.

use std::ops::Range;

use ruby_prism::ParseResult;
use rustc_hash::FxHashSet;

use super::layout::{self, Cluster};
use super::render::Renderer;
use super::{Match, PatternRule};
use crate::edit::{self, OffsetMap};
use crate::mask::Mask;
use crate::prism;
use crate::rules::Action;
use crate::survey::Survey;
use crate::{Edit, Edits, Problem, Source};

const ATTEMPTS: usize = 8;

/// What came of one attempt.
enum Verdict {
    /// It is sound, and `true` if it is Ruby with nothing masked.
    Sound(bool),
    /// These matches were misread.
    Misread(Vec<usize>),
    /// It does not parse, probably because of these matches.
    Invalid(Range<usize>),
}

/// Asks for the edits of some matches, once they are known to be sound.
pub(super) fn rewrite(
    rule: &PatternRule,
    source: &Source,
    before: &Survey,
    matches: &[Match],
    edits: &mut Edits,
) -> Result<(), Problem> {
    let mut bodies: Vec<_> = source.scan.heredocs.iter().map(|heredoc| heredoc.body.clone()).collect();
    bodies.sort_by_key(|body| body.start);
    let mut enclosed = FxHashSet::default();
    let render = |enclosed: &FxHashSet<usize>| {
        let renderer = Renderer { rule, source, matches, bodies: &bodies, enclosed, actions: Default::default() };
        layout::clusters(&renderer).map(|clusters| Changes::new(clusters, source.text()))
    };
    let mut attempts = 0;
    let changes = loop {
        let changes = render(&enclosed)?;
        if changes.edits.is_empty() {
            return Ok(());
        }
        let verdict = changes.judge(rule, source, before)?;
        let known = enclosed.len();
        match &verdict {
            Verdict::Sound(is_ruby) => {
                edits.verified = *is_ruby;
                break changes;
            }
            Verdict::Misread(owners) => enclosed.extend(owners),
            Verdict::Invalid(suspects) => enclosed.extend(suspects.clone()),
        }
        attempts += 1;
        match verdict {
            _ if enclosed.len() > known && attempts < ATTEMPTS => {}
            Verdict::Misread(owners) => {
                let message = "here the replacement would not be read as one expression";
                return Err(Problem::new(matches[owners[0]].range.clone(), message)
                    .help("rewrite this by hand, or add `# vernacular:disable`"));
            }
            // The pipeline reports output that does not parse, as it does for every modifier.
            Verdict::Invalid(suspects) if attempts < ATTEMPTS => {
                enclosed.retain(|index| !suspects.contains(index));
                break render(&enclosed)?;
            }
            _ => break changes,
        }
    };
    for (edit, indexes) in changes.edits.into_iter().zip(changes.matches) {
        edits.push_group(matches[indexes.start].range.clone(), vec![edit]);
    }
    Ok(())
}

#[derive(Default)]
struct Changes {
    edits: Vec<Edit>,
    /// The indexes of each edit's matches.
    matches: Vec<Range<usize>>,
    /// Ranges of the output that must be nodes, each with its match.
    expressions: Vec<(Range<usize>, usize)>,
}

impl Changes {
    fn new(clusters: Vec<Cluster>, text: &str) -> Self {
        let mut changes = Self::default();
        let (mut removed, mut added) = (0, 0);
        for Cluster { extent, matches, mut fragment } in
            clusters.into_iter().filter(|c| c.fragment.text != text[c.extent.clone()])
        {
            let start = extent.start - removed + added;
            let expressions = fragment.expressions.drain(..);
            changes
                .expressions
                .extend(expressions.map(|(range, owner)| (start + range.start..start + range.end, owner)));
            (removed, added) = (removed + extent.len(), added + fragment.text.len());
            changes.edits.push(fragment.into_edit(extent));
            changes.matches.push(matches);
        }
        changes
    }

    fn judge(&self, rule: &PatternRule, source: &Source, before: &Survey) -> Result<Verdict, Problem> {
        let (text, map) = edit::apply(source.text(), 0..source.text().len(), &self.edits)?;

        let expected = || self.expressions.iter().map(|(range, _)| range.clone()).collect();
        let survey = |parsed: &ParseResult, mask: &Mask| Survey::new(parsed, mask, &[], expected());
        // Most output is plain Ruby, and needs no scan.
        let plain = || {
            let mask = Mask::none(&text);
            prism::parse(text.as_bytes(), source.context.reading, |parsed| survey(parsed, &mask))
                .ok()
                .map(|after| (after, mask))
        };
        let is_plain = !source.context.dialect.sigils.iter().any(|(name, _)| text.contains(&format!("~{name}(")));
        let parsed =
            is_plain.then(plain).flatten().map_or_else(|| Source::new(&text, source.context).parse(survey), Ok);
        let (after, mask) = match parsed {
            Ok((after, mask)) => {
                (after.map_err(|problem| Problem { range: origin(&map, problem.range.start), ..problem })?, mask)
            }
            Err(problem) => {
                let at = map.origin(problem.range.start);
                let nearest = self.edits.partition_point(|edit| edit.range.start <= at).saturating_sub(1);
                return Ok(Verdict::Invalid(self.matches[nearest].clone()));
            }
        };
        if !after.broken.is_empty() {
            let broken = self.expressions.iter().filter(|(range, _)| after.broken.contains(range));
            return Ok(Verdict::Misread(broken.map(|(_, owner)| *owner).collect()));
        }
        check_copied_names(source.text(), before, &after, &map, text.len())?;
        if let Action::Replace(template) = &rule.action {
            check_new_names(&text, &after, &map, &template.own_names)?;
        }
        Ok(Verdict::Sound(mask.is_empty()))
    }
}

fn origin(map: &OffsetMap, offset: usize) -> Range<usize> {
    map.origin(offset)..map.origin(offset) + 1
}

fn changed_local(range: Range<usize>, message: String) -> Problem {
    Problem::new(range, message)
        .help("rename the variable or rewrite this by hand, or add `# vernacular:disable` to the match")
}

/// Each name that the rule did not write must be a local if and only if it was.
fn check_copied_names(text: &str, before: &Survey, after: &Survey, map: &OffsetMap, len: usize) -> Result<(), Problem> {
    for copy in map.copies(len) {
        let later = &before.names[before.names.partition_point(|name| name.range.start < copy.from)..];
        for name in later.iter().take_while(|name| name.range.end <= copy.from + copy.len) {
            let is_local =
                after.name_at(name.range.start - copy.from + copy.to).is_some_and(|name| name.binding.is_some());
            if is_local != name.binding.is_some() {
                let (was, is) = if is_local {
                    ("a method call", "a local variable")
                } else {
                    ("a local variable", "a method call")
                };
                let message = format!("this rewrite would turn `{}` from {was} into {is}", &text[name.range.clone()]);
                return Err(changed_local(name.range.clone(), message));
            }
        }
    }
    Ok(())
}

/// A template's own locals must not capture the file's names, nor the file's locals the template's.
fn check_new_names(text: &str, after: &Survey, map: &OffsetMap, own: &[String]) -> Result<(), Problem> {
    for (range, binding) in after.names.iter().filter_map(|name| Some((name.range.clone(), name.binding?))) {
        let word = &text[range.clone()];
        let clashes = match (map.copied_from(range.start), map.copied_from(binding)) {
            (None, Some(_)) | (Some(_), None) => own.iter().any(|name| name == word),
            _ => false,
        };
        if clashes {
            let message = format!("the replacement's `{word}` would be confused with a local variable of that name");
            return Err(changed_local(origin(map, range.start), message));
        }
    }
    Ok(())
}
