//! Runs a target in a process of its own, so that a crash, a hang or a lack of memory is reported like any other fault.

use std::collections::HashSet;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, path::Path};

use libtest_mimic::Failed;

use crate::engine::{Job, Progress, gist};

const JOB: &str = "FUZZ_JOB";

/// What this process is to do, if a supervisor started it.
pub fn job() -> Option<Job> {
    Some(serde_json::from_str(&env::var(JOB).ok()?).expect("a job"))
}

fn number(variable: &str) -> Result<Option<u64>, Failed> {
    let parse = |text: String| text.parse().map_err(|_| format!("{variable} must be a whole number").into());
    env::var(variable).ok().map(parse).transpose()
}

/// Tries `count` inputs, unless the environment asks for more. After a fault it goes on with the next seed.
pub fn run(target: &str, count: u64) -> Result<(), Failed> {
    let replay = env::var_os("FUZZ_REPLAY").map(std::path::absolute).transpose()?;
    let (count, time) = match number("FUZZ_SECONDS")? {
        _ if replay.is_some() => (1, Duration::MAX),
        Some(seconds) => (u64::MAX, Duration::from_secs(seconds)),
        None => (count, Duration::MAX),
    };
    let (start, mut seed) = (Instant::now(), number("FUZZ_SEED")?.unwrap_or(1));
    let (mut total, mut known, mut faults) = (Progress::default(), HashSet::new(), String::new());

    while total.inputs < count && total.cpu < time {
        let folder = tempfile::tempdir()?;
        let until = (count - total.inputs, time.saturating_sub(total.cpu));
        let job = Job { target: target.into(), seed, until, replay: replay.clone(), folder: folder.path().into() };
        let output = Command::new(env::current_exe()?)
            .env(JOB, serde_json::to_string(&job)?)
            .env("VERNACULAR_CACHE_DIR", folder.path().join("cache"))
            .env("RUST_BACKTRACE", if replay.is_some() { "1" } else { "0" })
            .current_dir(&folder)
            .stdin(Stdio::null())
            .output()?;
        let said = format!("{}\n{}", output.status, String::from_utf8_lossy(&output.stderr).trim());
        let saved = fs::read(job.progress_path()).map_err(|_| format!("the target did not start: {said}"))?;
        let Progress { inputs, accepted, cpu, input } = postcard::from_bytes(&saved)?;
        (total.inputs, total.accepted, total.cpu) = (total.inputs + inputs, total.accepted + accepted, total.cpu + cpu);

        if !output.status.success() && known.insert(said.lines().take(3).map(gist).collect::<String>()) {
            let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("fuzz-{target}-{seed}"));
            fs::write(&path, saved)?;
            faults += &format!("\nFUZZ_REPLAY={}\n{said:.3000}\n", path.display());
            input.iter().for_each(|part| faults += &format!("input: {:.2000}\n", part.escape_ascii().to_string()));
        }
        seed += 1;
    }

    let Progress { inputs, accepted, cpu, .. } = total;
    let (wall, kinds) = (start.elapsed(), known.len());
    println!("{target}: {inputs} inputs, {accepted} accepted, {kinds} faults, {wall:.1?} wall, {cpu:.1?} CPU");
    if replay.is_none() && (accepted == 0 || accepted == inputs) {
        faults += "\nsome inputs must be accepted and some refused, or the target tests little";
    }
    if faults.is_empty() { Ok(()) } else { Err(faults.into()) }
}
