//! Code as objects: `Proc`, `Method`, `UnboundMethod` and `Binding`, and `eval`.

mod binding;
mod composition;
mod eval;
mod method;
mod proc;
mod signature;
mod source;

pub use binding::{Binding, BindingData, empty_env, new_binding};
pub use eval::{eval_in, written_nesting};
pub use method::MethodObject;
pub use proc::expect_block;
pub(crate) use signature::{location_pair, pass_keywords_through};
pub use source::{give_warnings, syntax_error};

use crate::prelude::*;

#[setup]
fn setup(vm: &Vm) -> Result<()> {
    let classes = &vm.classes;
    for class in [classes.method, classes.unbound_method, classes.binding] {
        crate::support::undefine_new(vm, class)?;
    }
    Ok(())
}
