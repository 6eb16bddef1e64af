//! The thread that optimises and lowers graphs. It never reads the heap.
#![allow(unsafe_code)]

use std::{
    sync::{
        Arc,
        mpsc::{Receiver, Sender, channel},
    },
    thread::JoinHandle,
};

use vernacular_vm::{Interrupt, Interrupts};

use crate::{
    ir::Graph,
    lower::{Addresses, Backend},
    passes::{Stress, optimize},
};

/// A graph that is waiting to be optimised and lowered.
pub struct Job {
    pub graph: Graph,
    /// The bits of the unit that it is for.
    pub unit: u64,
    pub addresses: Addresses,
    pub stress: Option<Stress>,
}

/// A job, with its machine code or why there is none.
pub struct Finished {
    pub job: Job,
    pub code: Result<Vec<u8>, String>,
}

/// A fault in compiling costs a user only speed: the code stays interpreted. In a debug build it is fatal.
pub fn survive<T>(compile: impl FnOnce() -> T) -> Option<T> {
    if cfg!(debug_assertions) {
        Some(compile())
    } else {
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(compile)).ok()
    }
}

impl Job {
    pub fn run(mut self, backend: &mut Backend) -> Finished {
        let code = survive(|| {
            optimize(&mut self.graph, self.stress);
            backend.compile(&self.graph, self.unit, self.addresses)
        });
        Finished { code: code.unwrap_or_else(|| Err("the compiler panicked".into())), job: self }
    }
}

/// The VM's end of the thread.
pub struct Worker {
    jobs: Sender<Job>,
    pub finished: Receiver<Finished>,
    thread: JoinHandle<()>,
}

/// Signals must interrupt the VM's own thread, which may be waiting in a system call.
fn block_signals() {
    // SAFETY: the set is filled before it is read.
    unsafe {
        let mut all = std::mem::MaybeUninit::uninit();
        libc::sigfillset(all.as_mut_ptr());
        libc::pthread_sigmask(libc::SIG_BLOCK, all.as_ptr(), std::ptr::null_mut());
    }
}

impl Worker {
    pub fn start(interrupts: Arc<Interrupts>) -> Option<Worker> {
        let ((jobs, queue), (results, finished)) = (channel::<Job>(), channel());
        let mut backend = Backend::new().ok()?;
        let work = move || {
            block_signals();
            for job in queue {
                if results.send(job.run(&mut backend)).is_err() {
                    break;
                }
                interrupts.request(Interrupt::Install);
            }
        };
        Some(Worker {
            jobs,
            finished,
            thread: std::thread::Builder::new().name("jit".into()).stack_size(16 << 20).spawn(work).ok()?,
        })
    }

    pub fn submit(&self, job: Job) -> bool {
        self.jobs.send(job).is_ok()
    }

    /// Waits for the job under way, and abandons the rest.
    pub fn stop(self) {
        drop((self.jobs, self.finished));
        // A worker that panicked has nothing more to stop.
        self.thread.join().ok();
    }
}
