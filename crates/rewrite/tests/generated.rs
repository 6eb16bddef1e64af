//! Seeded property tests over generated code, in which every kind of expression lands in every kind of place.

#[path = "support/round_trip.rs"]
mod round_trip;

use std::cell::Cell;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use round_trip::{CHECKS, Outcome, is_valid};

const LEAVES: &[&str] = &[
    "1",
    "-2",
    "1.5",
    "local",
    "call",
    "@a",
    "Const",
    "::Top",
    ":sym",
    "nil",
    "'a + b'",
    "\"#{a + 1}\"",
    "/a+/",
    "?a",
    "%w[a b]",
    "[]",
    "{}",
    "-> { 1 }",
    "HEREDOC",
    "Const.new",
    "super",
    "defined?(a)",
    "a?",
];

/// Each `_` is an operand, put in with no regard for precedence. What is then not Ruby is skipped.
const FORMS: &[&str] = &[
    "_ + _",
    "_ + _",
    "_+_",
    "_ +\n_",
    "_ + # sum\n_",
    "_ - _",
    "_ * _",
    "_ ** _",
    "_ / _",
    "_ << _",
    "_ == _",
    "_ < _",
    "_ && _",
    "_ || _",
    "_ and _",
    "_ or _",
    "not _",
    "!_",
    "-_",
    "_.._",
    "(_..)",
    "_ ? _ : _",
    "local = _",
    "fresh = _",
    "local += _",
    "@a ||= _",
    "_.b = _",
    "(_)",
    "(_)",
    "(_; _)",
    "_.b",
    "_&.b(_)",
    "_[_]",
    "f(_)",
    "f _",
    "f _, _",
    "f(*_, k: _)",
    "f(&_)",
    "[_, _]",
    "{ _ => _ }",
    "\"a#{_}\"",
    "_.new",
    "_.new(_)",
    "_&.new _",
    "_.new(_) { _ }",
    "_.new _ do _ end",
    "_ # chain\n.new(_, # argument\n_)",
    "_.b { |x| _ }",
    "_.b do\n_\nrescue\n_\nend",
    "if _ then _ end",
    "if _ # why\n_ # what\nend",
    "if _\n_\n_\nend",
    "if _\nend",
    "if _ then _ else _ end",
    "_ if _",
    "_ unless _",
    "_ while _",
    "while _ do _ end",
    "_ rescue _",
    "begin _ end",
    "case _\nwhen _ then _\nend",
    "_ in Const",
    "defined? _",
    "def m(a, b = _)\nreturn _ if _\n_\nend",
    "def m() = _",
    "_.+(_)",
];

fn program() -> impl Strategy<Value = String> {
    let expression = select(LEAVES).prop_map(String::from).prop_recursive(3, 12, 3, |operand| {
        (select(FORMS), prop::collection::vec((operand, any::<bool>()), 4)).prop_map(|(form, operands)| {
            let mut operands = operands.into_iter().map(|(code, bare)| if bare { code } else { format!("({code})") });
            let mut pieces = form.split('_').map(String::from);
            let first = pieces.next().unwrap_or_default();
            pieces.fold(first, |code, piece| code + &operands.next().unwrap_or_default() + &piece)
        })
    });
    expression.prop_map(|code| with_heredocs(&format!("local = 1\n{code}\nfresh\n")))
}

/// Makes each `HEREDOC` an opener, with a body of its own after its line.
fn with_heredocs(code: &str) -> String {
    let lines = code.lines().enumerate().map(|(number, line)| {
        let bodies =
            (0..line.matches("HEREDOC").count()).map(|nth| format!("  {number}.{nth} # text #{{a + 1}}\nTEXT\n"));
        format!("{}\n{}", line.replace("HEREDOC", "<<~TEXT"), bodies.collect::<String>())
    });
    lines.collect()
}

fn runner() -> TestRunner {
    let defaults = Config::default();
    TestRunner::new(Config {
        cases: defaults.cases * 10,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..defaults
    })
}

#[test]
fn rules_that_should_change_no_meaning_change_none() {
    let rewritten = Cell::new(0);
    let result = runner().run(&program(), |code| {
        for (name, check) in CHECKS.iter().filter(|_| is_valid(code.as_bytes())) {
            let outcome =
                check(code.as_bytes()).map_err(|fault| TestCaseError::fail(format!("{name}: {fault}\n{code}")))?;
            rewritten.set(rewritten.get() + usize::from(outcome == Outcome::Rewritten && *name != "sigils"));
        }
        Ok(())
    });
    result.unwrap_or_else(|error| panic!("{error}"));
    assert!(rewritten.get() > 500, "only {} rewrites were checked", rewritten.get());
}
