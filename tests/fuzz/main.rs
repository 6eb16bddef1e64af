//! A seeded mutation fuzzer for everything that Vernacular parses itself. Its seeds are this project's tests and examples.
//!
//! `cargo test` tries a fixed number of inputs on each target. `docs/testing.md` says how to run one for longer.

mod binary;
mod engine;
mod machine;
mod marshal;
mod mutate;
#[path = "../../crates/rewrite/tests/support/round_trip.rs"]
mod round_trip;
mod seeds;
mod source;
mod supervisor;
mod tuby;

use std::process::ExitCode;

use libtest_mimic::{Arguments, Trial};

use engine::Target;

type Start = fn() -> Target;

/// Each target, and how many inputs `cargo test` gives it.
const TARGETS: &[(&str, u64, Start)] = &[
    ("sigils", 3000, source::sigils),
    ("annotations", 3000, source::annotations),
    ("dates", 3000, source::dates),
    ("patterns", 1500, source::patterns),
    ("config", 600, source::config),
    ("tuby", 1000, tuby::target),
    ("vbc", 500, binary::compiled_files),
    ("cache", 500, binary::cache_entries),
    ("marshal", 5000, marshal::target),
];

fn main() -> ExitCode {
    if let Some(job) = supervisor::job() {
        let (.., target) = TARGETS.iter().find(|(name, ..)| *name == job.target).expect("a known target");
        engine::work(target(), &job);
        return ExitCode::SUCCESS;
    }
    let trials = TARGETS.iter().map(|&(name, count, _)| Trial::test(name, move || supervisor::run(name, count)));
    let found = [Trial::test("only_an_exception_is_rethrown", binary::only_an_exception_is_rethrown)];
    libtest_mimic::run(&Arguments::from_args(), trials.chain(found).collect()).exit_code()
}
