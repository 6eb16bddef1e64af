//! Arrays as text, and the pieces from which every collection's `inspect` is made.

use crate::{encoding::for_inspect, prelude::*, string::inspect::quote};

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

#[method(Array, "inspect", "to_s")]
fn inspect(vm: &Vm, this: Array) -> Result<Str> {
    Inspection::new(vm, "[").finish(this.value(), "]", |out| out.list(this.iter(), Inspection::show))
}

struct Joiner<'a> {
    vm: &'a Vm,
    text: Str,
    separator: Option<Str>,
    is_first: bool,
}

impl Joiner<'_> {
    fn add_text(&mut self, part: Str) -> Result<()> {
        if std::mem::take(&mut self.is_first) && self.text.is_empty() {
            self.text.set_encoding(part.encoding());
        }
        self.text.append(self.vm, part)
    }

    fn add_elements(&mut self, array: Array) -> Result<()> {
        for (index, element) in array.iter().enumerate() {
            if let Some(separator) = self.separator.filter(|_| index > 0) {
                self.text.append(self.vm, separator)?;
            }
            self.add(element)?;
        }
        Ok(())
    }

    fn add(&mut self, element: Value) -> Result<()> {
        let vm = self.vm;
        if element.as_array().is_none()
            && let Some(text) = vm.try_str(element)?
        {
            return self.add_text(text);
        }
        match vm.try_array(element)? {
            Some(nested) => vm
                .guard_recursion("join", [element; 2], || self.add_elements(nested))?
                .ok_or_else(|| vm.argument_error("recursive array join")),
            None => self.add_text(vm.to_s(element)?),
        }
    }
}

/// `array.join(separator)`
#[method(Array, "join")]
pub fn join(vm: &Vm, this: Array, separator: Option<Value>) -> Result<Str> {
    let mut separator = separator.and_then(Value::non_nil);
    if separator.is_none()
        && let Some(default) = vm.global("$,")?.non_nil()
    {
        vm.warn_deprecated("$, is set to non-nil value")?;
        separator = Some(default);
    }
    let separator = separator.filter(|_| !this.is_empty()).map(|separator| vm.to_str(separator)).transpose()?;
    let expected = this.iter().map(|element| element.as_string().map_or(1, Str::len)).sum::<usize>()
        + separator.map_or(0, Str::len) * this.len().saturating_sub(1);
    let text = vm.string_with_capacity(vm.check_length(expected, Str::MAX_LENGTH, "string")?, Encoding::US_ASCII);
    Joiner { vm, text, separator, is_first: true }.add_elements(this)?;
    Ok(text)
}
