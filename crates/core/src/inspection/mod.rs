//! The pieces from which every collection's `inspect` is made.

pub mod symbol;

use symbol::is_plain_key;

use crate::{
    encoding::{for_inspect, literal::quote},
    prelude::*,
};

/// The text in ASCII, with escapes for what is not printable but none for quotes and backslashes.
fn escaped(text: Str) -> Vec<u8> {
    let quoted = quote(text.bytes(), text.encoding(), Encoding::US_ASCII);
    let (mut plain, mut rest) = (Vec::new(), &quoted[1..quoted.len() - 1]);
    while let [b'\\', byte @ (b'"' | b'\\' | b'#'), after @ ..] | [byte, after @ ..] = rest {
        plain.push(*byte);
        rest = after;
    }
    plain
}

/// Builds the result of an `inspect`. It is US-ASCII until the first inspected value gives it an encoding.
#[derive(Clone, Copy)]
pub struct Inspection<'a> {
    vm: &'a Vm,
    text: Str,
    has_encoding: bool,
}

impl<'a> Inspection<'a> {
    /// Starts with some ASCII text.
    pub fn new(vm: &'a Vm, opening: &str) -> Inspection<'a> {
        Inspection { vm, text: vm.string_in(opening, Encoding::US_ASCII), has_encoding: false }
    }

    /// Adds ASCII text.
    pub fn push(&mut self, ascii: &str) {
        self.text.push_bytes(ascii.as_bytes());
    }

    /// Adds a string as it is.
    pub fn append(&mut self, part: Str) -> Result<()> {
        if !std::mem::replace(&mut self.has_encoding, true) && part.encoding().is_ascii_compatible() {
            self.text.set_encoding(part.encoding());
        }
        self.text.append(self.vm, part)
    }

    /// Adds a value as `inspect` shows it, escaped if that is in an encoding that is not for showing things in.
    pub fn show(&mut self, value: Value) -> Result<()> {
        let (vm, shown) = (self.vm, self.vm.inspect(value)?);
        if shown.is_ascii() && shown.encoding().is_ascii_compatible() || shown.encoding() == for_inspect(vm) {
            return self.append(shown);
        }
        self.append(vm.string_in(escaped(shown), Encoding::US_ASCII))
    }

    /// Adds items, with commas between.
    pub fn list<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut show: impl FnMut(&mut Self, T) -> Result<()>,
    ) -> Result<()> {
        for (index, item) in items.into_iter().enumerate() {
            self.push(if index > 0 { ", " } else { "" });
            show(self, item)?;
        }
        Ok(())
    }

    /// Adds what is inside an object, or `...` if that is already being inspected, and then closes the text.
    pub fn finish(mut self, object: Value, closing: &str, inside: impl FnOnce(&mut Self) -> Result<()>) -> Result<Str> {
        if self.vm.guard_recursion("inspect", [object; 2], || inside(&mut self))?.is_none() {
            self.push("...");
        }
        Ok(self.close(closing))
    }

    /// Ends with some ASCII text.
    pub fn close(mut self, closing: &str) -> Str {
        self.push(closing);
        self.text
    }
}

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
