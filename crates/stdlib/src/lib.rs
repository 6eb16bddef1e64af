//! Ruby's bundled libraries: the parts that are written in Rust. Each module is one library, and is installed when
//! that library's Ruby file calls `Primitive.install_library` with its name.

/// The names and numbers of some of the C library's constants.
macro_rules! constants {
    ($($(#[$only:meta])* $name:ident)*) => {
        [$($(#[$only])* (stringify!($name), libc::$name as i64)),*]
    };
}

mod console;
mod date;
mod digest;
mod escape;
mod etc;
mod fcntl;
mod json;
mod monitor;
mod psych;
mod ripper;
mod socket;
mod stringio;
mod strscan;
mod zlib;

use vernacular_core::prelude::*;

/// Defines the builtins of one of this crate's modules.
#[primitive]
fn install_library(vm: &Vm, name: Str) -> Result<()> {
    vm.install(|module| {
        module.strip_prefix("vernacular_stdlib::").and_then(|path| path.split("::").next()) == Some(&name.lossy())
    })
}
