//! A VM with a loader and the JIT, as every command that runs Ruby has it.

use std::process;

use vernacular_runtime::{Embedder, Loader};
use vernacular_vm::{Result, Vm};

use super::ProjectLoader;

type Step<T> = Box<dyn FnMut(&Vm) -> T>;

/// What the executable adds to the runtime.
pub struct Host {
    loader: Option<Box<dyn Loader>>,
    jit: Option<vernacular_jit::Options>,
    start: Step<Result<()>>,
    /// The last step, and the process that takes it.
    end: Option<(Step<()>, u32)>,
}

impl Host {
    /// It has the JIT in the background.
    pub fn new(loader: impl Loader + 'static) -> Self {
        Self { loader: Some(Box::new(loader)), jit: Some(Default::default()), start: Box::new(|_| Ok(())), end: None }
    }

    /// Sets how the JIT works, or turns it off.
    pub fn with_jit(self, jit: Option<vernacular_jit::Options>) -> Self {
        Self { jit, ..self }
    }

    /// Has `start` run before the script.
    pub fn starting_with(self, start: impl FnMut(&Vm) -> Result<()> + 'static) -> Self {
        Self { start: Box::new(start), ..self }
    }

    /// Has `end` run once the program has ended, but not in the processes that it forks.
    pub fn ending_with(self, end: impl FnMut(&Vm) + 'static) -> Self {
        Self { end: Some((Box::new(end), process::id())), ..self }
    }
}

impl Embedder for Host {
    fn prepare(&mut self, vm: &Vm) -> Box<dyn Loader> {
        if let Some(options) = self.jit.take() {
            vernacular_jit::install(vm, options);
        }
        self.loader.take().expect("a program has one VM")
    }

    fn extend(&mut self, vm: &Vm) -> Result<()> {
        ProjectLoader::install(vm)?;
        (self.start)(vm)
    }

    fn finish(&mut self, vm: &Vm) {
        if let Some((mut end, _)) = self.end.take_if(|(_, process)| *process == process::id()) {
            end(vm);
        }
    }
}
