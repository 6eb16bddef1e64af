//! A complete VM: the core library and the bundled ones, in Rust and in Ruby.

mod command_line;
mod launch;

pub use command_line::{CommandLine, Script, UsageError};
pub use launch::{Embedder, PlainLoader, run, stress_setting};
use vernacular_bytecode::Image;
use vernacular_core::loading::{Bundled, program};
pub use vernacular_core::loading::{LoadFailure, Loader};
use vernacular_stdlib as _;
use vernacular_vm::{Result, Vm};

/// Compiled Ruby files by name, in order.
type Images = &'static [(&'static str, &'static [u8])];

static CORE: Images = include!(concat!(env!("OUT_DIR"), "/core.rs"));
/// The bundled libraries, by the names that they are required with.
pub static LIBRARIES: Images = include!(concat!(env!("OUT_DIR"), "/lib.rs"));

/// Defines the core library. Call it inside [`Vm::enter`].
pub fn boot(vm: &Vm) -> Result<()> {
    vm.provide(Bundled(LIBRARIES));
    boot_part(vm, |module| module.starts_with("vernacular_core") || module == "vernacular_stdlib", |_| true)?;
    program::define_toplevel_binding(vm)
}

/// Defines a part of the core library: the builtins of some Rust modules, by path, and some Ruby files, by name.
pub fn boot_part(vm: &Vm, modules: impl Fn(&str) -> bool, files: impl Fn(&str) -> bool) -> Result<()> {
    vm.install(modules)?;
    for &(name, bytes) in CORE.iter().filter(|(name, _)| files(name)) {
        let image = Image::open(bytes).map_err(|invalid| vm.runtime_error(invalid.to_string()))?;
        vm.run_file(vm.new_source(image, vm.string(format!("<internal:{name}>")), None, true))?;
    }
    vm.finish_booting();
    Ok(())
}
