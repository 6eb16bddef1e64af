//! The exceptions that conversions raise. Their details are hidden variables.

use vernacular_vm::{MethodBody, Visibility};

use super::{
    conversion::Fault,
    options::{Options, decorators},
    to_value,
};
use crate::{encoding::literal::dump, prelude::*};

const UNDEFINED: &str = "Encoding::UndefinedConversionError";
const INVALID: &str = "Encoding::InvalidByteSequenceError";
const NOT_FOUND: &str = "Encoding::ConverterNotFoundError";

#[setup]
fn define_errors(vm: &Vm) -> Result<()> {
    let shared = ["source_encoding", "source_encoding_name", "destination_encoding", "destination_encoding_name"];
    let own: [&[_]; 2] = [&["error_char"], &["error_bytes", "readagain_bytes", "incomplete_input?"]];
    for (path, own) in [UNDEFINED, INVALID].into_iter().zip(own) {
        let class = vm.define_class(path, vm.classes.encoding_error);
        for name in shared.iter().chain(own).map(|name| vm.symbol(name)) {
            vm.store_method(class, vm.new_method(class, name, MethodBody::reader(name), Visibility::Public));
        }
    }
    vm.define_class(NOT_FOUND, vm.classes.encoding_error);
    Ok(())
}

fn exception(vm: &Vm, path: &'static str, message: String) -> Result {
    Ok(vm.new_exception(vm.convert(vm.constant_at(path)?)?, message))
}

/// The encodings that Ruby names as the steps of a conversion, from the first to the last.
pub(super) fn route(from: Encoding, to: Encoding) -> Vec<Encoding> {
    let to_utf8 = |start: Encoding| -> Vec<_> {
        let next = |step: &Encoding| match step.name() {
            "UTF-8" => None,
            "ISO-2022-JP" => Encoding::named(b"stateless-ISO-2022-JP"),
            "stateless-ISO-2022-JP" => Some(Encoding::EUC_JP),
            _ => Some(Encoding::UTF_8),
        };
        std::iter::successors(Some(start), next).collect()
    };
    let (mut outward, mut back) = (to_utf8(from), to_utf8(to));
    let mut meeting = None;
    while !back.is_empty() && outward.last() == back.last() {
        meeting = outward.pop().and(back.pop());
    }
    outward.into_iter().chain(meeting).chain(back.into_iter().rev()).collect()
}

impl Fault {
    /// The encodings on each side of the step that failed.
    pub(super) fn step(&self, (from, to): (Encoding, Encoding)) -> [Encoding; 2] {
        let route = route(from, to);
        let is_unwritable = matches!(self, Fault::Unwritable(_));
        let at = route.iter().position(|&step| is_unwritable && step == Encoding::UTF_8).unwrap_or(0);
        [route[at], route.get(at + 1).copied().unwrap_or(to)]
    }

    /// The bytes at fault, and those that will be read again.
    pub(super) fn bytes(&self) -> [Vec<u8>; 2] {
        match self {
            Fault::Invalid(bytes, again) => [bytes.to_vec(), again.to_vec()],
            Fault::Incomplete(bytes) | Fault::Unreadable(bytes) => [bytes.to_vec(), Vec::new()],
            Fault::Unwritable(character) => [character.to_string().into(), Vec::new()],
        }
    }

    /// The character that could not be converted, if that is the fault.
    pub(super) fn character(&self, vm: &Vm, from: Encoding) -> Option<Str> {
        match self {
            Fault::Unreadable(bytes) => Some(vm.string_in(bytes, from)),
            Fault::Unwritable(character) => Some(vm.string(character.to_string())),
            _ => None,
        }
    }

    pub(super) fn exception(&self, vm: &Vm, (from, to): (Encoding, Encoding)) -> Result {
        let [source, destination] = self.step((from, to));
        let [bytes, again] = self.bytes().map(|bytes| vm.string_in(bytes, Encoding::BINARY));
        let shown = match self {
            Fault::Unwritable(character) => format!("U+{:04X}", u32::from(*character)),
            _ => dump(vm, bytes)?.to_string(),
        };
        let error = match self.character(vm, from) {
            Some(character) => {
                let error = exception(vm, UNDEFINED, format!("{shown} {}", describe_step(destination, from, to)))?;
                vm.init_ivar(error, "error_char", character);
                error
            }
            None => {
                let is_incomplete = matches!(self, Fault::Incomplete(_));
                let before = if is_incomplete { "incomplete " } else { "" };
                let after = if again.is_empty() { String::new() } else { format!(" followed by {}", dump(vm, again)?) };
                let error = exception(vm, INVALID, format!("{before}{shown}{after} on {}", source.name()))?;
                vm.init_ivar(error, "error_bytes", bytes);
                vm.init_ivar(error, "readagain_bytes", (!again.is_empty()).then_some(again));
                vm.init_ivar(error, "incomplete_input?", is_incomplete);
                error
            }
        };
        let sides =
            [("source_encoding", "source_encoding_name"), ("destination_encoding", "destination_encoding_name")];
        for ((object, name), encoding) in sides.into_iter().zip([source, destination]) {
            vm.init_ivar(error, object, to_value(vm, encoding));
            vm.init_ivar(error, name, vm.string_in(encoding.name(), Encoding::US_ASCII));
        }
        Ok(error)
    }
}

fn describe_step(destination: Encoding, from: Encoding, to: Encoding) -> String {
    // Ruby's converters spell these names in capitals, and so never take them for the whole conversion's.
    let spelled = |encoding: Encoding| match encoding.name() {
        name if encoding.is_single_byte() && name.starts_with(['W', 'm']) => name.to_ascii_uppercase(),
        name => name.into(),
    };
    let route = route(from, to);
    if route.len() == 2 && route.iter().all(|&step| spelled(step) == step.name()) {
        return format!("from {} to {}", from.name(), to.name());
    }
    let later: String = route[1..].iter().map(|&step| format!(" to {}", spelled(step))).collect();
    format!("to {} in conversion from {}{later}", spelled(destination), from.name())
}

/// Raises `Encoding::ConverterNotFoundError`. The names are empty if the text only needs decorating.
pub(super) fn not_found<T>(vm: &Vm, [from, to]: [&str; 2], options: Options) -> Result<T> {
    let ends = if from.is_empty() && to.is_empty() { String::new() } else { format!("{from} to {to}") };
    let decorators: Vec<_> = decorators().filter(|it| options.has(it.1)).map(|it| it.0).collect();
    let with = if ends.is_empty() || decorators.is_empty() { "" } else { " with " };
    let message = format!("code converter not found ({ends}{with}{})", decorators.join(","));
    Err(vm.raise(exception(vm, NOT_FOUND, message)?))
}
