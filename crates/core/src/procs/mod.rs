//! Code as objects: `Proc`, `Method`, `UnboundMethod` and `Binding`, and `eval`.

mod binding;
mod composition;
mod eval;
mod method;
mod proc;
mod signature;

pub use binding::{Binding, BindingData, empty_env, new_binding};
pub use eval::{compile_source, eval_in, give_warnings, syntax_error, written_nesting};
pub use method::MethodObject;
pub use proc::expect_block;
pub use signature::location_pair;

use crate::prelude::*;

#[setup]
fn setup(vm: &Vm) -> Result<()> {
    let classes = &vm.classes;
    for class in [classes.method, classes.unbound_method, classes.binding] {
        vm.undefine_method(vm.singleton_class(class)?, "new")?;
    }
    Ok(())
}
