//! Hashes as text.

use super::each_entry;
use crate::{array::text::Inspection, prelude::*, symbol::name::is_plain_key};

/// Adds `name: `, in quotes if need be.
pub fn show_label(vm: &Vm, out: &mut Inspection, name: Symbol) -> Result<()> {
    if is_plain_key(vm, name) {
        out.append(name.to_str(vm))?
    } else {
        out.show(name.to_str(vm).value())?
    }
    out.push(": ");
    Ok(())
}

#[method(Hash, "inspect", "to_s")]
fn inspect(vm: &Vm, this: Hash) -> Result<Str> {
    Inspection::new(vm, "{").finish(this.value(), "}", |out| {
        let mut separator = "";
        each_entry(this, |_, key, value| {
            out.push(std::mem::replace(&mut separator, ", "));
            match key.as_symbol() {
                Some(name) => show_label(vm, out, name)?,
                None => out.show(key).map(|()| out.push(" => "))?,
            }
            out.show(value)
        })
    })
}
