//! Makes Ruby of a file that is not Ruby yet, without moving a byte: each sigil becomes a number of the same
//! length, which is valid wherever an expression or a pattern is, and each annotation becomes blanks.

use std::borrow::Cow;
use std::ops::Range;

use crate::names::is_word;
use crate::scan::Scan;

pub(crate) struct Mask<'a> {
    pub text: Cow<'a, str>,
    /// The range of each number, and of what it stands for. They differ where a space keeps it from its neighbour.
    stand_ins: Vec<(Range<usize>, Range<usize>)>,
}

impl<'a> Mask<'a> {
    /// `equals_types` are the signatures whose `= Type` to blank, and `foreign` more expressions to stand in for.
    pub fn new(text: &'a str, scan: &Scan, equals_types: &[usize], foreign: &[Range<usize>]) -> Self {
        let annotations = scan.with_returns(equals_types).flat_map(|(signature, returns)| {
            signature.parameters.iter().filter_map(|parameter| parameter.annotation.as_ref()).chain(returns)
        });
        let sigils = scan.sigils.iter().filter(|sigil| sigil.closed).map(|sigil| &sigil.range);
        let mut hidden: Vec<_> = annotations
            .map(|annotation| (&annotation.range, false))
            .chain(sigils.chain(foreign).map(|range| (range, true)))
            .collect();
        if hidden.is_empty() {
            return Self::none(text);
        }
        hidden.sort_by_key(|(range, _)| (range.start, usize::MAX - range.end));

        let mut masked = String::with_capacity(text.len());
        let mut stand_ins = Vec::new();
        for (range, is_expression) in hidden {
            if range.start < masked.len() {
                continue;
            }
            masked.push_str(&text[masked.len()..range.start]);
            let mut number = range.end..range.end;
            if is_expression {
                let sticks = |byte: &u8| is_word(*byte) || b":?+-".contains(byte);
                let pad = |sticks: bool| usize::from(sticks && range.len() > 2);
                number.start = range.start + pad(masked.as_bytes().last().is_some_and(sticks));
                number.end -= pad(text.as_bytes().get(range.end).is_some_and(|&byte| is_word(byte)));
                stand_ins.push((number.clone(), range.clone()));
            }
            masked.extend(range.clone().map(|at| if number.contains(&at) { '0' } else { ' ' }));
        }
        masked.push_str(&text[masked.len()..]);
        Self { text: masked.into(), stand_ins }
    }

    pub fn none(text: &'a str) -> Self {
        Self { text: text.into(), stand_ins: Vec::new() }
    }

    /// Whether the file was Ruby already.
    pub fn is_empty(&self) -> bool {
        matches!(self.text, Cow::Borrowed(_))
    }

    pub fn is_stand_in(&self, range: &Range<usize>) -> bool {
        self.stand_ins.binary_search_by_key(&range.start, |(number, _)| number.start).is_ok()
    }

    /// A node's range in the file, from its range in the masked text.
    pub fn widen(&self, range: Range<usize>) -> Range<usize> {
        let starting = self.stand_ins.binary_search_by_key(&range.start, |(number, _)| number.start);
        let ending = self.stand_ins.binary_search_by_key(&range.end, |(number, _)| number.end);
        starting.map_or(range.start, |index| self.stand_ins[index].1.start)
            ..ending.map_or(range.end, |index| self.stand_ins[index].1.end)
    }
}
