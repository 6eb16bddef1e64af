//! Arrays as text.

use crate::{inspection::Inspection, prelude::*};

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
