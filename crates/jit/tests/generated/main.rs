//! Generated programs give the same results in six ways. `SEEDS=1000..5000` tries others than the usual few.
//!
//! Programs run in batches, each way in a process of its own: CRuby, or this executable with `--vm`.

#[path = "../../../../tests/support/mod.rs"]
mod processes;
mod program;
mod vm;

use std::{
    env, fs,
    ops::Range,
    path::{Path, PathBuf},
    process::{Command, ExitCode},
};

use libtest_mimic::{Arguments, Failed, Trial};

/// The programs of a batch share a VM, so a seed is always run with the same others.
const BATCH: u64 = 50;
/// The counters that the prelude reports for each program.
const COUNTERS: [&str; 3] = ["units compiled", "guards made to fail", "collections"];

/// One way to run a batch on our VM.
struct Way {
    name: &'static str,
    jit: &'static str,
    stress: Option<(&'static str, u64)>,
    /// Which counter shows that a program was really run this way.
    proof: Option<usize>,
}

/// The kinds of stress vary from one batch to the next.
fn ways(batch: u64) -> [Way; 5] {
    let way = |name, jit, stress, proof| Way { name, jit, stress, proof };
    let (jit, period) = [("on", 43), ("eager", 71), ("on", 101), ("off", 29), ("on", 59)][batch as usize % 5];
    [
        way("the interpreter", "off", None, None),
        way("the eager JIT", "eager", None, Some(0)),
        way("the background JIT", "on", None, Some(0)),
        way("failing guards", "eager", Some(("VERNACULAR_JIT_STRESS", 1 + batch % 4)), Some(1)),
        way("collector stress", jit, Some(("VERNACULAR_GC_STRESS", period)), Some(2)),
    ]
}

/// What a command prints for each program, and its counters.
fn outcomes(command: Command) -> Result<Vec<(String, Vec<u64>)>, String> {
    let output = processes::run(command).map_err(|error| error.to_string())?;
    let [logs, counters] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    let numbers = |line: &str| line.split(' ').map(|word| word.parse().ok()).collect::<Option<Vec<u64>>>();
    let found: Vec<_> = logs.lines().map(String::from).zip(counters.lines().filter_map(numbers)).collect();
    // An optimised build survives a panic of the compiler, but not silently.
    let complaints: Vec<_> = counters.lines().filter(|line| numbers(line).is_none()).take(12).collect();
    if output.status.success() && found.len() == BATCH as usize && complaints.is_empty() {
        return Ok(found);
    }
    Err(format!("{} after {} programs\n{}", output.status, found.len(), complaints.join("\n")))
}

/// The two logs around the first place where they differ.
fn difference(expected: &str, actual: &str) -> String {
    let same = expected.chars().zip(actual.chars()).take_while(|(left, right)| left == right).count();
    let near = |log: &str| log.chars().skip(same.saturating_sub(60)).take(160).collect::<String>();
    format!("\n  wanted …{}\n  got    …{}", near(expected), near(actual))
}

/// Runs a batch in every way, adds to the counters' totals, and returns what went wrong.
fn check(file: &Path, seeds: Range<u64>, ruby: &Path, totals: &mut [u64; 3]) -> Result<Vec<String>, Failed> {
    let mut oracle = Command::new(ruby);
    oracle.arg("--disable-gems").arg(file);
    let expected = match outcomes(oracle) {
        Ok(expected) => expected,
        Err(error) => return Ok(vec![format!("CRuby: {error}")]),
    };
    let mut faults = Vec::new();
    for Way { name, jit, stress, proof } in ways(seeds.start / BATCH) {
        let mut command = Command::new(env::current_exe()?);
        command.args(["--vm", jit]).arg(file).envs(stress.map(|(variable, count)| (variable, count.to_string())));
        let setting = stress.map(|(variable, count)| format!("{variable}={count} ")).unwrap_or_default();
        let mut fault = |what: String| faults.push(format!("{name} ({setting}--jit={jit}): {what}"));
        let actual = outcomes(command).map_err(&mut fault).unwrap_or_default();
        for (seed, ((expected, _), (actual, counters))) in seeds.clone().zip(expected.iter().zip(&actual)) {
            if expected != actual {
                fault(format!("seed {seed} differs from CRuby{}", difference(expected, actual)));
            }
            if let Some(index) = proof {
                totals[index] += counters[index];
                if counters[index] == 0 {
                    fault(format!("seed {seed} had no {}", COUNTERS[index]));
                }
            }
        }
    }
    Ok(faults)
}

fn the_six_ways_agree(ruby: Option<PathBuf>) -> Result<(), Failed> {
    let (ruby, seeds) = (ruby.ok_or("there is no CRuby 4.0")?, env::var("SEEDS").unwrap_or("0..50".into()));
    let (first, end) = seeds.split_once("..").ok_or("SEEDS must be a range")?;
    let (batches, mut totals, mut failures) =
        (first.parse::<u64>()? / BATCH..end.parse::<u64>()?.div_ceil(BATCH), [0; 3], 0);
    for seeds in batches.clone().map(|batch| batch * BATCH..(batch + 1) * BATCH) {
        let file = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("generated-{}.rb", seeds.start));
        fs::write(&file, program::batch(seeds.clone()))?;
        let faults = check(&file, seeds.clone(), &ruby, &mut totals)?;
        faults.iter().for_each(|fault| println!("{}: {fault}", file.display()));
        if faults.is_empty() {
            fs::remove_file(file)?;
        } else {
            failures += 1;
        }
        if seeds.end % 1000 == 0 || seeds.end == batches.end * BATCH {
            let totals: String = totals.iter().zip(COUNTERS).map(|(total, name)| format!(", {total} {name}")).collect();
            println!("seeds {}..{}: {failures} batches failed{totals}", batches.start * BATCH, seeds.end);
        }
    }
    if failures == 0 { Ok(()) } else { Err(format!("{failures} batches failed").into()) }
}

fn main() -> ExitCode {
    if let [flag, jit, words @ ..] = &env::args_os().skip(1).collect::<Vec<_>>()[..]
        && flag == "--vm"
    {
        vm::run(&jit.to_string_lossy(), words);
    }
    let ruby = processes::find_ruby();
    let lacks_ruby = ruby.is_none();
    let trial = Trial::test("the_six_ways_agree", || the_six_ways_agree(ruby)).with_ignored_flag(lacks_ruby);
    libtest_mimic::run(&Arguments::from_args(), vec![trial]).exit_code()
}
