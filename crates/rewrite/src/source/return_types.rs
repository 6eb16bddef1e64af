//! Tells `def f(a) = Integer`, the return type, from the endless method that is spelled the same.

use super::Source;
use crate::mask::Mask;
use crate::names::is_word;
use crate::prism;
use crate::scan::Signature;

/// How much the lines after a header look like a body, the most first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Likeness {
    /// Indented lines, then `end` under the `def`.
    Body,
    /// `end` under the `def`.
    EmptyBody,
    /// `end` to the left of the `def`, which is more often the class's.
    Outdented,
}

/// The indexes of the signatures whose `= Type` is a type: the fewest that make the file parse.
pub(super) fn settle(source: &Source) -> Vec<usize> {
    let signatures = source.scan.signatures.iter().enumerate();
    let candidates: Vec<_> =
        signatures.filter_map(|(index, signature)| Some((index, likeness(source, signature)?))).collect();
    if candidates.is_empty() || source.check_nesting().is_err() {
        return Vec::new();
    }
    let down_to = |least| candidates.iter().filter(|(_, likeness)| Some(*likeness) <= least).map(|c| c.0).collect();
    let parses = |typed: &Vec<usize>| {
        prism::parse(Mask::new(source.text(), &source.scan, typed, &[]).text.as_bytes(), source.context.reading, |_| ())
            .is_ok()
    };
    let mut choices: Vec<Vec<usize>> =
        [None, Some(Likeness::Body), Some(Likeness::EmptyBody), Some(Likeness::Outdented)].map(down_to).into();
    choices.dedup();
    choices.into_iter().find(parses).unwrap_or_else(|| down_to(Some(Likeness::EmptyBody)))
}

fn likeness(source: &Source, signature: &Signature) -> Option<Likeness> {
    let header_end = signature.maybe_returns.as_ref()?.range.end;
    let (text, lines) = (source.text(), source.lines());
    let indent_of = |start: usize| text[start..].bytes().take_while(|byte| b" \t".contains(byte)).count();
    let own = indent_of(lines.content(lines.index(signature.keyword)).start);
    let mut has_body = false;
    for line in (lines.index(header_end) + 1..lines.count()).map(|index| lines.content(index)) {
        let indent = indent_of(line.start);
        let code = &text.as_bytes()[line.start + indent..line.end];
        if code.is_empty() || !source.is_code(line.start + indent) {
            continue;
        }
        if indent > own {
            has_body = true;
            continue;
        }
        let word = code.split(|&byte| !is_word(byte)).next();
        return matches!(word, Some(b"end" | b"rescue" | b"ensure")).then_some(match (indent == own, has_body) {
            (true, true) => Likeness::Body,
            (true, false) => Likeness::EmptyBody,
            (false, _) => Likeness::Outdented,
        });
    }
    None
}
