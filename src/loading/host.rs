//! A VM with a loader and the JIT, for the commands that run Ruby without Ruby's command line.

use vernacular_runtime::{Embedder, Loader};
use vernacular_vm::{Result, Vm};

use super::ProjectLoader;

type Step = Box<dyn FnMut(&Vm) -> Result<()>>;

pub struct Host {
    loader: Option<Box<dyn Loader>>,
    jit: vernacular_jit::Options,
    start: Step,
    end: Box<dyn FnMut()>,
}

impl Host {
    pub fn new(loader: impl Loader + 'static) -> Self {
        Self {
            loader: Some(Box::new(loader)),
            jit: Default::default(),
            start: Box::new(|_| Ok(())),
            end: Box::new(|| {}),
        }
    }

    pub fn with_jit(self, jit: vernacular_jit::Options) -> Self {
        Self { jit, ..self }
    }

    /// Has `start` run before the script.
    pub fn starting_with(self, start: impl FnMut(&Vm) -> Result<()> + 'static) -> Self {
        Self { start: Box::new(start), ..self }
    }

    /// Has `end` run once the program has ended.
    pub fn ending_with(self, end: impl FnMut() + 'static) -> Self {
        Self { end: Box::new(end), ..self }
    }
}

impl Embedder for Host {
    fn prepare(&mut self, vm: &Vm) -> Box<dyn Loader> {
        vernacular_jit::install(vm, std::mem::take(&mut self.jit));
        self.loader.take().expect("a program has one VM")
    }

    fn extend(&mut self, vm: &Vm) -> Result<()> {
        ProjectLoader::install(vm)?;
        (self.start)(vm)
    }

    fn finish(&mut self, _: &Vm) {
        (self.end)();
    }
}
