//! The VM that runs a batch. It differs from `vernacular run` only in letting Ruby see the JIT's counters.

use std::{ffi::OsString, thread, time::Duration};

use vernacular_jit::{Mode, Options};
use vernacular_runtime::{CommandLine, Embedder, Loader, PlainLoader, stress_setting};
use vernacular_vm::{Result, Str, Value, Vm, method};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

struct Tester(Option<Mode>);

impl Embedder for Tester {
    fn prepare(&mut self, vm: &Vm) -> Box<dyn Loader> {
        if let Some(mode) = self.0 {
            let stress = stress_setting("VERNACULAR_JIT_STRESS").unwrap();
            vernacular_jit::install(vm, Options { mode, stress, observer: None });
        }
        Box::new(PlainLoader)
    }

    fn extend(&mut self, vm: &Vm) -> Result<()> {
        vm.install(|module| module == module_path!())
    }
}

fn counter(vm: &Vm, name: &str) -> u64 {
    vm.jit().map_or(0, |jit| jit.statistics().iter().find(|(known, _)| known == name).expect("it is counted").1)
}

#[method(Kernel, "jit_counter", private)]
fn jit_counter(vm: &Vm, _: Value, name: Str) -> u64 {
    counter(vm, &name.to_string())
}

#[method(Kernel, "await_jit", private)]
fn await_jit(vm: &Vm, _: Value) {
    while counter(vm, "queued") > 0 {
        thread::sleep(Duration::from_millis(1));
        vm.serve_quiet_interrupts();
    }
}

/// Runs Ruby's command line with the JIT `on`, `off` or `eager`.
pub fn run(jit: &str, words: &[OsString]) -> ! {
    let mode = match jit {
        "on" => Some(Mode::Background),
        "eager" => Some(Mode::Eager),
        _ => None,
    };
    vernacular_runtime::run(&CommandLine::parse(words.to_vec(), &[]).unwrap(), Tester(mode))
}
