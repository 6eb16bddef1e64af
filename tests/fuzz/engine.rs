//! The loop that tries inputs on a target. Any fault ends the process, for the [supervisor](crate::supervisor) to report.
//!
//! There is no measure of coverage. An input becomes a parent if it is refused for a new reason, or for a while if it is
//! accepted, so the search drifts away from the seeds and stays near what is valid.

use std::collections::HashSet;
use std::fs::{self, File};
use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::time::Duration;

use rustix::process::{Resource, Rlimit, setrlimit};
use serde::{Deserialize, Serialize};

use crate::mutate::{Mutation, Random};

/// An input that takes more CPU time than this hangs. Time on the clock would depend on the machine's load.
const HANG_SECONDS: u64 = 10;
/// Memory in use beyond this has run away.
const MOST_BYTES: u64 = 1 << 30;
/// Stops such a run before it harms the machine. Stacks take much address space that they never use.
const MOST_ADDRESSES: u64 = 6 << 30;
/// How many inputs of each kind are kept as parents.
const PARENTS: usize = 500;

/// The parts of one input, such as a config and a source.
pub type Input = Vec<Vec<u8>>;

/// What the product made of an input: `Err` has its reason for refusing it. A check panics on a fault.
pub type Verdict = Result<(), String>;

/// Something to fuzz.
pub struct Target {
    /// They all have the same number of parts.
    pub seeds: Vec<Input>,
    pub mutation: Mutation,
    pub check: Box<dyn FnMut(&Input) -> Verdict>,
}

/// What one process is to do.
#[derive(Serialize, Deserialize)]
pub struct Job {
    pub target: String,
    pub seed: u64,
    /// It stops after this many inputs, or this much CPU time.
    pub until: (u64, Duration),
    /// A saved [`Progress`], whose input is the only one to try.
    pub replay: Option<PathBuf>,
    /// A folder of its own.
    pub folder: PathBuf,
}

/// What a process has done. It is written before each input, so it outlives a crash.
#[derive(Default, Serialize, Deserialize)]
pub struct Progress {
    pub inputs: u64,
    pub accepted: u64,
    pub cpu: Duration,
    pub input: Input,
}

impl Job {
    pub fn progress_path(&self) -> PathBuf {
        self.folder.join("progress")
    }
}

/// This process's CPU time and peak memory.
#[allow(unsafe_code)]
fn usage() -> (Duration, u64) {
    // SAFETY: zeros are a valid `rusage`, and the call only fills it in.
    let usage = unsafe {
        let mut usage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_SELF, &mut usage);
        usage
    };
    let time = |time: libc::timeval| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
    let unit = if cfg!(target_os = "macos") { 1 } else { 1024 };
    (time(usage.ru_utime) + time(usage.ru_stime), usage.ru_maxrss as u64 * unit)
}

fn limit(resource: Resource, most: u64) {
    setrlimit(resource, Rlimit { current: Some(most), ..rustix::process::getrlimit(resource) }).unwrap();
}

/// A message without what it quotes or counts, so that like ones are equal.
pub fn gist(message: &str) -> String {
    let unquoted = message.split(['`', '"', '\'']).step_by(2).flat_map(str::chars);
    unquoted.filter(char::is_ascii_alphabetic).take(80).collect()
}

pub fn work(Target { seeds, mutation, mut check }: Target, job: &Job) {
    limit(Resource::Core, 0);
    if cfg!(target_os = "linux") {
        limit(Resource::As, MOST_ADDRESSES);
    }
    let replayed = job.replay.as_ref().map(|path| postcard::from_bytes::<Progress>(&fs::read(path).unwrap()).unwrap());
    let (record, mut random) = (File::create(job.progress_path()).unwrap(), Random(job.seed));
    let (mut progress, mut reasons) = (Progress::default(), HashSet::new());
    let (mut accepted, mut refused) = (Vec::new(), Vec::new());
    let save = |progress: &Progress| record.write_all_at(&postcard::to_stdvec(progress).unwrap(), 0).unwrap();

    while progress.inputs < job.until.0 && progress.cpu < job.until.1 {
        let families = [&seeds, &seeds, &accepted, &accepted, &refused];
        let family = Some(*random.pick(&families)).filter(|family| !family.is_empty()).unwrap_or(&seeds);
        progress.input = match &replayed {
            Some(saved) => saved.input.clone(),
            None => mutation.apply(random.pick(family), &seeds, &mut random),
        };
        progress.inputs += 1;
        save(&progress);
        limit(Resource::Cpu, progress.cpu.as_secs() + 1 + HANG_SECONDS);
        let verdict = check(&progress.input);
        let memory;
        (progress.cpu, memory) = usage();
        assert!(memory < MOST_BYTES, "memory ran away");

        progress.accepted += u64::from(verdict.is_ok());
        let family = match verdict {
            Ok(()) => &mut accepted,
            Err(reason) if reasons.len() < 100 * PARENTS && reasons.insert(gist(&reason)) => &mut refused,
            Err(_) => continue,
        };
        if family.len() == PARENTS {
            family.swap_remove(random.below(PARENTS));
        }
        family.push(progress.input.clone());
    }
    save(&progress);
}
