//! `Encoding`: the objects that stand for encodings, and the default ones.

mod character;
mod charset;
mod codec;
mod conversion;
mod converter;
mod errors;
pub mod literal;
mod locale;
mod options;
mod transcode;

pub use character::{character, is_printable, to_char};
pub use charset::{from_unicode, to_unicode};
pub use options::Options;
pub use transcode::{transcode, try_transcode};
use vernacular_vm::{FromValue, MethodBody, Visibility};

use crate::prelude::*;

/// The inside of an `Encoding` object.
struct EncodingData(Encoding);

impl Native for EncodingData {
    const NAME: &'static str = "encoding";
}

struct Encodings {
    objects: Vec<Value>,
    external: Encoding,
    internal: Option<Encoding>,
    locale: Encoding,
}

impl Default for Encodings {
    fn default() -> Encodings {
        let locale = locale::from_environment();
        Encodings { objects: Vec::new(), external: locale, internal: None, locale }
    }
}

impl Native for Encodings {
    const NAME: &'static str = "encodings";

    fn trace(&self, tracer: &mut Tracer) {
        tracer.visit(&self.objects[..]);
    }
}

/// The `Encoding` object for an encoding.
pub fn to_value(vm: &Vm, encoding: Encoding) -> Value {
    vm.state::<Encodings>().objects[encoding.index()]
}

/// The encoding, if this is an `Encoding` object.
pub(crate) fn as_encoding(value: Value) -> Option<Encoding> {
    value.downcast::<EncodingData>().map(|object| object.0)
}

/// `Encoding.default_external`
pub fn default_external(vm: &Vm) -> Encoding {
    vm.state::<Encodings>().external
}

/// `Encoding.default_internal`
pub fn default_internal(vm: &Vm) -> Option<Encoding> {
    vm.state::<Encodings>().internal
}

/// Sets the locale's encoding, and the default external one with it, whatever the environment says.
pub fn set_locale(vm: &Vm, encoding: Encoding) {
    let encodings = vm.state::<Encodings>().edit();
    (encodings.locale, encodings.external) = (encoding, encoding);
}

/// The locale's encoding.
pub fn locale(vm: &Vm) -> Encoding {
    vm.state::<Encodings>().locale
}

/// The encoding that `inspect` methods give their results in.
pub(crate) fn for_inspect(vm: &Vm) -> Encoding {
    let state = vm.state::<Encodings>();
    Some(state.internal.unwrap_or(state.external)).filter(|it| it.is_ascii_compatible()).unwrap_or(Encoding::US_ASCII)
}

/// Sets `Encoding.default_external`, with no warning.
pub fn set_default_external(vm: &Vm, encoding: Encoding) {
    vm.state::<Encodings>().edit().external = encoding;
}

/// Sets `Encoding.default_internal`, with no warning.
pub fn set_default_internal(vm: &Vm, encoding: Option<Encoding>) {
    vm.state::<Encodings>().edit().internal = encoding;
}

/// The names whose meaning depends on the process.
fn roles(vm: &Vm) -> [(&'static str, Option<Encoding>); 4] {
    let Encodings { external, internal, locale, .. } = *vm.state::<Encodings>();
    [("locale", Some(locale)), ("external", Some(external)), ("filesystem", Some(external)), ("internal", internal)]
}

/// The encoding with a name, which may be one such as `external`.
pub fn named(vm: &Vm, name: &[u8]) -> Option<Encoding> {
    Encoding::named(name)
        .or_else(|| roles(vm).into_iter().find(|(role, _)| role.as_bytes().eq_ignore_ascii_case(name))?.1)
}

/// `Encoding.find(value)`. It is `None` for `"internal"` when there is no such encoding.
pub fn find(vm: &Vm, value: Value) -> Result<Option<Encoding>> {
    if let Some(encoding) = as_encoding(value) {
        return Ok(Some(encoding));
    }
    let name = vm.to_str(value)?;
    match named(vm, name.bytes()) {
        _ if !name.encoding().is_ascii_compatible() => Err(vm.argument_error("invalid encoding name (non ASCII)")),
        _ if name.bytes().contains(&0) => Err(vm.argument_error("invalid encoding name (NUL byte)")),
        None if !name.bytes().eq_ignore_ascii_case(b"internal") => {
            Err(vm.argument_error(format!("unknown encoding name - {name}")))
        }
        found => Ok(found),
    }
}

/// An encoding, from an `Encoding` or its name.
pub struct ToEncoding(pub Encoding);

impl FromValue for ToEncoding {
    fn from_value(vm: &Vm, value: Value) -> Result<ToEncoding> {
        Ok(ToEncoding(find(vm, value)?.unwrap_or(Encoding::BINARY)))
    }
}

/// The encoding of a string, symbol, regexp or IO, or the one that an `Encoding` stands for.
pub(crate) fn encoding_of(vm: &Vm, value: Value) -> Result<Option<Encoding>> {
    Ok(match (value.as_string(), value.as_symbol()) {
        (Some(string), _) => Some(string.encoding()),
        (_, Some(symbol)) => Some(symbol.encoding(vm)),
        _ if vm.is_a(value, vm.classes.regexp) => as_encoding(vm.call(value, "encoding", &[])?),
        _ if vm.is_a(value, vm.classes.io) => match as_encoding(vm.call(value, "internal_encoding", &[])?) {
            None => as_encoding(vm.call(value, "external_encoding", &[])?),
            internal => internal,
        },
        _ => as_encoding(value),
    })
}

/// The encoding that two strings would have when joined, or `Encoding::CompatibilityError`.
#[inline]
pub fn check_compatible(vm: &Vm, first: Str, second: Str) -> Result<Encoding> {
    first.common_encoding(second).ok_or_else(|| vm.incompatible_encodings(first.encoding(), second.encoding()))
}

/// Raises `Encoding::CompatibilityError` unless the string's encoding extends ASCII.
pub fn check_ascii_compatible(vm: &Vm, string: Str) -> Result<()> {
    if string.encoding().is_ascii_compatible() {
        return Ok(());
    }
    let message = format!("ASCII incompatible encoding: {}", string.encoding().name());
    Err(vm.error(vm.classes.compatibility_error, message))
}

/// Raises the `ArgumentError` for bytes that are not characters.
#[cold]
pub fn invalid_bytes(vm: &Vm, encoding: Encoding) -> Raised {
    vm.argument_error(format!("invalid byte sequence in {}", encoding.name()))
}

#[setup]
fn define_encodings(vm: &Vm) -> Result<()> {
    let class = vm.classes.encoding;
    for encoding in Encoding::all() {
        let object = vm.wrap(class, EncodingData(encoding)).value();
        vm.freeze(object);
        vm.state::<Encodings>().edit().objects.push(object);
        for name in encoding.names().iter().filter(|name| !name.starts_with(|first: char| first.is_ascii_digit())) {
            let mut constant: Vec<_> =
                name.bytes().map(|it| if it.is_ascii_alphanumeric() { it } else { b'_' }).collect();
            constant[0].make_ascii_uppercase();
            vm.define_constant(class, vm.intern(&constant), object);
            if constant.iter().any(u8::is_ascii_lowercase) {
                vm.define_constant(class, vm.intern(constant.to_ascii_uppercase()), object);
            }
        }
    }
    let singleton = vm.singleton_class(class)?;
    vm.store_method(singleton, vm.new_method(singleton, vm.symbol("new"), MethodBody::Undefined, Visibility::Public));
    Ok(())
}

fn frozen_name(vm: &Vm, name: &str) -> Str {
    vm.unique_string(name.as_bytes(), Encoding::US_ASCII)
}

fn all_names(vm: &Vm, encoding: Encoding) -> impl Iterator<Item = Str> {
    let roles = roles(vm).into_iter().filter(move |role| role.1 == Some(encoding)).map(|role| role.0);
    encoding.names().iter().copied().chain(roles).map(|name| frozen_name(vm, name))
}

#[method(Encoding, "to_s", "name")]
fn name(vm: &Vm, this: Gc<EncodingData>) -> Str {
    frozen_name(vm, this.0.name())
}

#[method(Encoding, "names")]
fn names(vm: &Vm, this: Gc<EncodingData>) -> Array {
    vm.array_from(all_names(vm, this.0))
}

#[method(Encoding, "inspect")]
fn inspect(vm: &Vm, this: Gc<EncodingData>) -> Str {
    let note = if this.0.is_dummy() { " (dummy)" } else { "" };
    vm.string_in(format!("#<Encoding:{}{note}>", this.0.display_name()), Encoding::US_ASCII)
}

#[method(Encoding, "dummy?")]
fn is_dummy(_: &Vm, this: Gc<EncodingData>) -> bool {
    this.0.is_dummy()
}

#[method(Encoding, "ascii_compatible?")]
fn is_ascii_compatible(_: &Vm, this: Gc<EncodingData>) -> bool {
    this.0.is_ascii_compatible()
}

#[method(Encoding, "_dump")]
fn dump(vm: &Vm, this: Gc<EncodingData>, _depth: Option<Value>) -> Str {
    name(vm, this)
}

#[method(Encoding, "_load", singleton)]
fn load(_: &Vm, _: Value, name: Value) -> Value {
    name
}

#[method(Encoding, "list", singleton)]
fn list(vm: &Vm, _: Value) -> Array {
    vm.array(&vm.state::<Encodings>().objects)
}

#[method(Encoding, "name_list", singleton)]
fn name_list(vm: &Vm, _: Value) -> Array {
    let names = Encoding::all().flat_map(|encoding| encoding.names().iter().copied());
    vm.array_from(names.chain(roles(vm).map(|role| role.0)).map(|name| frozen_name(vm, name)))
}

#[method(Encoding, "aliases", singleton)]
fn aliases(vm: &Vm, _: Value) -> Result<Hash> {
    let aliases = vm.hash();
    for encoding in Encoding::all() {
        for alias in all_names(vm, encoding).skip(1) {
            aliases.insert(vm, alias, frozen_name(vm, encoding.name()))?;
        }
    }
    Ok(aliases)
}

#[method(Encoding, "find", singleton)]
fn find_object(vm: &Vm, _: Value, name: Value) -> Result<Option<Value>> {
    Ok(find(vm, name)?.map(|encoding| to_value(vm, encoding)))
}

#[method(Encoding, "compatible?", singleton)]
fn compatible(vm: &Vm, _: Value, first: Value, second: Value) -> Result<Option<Value>> {
    let (Some(ours), Some(theirs)) = (encoding_of(vm, first)?, encoding_of(vm, second)?) else { return Ok(None) };
    let common = match (first.as_string(), second.as_string()) {
        (Some(first), Some(second)) => first.common_encoding(second),
        (_, second) if ours == theirs || second.is_some_and(Str::is_empty) => Some(ours),
        _ if !ours.is_ascii_compatible() || !theirs.is_ascii_compatible() => None,
        (_, None) if theirs == Encoding::US_ASCII => Some(ours),
        (None, _) if ours == Encoding::US_ASCII => Some(theirs),
        (Some(text), None) | (None, Some(text)) => text.is_ascii().then_some(theirs),
        (None, None) => None,
    };
    Ok(common.map(|encoding| to_value(vm, encoding)))
}

#[method(Encoding, "default_external", singleton)]
fn external_object(vm: &Vm, _: Value) -> Value {
    to_value(vm, default_external(vm))
}

#[method(Encoding, "default_internal", singleton)]
fn internal_object(vm: &Vm, _: Value) -> Option<Value> {
    default_internal(vm).map(|encoding| to_value(vm, encoding))
}

#[method(Encoding, "default_external=", singleton)]
fn assign_external(vm: &Vm, _: Value, encoding: Value) -> Result {
    if vm.is_verbose() {
        vm.warn("setting Encoding.default_external")?;
    }
    let given = encoding.non_nil().ok_or_else(|| vm.argument_error("default external can not be nil"))?;
    set_default_external(vm, vm.convert::<ToEncoding>(given)?.0);
    Ok(encoding)
}

#[method(Encoding, "default_internal=", singleton)]
fn assign_internal(vm: &Vm, _: Value, encoding: Value) -> Result {
    if vm.is_verbose() {
        vm.warn("setting Encoding.default_internal")?;
    }
    set_default_internal(vm, if encoding.is_nil() { None } else { find(vm, encoding)? });
    Ok(encoding)
}

#[method(Encoding, "locale_charmap", singleton)]
fn locale_charmap(vm: &Vm, _: Value) -> Str {
    let name = match locale(vm) {
        Encoding::US_ASCII if cfg!(target_os = "linux") => "ANSI_X3.4-1968",
        encoding => encoding.name(),
    };
    vm.string_in(name, Encoding::US_ASCII)
}
