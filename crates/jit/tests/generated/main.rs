//! Generated programs give the same result interpreted, compiled, and compiled under collector stress.
//!
//! `SEEDS=1000..5000` tries other programs than the usual few.

mod program;
#[path = "../support/mod.rs"]
mod support;

use support::{evaluate, evaluate_counting};
use vernacular_jit::{Mode, Options};

#[test]
fn the_jit_changes_no_result() {
    let seeds = std::env::var("SEEDS").unwrap_or("0..25".into());
    let (first, last) = seeds.split_once("..").expect("SEEDS is a range");
    for seed in first.parse().unwrap()..last.parse::<u64>().unwrap() {
        let source = program::program(seed);
        let path = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("generated.rb");
        std::fs::write(&path, &source).unwrap();
        let expected = evaluate(&source, None, false);
        assert!(expected.starts_with('['), "seed {seed} raised {expected}");
        let (actual, counters) =
            evaluate_counting(&source, Some(Options { mode: Mode::Eager, observer: None }), seed % 4 == 0);
        assert!(counters.iter().any(|(name, count)| name == "compiled" && *count > 0), "seed {seed} compiled nothing");
        let difference =
            expected.split(", ").zip(actual.split(", ")).enumerate().find(|(_, (left, right))| left != right);
        assert!(expected == actual, "seed {seed}, in {}, differs at {difference:?}", path.display());
    }
}
