//! The optimised IR of small methods. A change here means that the optimiser has changed.

mod support;

use std::{cell::RefCell, rc::Rc};

use vernacular_jit::{Mode, Options};

/// The IR that `f` ends up with.
fn listing(definitions: &str, call: &str) -> String {
    let latest = Rc::new(RefCell::new(String::new()));
    let seen = latest.clone();
    let observer = Box::new(move |compiled: vernacular_jit::Compiled| {
        if compiled.label == "Object#f" {
            seen.replace(compiled.ir.to_string());
        }
    });
    let source = format!("{definitions}\n{}", format!("{call}\n").repeat(6));
    let result =
        support::evaluate(&source, Some(Options { mode: Mode::Eager, observer: Some(observer), stress: None }));
    format!("{definitions}\n{call} # => {result}\n---\n{}", latest.take())
}

#[test]
fn a_type_check_is_the_guard_that_arithmetic_needed() {
    let ir = |text: String| text.split_once("---").unwrap().1.to_string();
    let typed = listing("def f(n) = (raise unless Integer === n; r = n + n; raise unless Integer === r; r)", "f(2)");
    let count = |text: &str| text.matches("Guard").count() + text.matches("Branch").count();
    assert_eq!(count(&ir(typed.clone())), count(&ir(listing("def f(n) = n + n", "f(2)"))));
    insta::assert_snapshot!(typed);
}

#[test]
fn a_float_stays_unboxed_through_an_inlined_iterator() {
    insta::assert_snapshot!(listing("def f(n) = (sum = 0.0; n.times { |i| sum += i * 0.5 }; sum)", "f(4)"));
}

#[test]
fn an_object_that_does_not_escape_is_not_allocated() {
    let definitions = "class Pair; attr_reader :b; def initialize(a, b) = (@a = a; @b = b); end
def f(n) = (a, b = [Pair.new(1, n).b, 3]; a & b)";
    insta::assert_snapshot!(listing(definitions, "f(6)"));
}
