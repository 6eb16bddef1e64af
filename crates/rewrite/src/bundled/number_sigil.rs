//! `~n(24 * 60 * 60)` becomes `86400`.

use super::evaluator::Evaluator;
use super::{contains, named};
use crate::scan::Sigil;
use crate::{Edits, Expression, Modifier, Problem, SigilBody, Source, Syntax};

pub(crate) struct NumberSigil;

impl Modifier for NumberSigil {
    named!("number_sigil");

    fn may_match(&self, bytes: &[u8]) -> bool {
        contains(bytes, "~n(")
    }

    fn syntax(&self) -> Option<Syntax<'_>> {
        Some(Syntax::Sigil("n", SigilBody::Code))
    }

    fn modify(&self, source: &Source, edits: &mut Edits) {
        let mut steps = Evaluator::STEPS_FOR_A_FILE;
        source.expand_sigils("n", edits, |sigil| {
            let code = unnested(source, sigil);
            let snippet = source.snippet(&code);
            let value = snippet.tree().and_then(|tree| Evaluator::run(tree, &mut steps));
            Ok(Some(Expression::number(&value.map_err(|problem: Problem| problem.shifted(sigil.body.start))?)))
        });
    }
}

/// A sigil's code, in which any `~n` within is mere parentheses.
fn unnested(source: &Source, sigil: &Sigil) -> String {
    let mut code = source.text()[sigil.body.clone()].to_string();
    let sigils = &source.scan.sigils;
    let later = &sigils[sigils.partition_point(|other| other.range.start <= sigil.range.start)..];
    for inner in
        later.iter().take_while(|inner| inner.range.end <= sigil.body.end).filter(|s| s.name(source.text()) == "n")
    {
        let start = inner.range.start - sigil.body.start;
        code.replace_range(start..start + 3, "(  ");
    }
    code
}
