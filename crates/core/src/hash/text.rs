//! Hashes as text.

use super::each_entry;
use crate::{array::text::Inspection, object::names::is_identifier, prelude::*};

/// Whether a symbol can be written as `name:`, without quotes.
fn is_bare_label(vm: &Vm, symbol: Symbol) -> Result<bool> {
    let name = symbol.bytes(vm);
    let stem = name.strip_suffix(b"?").or(name.strip_suffix(b"!")).unwrap_or(name);
    // Only `Symbol#inspect` knows which other characters can be shown as they are.
    Ok(is_identifier(stem) && (name.is_ascii() || !vm.inspect(symbol)?.bytes().starts_with(b":\"")))
}

/// Adds `name: `, in quotes if need be.
pub fn show_label(vm: &Vm, out: &mut Inspection, name: Symbol) -> Result<()> {
    if is_bare_label(vm, name)? {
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
