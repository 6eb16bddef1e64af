//! Writing JSON text. Plain strings, numbers, arrays and hashes are written here; anything else is asked `to_json`.

use std::io::Write;

use vernacular_core::{hash::each_entry, prelude::*};
use vernacular_numeric::float;

use super::{state::State, warn_deprecated};

struct Generator<'a> {
    vm: &'a Vm,
    state: Gc<State>,
    out: Vec<u8>,
}

impl Generator<'_> {
    #[cold]
    fn refuse(&self, object: Value, message: impl AsRef<[u8]>) -> Raised {
        self.vm.error_with(self.vm.builtin_module("JSON::GeneratorError"), message, &[("@invalid_object", object)])
    }

    fn not_allowed(&self, object: Value, role: &str) -> Result<()> {
        let shown = object.as_float().map_or_else(|| self.vm.module_name(self.vm.class_of(object)), float::to_string);
        Err(self.refuse(object, format!("{shown} not allowed {role}in JSON")))
    }

    /// What the `as_json` callback makes of an object, if there is one.
    fn substitute(&self, object: Value, is_key: bool) -> Result<Option<Value>> {
        let callback = self.state.as_json.filter(|_| self.state.strict);
        callback.map(|callback| self.vm.call(callback, "call", &[object, is_key.into()])).transpose()
    }

    fn value(&mut self, value: Value, may_substitute: bool) -> Result<()> {
        let (vm, class) = (self.vm, self.vm.class_of(value));
        let is_plain = match value.as_float() {
            Some(number) => number.is_finite() || self.state.allow_nan || !self.state.strict,
            None if value.as_symbol().is_some() => self.state.strict,
            None => {
                let plain = [vm.classes.string, vm.classes.hash, vm.classes.array];
                value.is_immediate() || plain.contains(&class) || value.is_integer()
            }
        };
        if is_plain {
            return self.builtin(value);
        }
        if self.state.strict && class.value() != vm.constant_at("JSON::Fragment")? {
            return match may_substitute.then(|| self.substitute(value, false)).transpose()?.flatten() {
                Some(other) => self.value(other, false),
                None => self.not_allowed(value, ""),
            };
        }
        if !vm.responds_to(value, "to_json", false)? {
            return self.string(vm.to_s(value)?);
        }
        // A `to_json` that indents may forget to come back out.
        let depth = self.state.depth;
        let text: Str = vm.convert(vm.call(value, "to_json", &[self.state.value()])?)?;
        self.state.edit().depth = depth;
        self.out.extend_from_slice(text.bytes());
        Ok(())
    }

    /// Writes a value by its built-in kind, whatever its class.
    fn builtin(&mut self, value: Value) -> Result<()> {
        if let Some(string) = value.as_string() {
            self.string(string)
        } else if let Some(number) = value.as_fixnum() {
            self.print(format_args!("{number}"))
        } else if let Some(hash) = value.as_hash() {
            self.nested(|this| this.object(hash))
        } else if let Some(array) = value.as_array() {
            self.nested(|this| this.array(array))
        } else if let Some(number) = value.as_float() {
            self.float(value, number)
        } else if let Some(number) = value.as_bignum() {
            self.print(format_args!("{}", *number))
        } else if matches!(value, Value::TRUE | Value::FALSE) {
            self.print(format_args!("{}", value.is_truthy()))
        } else if value.is_nil() {
            self.print(format_args!("null"))
        } else {
            self.string(self.vm.to_s(value)?)
        }
    }

    fn print(&mut self, text: std::fmt::Arguments) -> Result<()> {
        self.out.write_fmt(text).map_err(|error| self.vm.io_error(error.to_string()))
    }

    fn float(&mut self, value: Value, number: f64) -> Result<()> {
        match number.abs() {
            size if !size.is_finite() && !self.state.allow_nan => self.not_allowed(value, ""),
            size if !size.is_finite() => self.print(format_args!("{}", float::to_string(number))),
            1e15.. => self.print(format_args!("{}", format!("{number:e}").replace('e', "e+"))),
            _ if number.fract() == 0.0 => self.print(format_args!("{number}.0")),
            ..1e-9 => self.print(format_args!("{number:e}")),
            _ => self.print(format_args!("{number}")),
        }
    }

    /// A string as valid UTF-8.
    #[cold]
    fn recode(&self, string: Str) -> Result<Str> {
        let (vm, encoding) = (self.vm, string.encoding());
        if encoding == Encoding::BINARY && std::str::from_utf8(string.bytes()).is_ok() {
            vm.warn("JSON.generate: UTF-8 string passed as BINARY, this will raise an encoding error in json 3.0")?;
            return Ok(string);
        }
        if matches!(encoding, Encoding::UTF_8 | Encoding::US_ASCII) {
            return Err(self.refuse(string.value(), "source sequence is illegal/malformed utf-8"));
        }
        match vm.rescue(vm.classes.encoding_error, vm.call(string, "encode", &[vm.string("UTF-8").value()]))? {
            Ok(converted) => vm.to_str(converted),
            Err(error) => Err(self.refuse(string.value(), vm.to_s(error)?.bytes())),
        }
    }

    fn string(&mut self, string: Str) -> Result<()> {
        let is_ready = string.is_ascii() || string.encoding() == Encoding::UTF_8 && string.is_valid();
        let string = if is_ready { string } else { self.recode(string)? };
        let State { ascii_only, script_safe, .. } = *self.state;
        let is_suspect = |&byte: &u8| match byte {
            ..b' ' | b'"' | b'\\' => true,
            b'/' => script_safe,
            0xc0.. => script_safe | ascii_only,
            _ => false,
        };
        let mut rest = string.bytes();
        self.out.push(b'"');
        while let Some(at) = rest.iter().position(is_suspect) {
            self.out.extend_from_slice(&rest[..at]);
            let (code, length) = Encoding::UTF_8.decode(&rest[at..]).unwrap_or((0xfffd, 1));
            let character = char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER);
            match "\"\\/\u{8}\u{c}\n\r\t".find(character) {
                Some(index) => self.out.extend_from_slice(&[b'\\', b"\"\\/bfnrt"[index]]),
                None if ascii_only || matches!(character, ..' ' | '\u{2028}' | '\u{2029}') => {
                    for unit in character.encode_utf16(&mut [0; 2]) {
                        self.print(format_args!("\\u{unit:04x}"))?;
                    }
                }
                None => self.out.extend_from_slice(&rest[at..at + length]),
            }
            rest = &rest[at + length..];
        }
        self.out.extend_from_slice(rest);
        self.out.push(b'"');
        Ok(())
    }

    fn nested(&mut self, contents: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let State { depth, max_nesting, .. } = *self.state;
        self.vm.check_stack()?;
        if max_nesting != 0 && depth >= max_nesting {
            let message =
                format!("nesting of {depth} is too deep. Did you try to serialize objects with circular references?");
            return Err(self.vm.error(self.vm.builtin_module("JSON::NestingError"), message));
        }
        self.state.edit().depth = depth.saturating_add(1);
        let result = contents(self);
        self.state.edit().depth = depth;
        result
    }

    /// Starts a line, `outdent` levels out from the current depth.
    #[inline]
    fn line(&mut self, newline: &[u8], outdent: i64) -> Result<()> {
        self.out.extend_from_slice(newline);
        let indent = &self.state.indent;
        if !indent.is_empty() && (outdent == 0 || !newline.is_empty()) {
            let levels = usize::try_from(self.state.depth.saturating_sub(outdent)).unwrap_or(0);
            let width = vernacular_core::support::check_size(self.vm, levels.saturating_mul(indent.len()))?;
            self.vm.ensure_growth(&self.out, width)?;
            (0..levels).for_each(|_| self.out.extend_from_slice(indent));
        }
        Ok(())
    }

    fn array(&mut self, array: Array) -> Result<()> {
        if array.is_empty() {
            return self.print(format_args!("[]"));
        }
        let (state, mut separator) = (self.state, b'[');
        for element in array.iter() {
            self.out.push(std::mem::replace(&mut separator, b','));
            self.line(&state.array_nl, 0)?;
            self.value(element, true)?;
        }
        self.line(&state.array_nl, 1)?;
        self.out.push(b']');
        Ok(())
    }

    fn key(&mut self, key: Value, may_substitute: bool) -> Result<()> {
        if let Some(name) = key.as_symbol() {
            return self.string(name.to_str(self.vm));
        }
        if self.state.strict && key.as_string().is_none() {
            return match may_substitute.then(|| self.substitute(key, true)).transpose()?.flatten() {
                Some(other) => self.key(other, false),
                None => self.not_allowed(key, "as object key "),
            };
        }
        let vm = self.vm;
        let text = if vm.class_of(key) == vm.classes.string { key } else { vm.call(key, "to_s", &[])? };
        let string = vm.coerce(text, "String", "to_s", Value::as_string)?;
        if vm.class_of(text) == vm.classes.string || self.state.strict {
            self.string(string)
        } else {
            self.value(text, false)
        }
    }

    fn object(&mut self, hash: Hash) -> Result<()> {
        let Some((_, first, _)) = hash.entry_from(0) else { return self.print(format_args!("{{}}")) };
        let (vm, state, mut separator, mut is_mixed) = (self.vm, self.state, b'{', false);
        each_entry(hash, |_, key, value| {
            is_mixed |= vm.class_of(key) != vm.class_of(first);
            self.out.push(std::mem::replace(&mut separator, b','));
            self.line(&state.object_nl, 0)?;
            self.key(key, true)?;
            self.out.extend_from_slice(&state.space_before);
            self.out.push(b':');
            self.out.extend_from_slice(&state.space);
            self.value(value, true)
        })?;
        if is_mixed && state.allow_duplicate_key != Some(true) {
            self.check_duplicates(hash)?;
        }
        self.line(&state.object_nl, 1)?;
        self.out.push(b'}');
        Ok(())
    }

    /// Keys of different classes may be written alike.
    #[cold]
    fn check_duplicates(&self, hash: Hash) -> Result<()> {
        let (vm, seen) = (self.vm, self.vm.hash());
        for (key, _) in hash.iter() {
            let (text, count) = (vm.to_s(key)?, seen.len());
            seen.insert(vm, text, true)?;
            if seen.len() == count {
                let fault = format!("detected duplicate key {} in {}", vm.inspect(text)?, vm.inspect(hash)?);
                if self.state.allow_duplicate_key.is_some() {
                    return Err(self.refuse(Value::NIL, fault));
                }
                let advice = "This will raise an error in json 3.0 unless enabled via `allow_duplicate_key: true`";
                warn_deprecated(vm, &format!("{fault}.\n{advice}"))?;
            }
        }
        Ok(())
    }
}

/// The text of an object. `as_builtin` is for the built-in classes' own `to_json`, which must not ask again.
#[primitive]
fn json_generate(vm: &Vm, state: Gc<State>, object: Value, as_builtin: bool) -> Result<Str> {
    let (mut generator, depth) = (Generator { vm, state, out: Vec::with_capacity(256) }, state.depth);
    let result = if as_builtin { generator.builtin(object) } else { generator.value(object, true) };
    state.edit().depth = depth;
    result?;
    vernacular_core::support::check_size(vm, generator.out.len())?;
    Ok(vm.string(generator.out))
}
