//! Each way out of compiled code is taken, is counted, and gives the interpreter's answer.

mod support;

use std::{cell::Cell, num::NonZeroU64, rc::Rc};

use support::{evaluate, evaluate_counting};
use vernacular_jit::{Compiled, Mode, Options};

fn leaves_for(reason: &str, source: &str, expected: &str) {
    assert_eq!(evaluate(source, None), expected);
    let (actual, counters) = evaluate_counting(source, Some(Options { mode: Mode::Eager, ..Options::default() }));
    assert_eq!(actual, expected);
    assert!(counters.iter().any(|(name, count)| *name == format!("exits for {reason}") && *count > 0), "{counters:?}");
}

#[test]
fn code_that_had_never_run() {
    leaves_for("unprofiled", "def f(n) = n > 5 ? n.to_s : n\n[f(1), f(2), f(3), f(9)]", r#"[1, 2, 3, "9"]"#);
}

#[test]
fn a_new_class() {
    leaves_for("class", "def f(n) = n + n\n[f(1), f(2), f(3), f('a')]", r#"[2, 4, 6, "aa"]"#);
}

#[test]
fn a_new_shape() {
    let source = "class A; def initialize(x) = (@x = 0 if x; @y = 1); def y = @y; end
                  a, b = A.new(false), A.new(true); [a.y, a.y, a.y, b.y]";
    leaves_for("shape", source, "[1, 1, 1, 1]");
}

#[test]
fn a_block_that_becomes_a_lambda() {
    let source = "b = proc { |x| x }; Object.define_method(:m, &b); [b.call(1), b.call(2), b.call(3), m(4)]";
    leaves_for("callee", source, "[1, 2, 3, 4]");
}

#[test]
fn an_overflow() {
    leaves_for("overflow", "def f(n) = n * n\nf(1); f(2); f(3); f(2**32)", "18446744073709551616");
}

#[test]
fn an_index_out_of_range() {
    leaves_for("bounds", "def f(a, i) = a[i]\n[f([1], 0), f([2], 0), f([3], -1), f([4], 1)]", "[1, 2, 3, nil]");
}

#[test]
fn a_negative_divisor() {
    leaves_for("operand", "def f(a, b) = a / b\n[f(7, 2), f(-7, 2), f(7, 3), f(7, -2)]", "[3, -4, 2, -4]");
}

#[test]
fn a_loop_entered_with_other_values() {
    let source = "def f(x) = (i = 0; x += 1 while (i += 1) < 9; x)\n[f(0), f(0.5)]";
    leaves_for("entry", source, "[8, 8.5]");
}

#[test]
fn a_proc_takes_the_locals() {
    let source = "def keep(now, **, &b) = now && b\ndef f(now) = (n = 1.5; b = keep(now) { n }; n += 1; b)
                  f(false); f(false); f(false); f(true).call";
    leaves_for("escape", source, "2.5");
}

#[test]
fn a_callee_redefines_an_inlined_method() {
    let source = "def k = 1\ndef f(name) = (Object.define_method(name) { 5 }; k)\n[f(:a), f(:b), f(:c), f(:d), f(:k)]";
    leaves_for("invalidated", source, "[1, 1, 1, 1, 5]");
}

#[test]
fn a_full_stack() {
    let source = "def f(n) = n == 0 ? 0 : 1 + f(n - 1)\nf(9); f(9); begin; f(-1); rescue SystemStackError; :full; end";
    leaves_for("interrupt", source, ":full");
}

#[test]
fn a_handler_that_had_never_run() {
    let source = "def f(s) = (Integer(s) rescue :bad)\n[f('1'), f('2'), f('3'), f('x')]";
    leaves_for("handler", source, "[1, 2, 3, :bad]");
}

#[test]
fn a_break_through_an_ensure() {
    let source = "$n = 0; def g = (begin; yield; ensure; $n += 1; end)\ndef f = g { break 7 }\n[f, f, f, f, $n]";
    leaves_for("unwinding", source, "[7, 7, 7, 7, 4]");
}

#[test]
fn under_stress_each_guard_fails_once() {
    let guards = Rc::new(Cell::new(0));
    let seen = guards.clone();
    let count = move |unit: Compiled| seen.set(seen.get() + unit.ir.to_string().matches("Guard").count() as u64);
    let options = Options { mode: Mode::Eager, stress: NonZeroU64::new(2), observer: Some(Box::new(count)) };
    let source = format!("def f(a, n) = (a << a[0] * n + 1).size.to_s.to_i\n[{}].sum", "f([7], 2),".repeat(40));
    let (sum, counters) = evaluate_counting(&source, Some(options));
    assert_eq!(sum, "80");
    assert!(guards.get() > 10 && counters.contains(&("exits for stress".into(), guards.get())), "{counters:?}");
}
