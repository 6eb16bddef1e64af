//! Hashes as text.

use super::each_entry;
use crate::{
    inspection::{Inspection, show_label},
    prelude::*,
};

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
