//! `Psych::Emitter`: writing YAML from events.

use std::{
    ffi::{CString, c_int, c_void},
    mem::{MaybeUninit, zeroed},
    ptr,
};

use unsafe_libyaml::*;
use vernacular_core::{encoding, numeric::ToSmallInt, prelude::*};

use super::c_bytes;

/// The library's emitter and what it has put out, both boxed because it points to them.
pub(super) struct Writer(Box<(MaybeUninit<yaml_emitter_t>, Vec<u8>)>);

impl Native for Writer {
    const NAME: &'static str = "Psych::Emitter";
}

impl Writer {
    pub(super) fn new() -> Writer {
        unsafe fn gather(output: *mut c_void, bytes: *mut u8, length: u64) -> c_int {
            // SAFETY: `output` is the vector given below, and the emitter passes its own buffer.
            unsafe {
                (*output.cast::<Vec<u8>>()).extend_from_slice(std::slice::from_raw_parts(bytes, length as usize))
            };
            1
        }
        let mut writer = Writer(Box::new((MaybeUninit::uninit(), Vec::new())));
        // SAFETY: the box's contents do not move. Initialising cannot fail, as allocation aborts.
        unsafe {
            let _ = yaml_emitter_initialize(writer.raw());
            yaml_emitter_set_unicode(writer.raw(), true);
            yaml_emitter_set_output(writer.raw(), gather, (&raw mut writer.0.1).cast());
        }
        writer
    }

    fn raw(&mut self) -> *mut yaml_emitter_t {
        self.0.0.as_mut_ptr()
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        // SAFETY: `new` initialised it.
        unsafe { yaml_emitter_delete(self.raw()) }
    }
}

type This = Gc<Writer>;

fn utf8(vm: &Vm, value: Value) -> Result<Str> {
    let string: Str = vm.convert(value)?;
    Ok(encoding::try_transcode(vm, string, Encoding::UTF_8).unwrap_or(string))
}

fn c_string(vm: &Vm, value: Value) -> Result<CString> {
    CString::new(utf8(vm, value)?.bytes()).map_err(|_| vm.argument_error("string contains null byte"))
}

/// An anchor or a tag, which may be nil.
struct Label(Option<CString>);

impl vernacular_vm::FromValue for Label {
    fn from_value(vm: &Vm, value: Value) -> Result<Label> {
        value.non_nil().map(|value| c_string(vm, value)).transpose().map(Label)
    }
}

impl Label {
    fn raw(&self) -> *const u8 {
        self.0.as_ref().map_or(ptr::null(), |text| text.as_ptr().cast())
    }
}

/// The choice with a number.
fn choose<T: Copy>(vm: &Vm, number: Value, choices: &[T]) -> Result<T> {
    let index = usize::try_from(vm.to_i64(number)?).ok();
    index.and_then(|index| choices.get(index).copied()).ok_or_else(|| vm.argument_error("invalid style or encoding"))
}

/// Emits the event that one of the library's functions makes from arguments that it copies.
macro_rules! emit {
    ($vm:ident, $this:ident, $make:ident($($argument:expr),*)) => {{
        let mut event = MaybeUninit::uninit();
        // SAFETY: each pointer is to a local that is still alive. The emitter takes over an event that has been made.
        let (is_made, is_emitted) = unsafe {
            let is_made = $make(event.as_mut_ptr(), $($argument),*).ok;
            (is_made, is_made && yaml_emitter_emit($this.edit().raw(), event.as_mut_ptr()).ok)
        };
        if is_made { finish($vm, $this, is_emitted) } else { Err(encoding::invalid_bytes($vm, Encoding::UTF_8)) }
    }};
}

/// Raises the emitter's complaint, or passes on its output.
fn finish(vm: &Vm, this: This, is_emitted: bool) -> Result<This> {
    if !is_emitted {
        // SAFETY: `new` initialised it, and its messages are static.
        return Err(vm.runtime_error(unsafe { c_bytes(this.0.0.assume_init_ref().problem) }.unwrap_or_default()));
    }
    let output = std::mem::take(&mut this.edit().0.1);
    if !output.is_empty() {
        vm.call(vm.ivar(this, "@io"), "write", &[vm.string(output).value()])?;
    }
    Ok(this)
}

#[primitive]
fn psych_configure(_: &Vm, this: This, ToSmallInt(indent): ToSmallInt, ToSmallInt(width): ToSmallInt, canonical: bool) {
    let emitter = this.edit().raw();
    // SAFETY: `new` initialised it.
    unsafe {
        yaml_emitter_set_indent(emitter, indent);
        yaml_emitter_set_width(emitter, width);
        yaml_emitter_set_canonical(emitter, canonical);
    }
}

#[method(Psych::Emitter, "start_stream")]
fn start_stream(vm: &Vm, this: This, number: Value) -> Result<This> {
    let encodings = [YAML_ANY_ENCODING, YAML_UTF8_ENCODING, YAML_UTF16LE_ENCODING, YAML_UTF16BE_ENCODING];
    let encoding = choose(vm, number, &encodings)?;
    emit!(vm, this, yaml_stream_start_event_initialize(encoding))
}

#[method(Psych::Emitter, "end_stream")]
fn end_stream(vm: &Vm, this: This) -> Result<This> {
    emit!(vm, this, yaml_stream_end_event_initialize())
}

#[method(Psych::Emitter, "start_document")]
fn start_document(vm: &Vm, this: This, numbers: Array, pairs: Value, implicit: bool) -> Result<This> {
    // SAFETY: both are plain numbers and pointers.
    let (mut version, blank_tag): (yaml_version_directive_t, yaml_tag_directive_t) = unsafe { zeroed() };
    if !numbers.is_empty() {
        (ToSmallInt(version.major), ToSmallInt(version.minor)) =
            (vm.convert(numbers.at(0))?, vm.convert(numbers.at(1))?);
    }
    let pairs: Option<Array> = pairs.is_truthy().then(|| vm.convert(pairs)).transpose()?;
    let (mut texts, mut tags) = (Vec::new(), Vec::new());
    for pair in pairs.into_iter().flat_map(Array::iter) {
        let (pair, mut tag): (Array, _) = (vm.convert(pair)?, blank_tag);
        if pair.len() < 2 {
            return Err(vm.runtime_error("tag tuple must be of length 2"));
        }
        let parts = [c_string(vm, pair.at(0))?, c_string(vm, pair.at(1))?];
        [tag.handle, tag.prefix] = parts.each_ref().map(|part| part.as_ptr().cast_mut().cast());
        texts.push(parts);
        tags.push(tag);
    }
    let (version, tags) =
        (if numbers.is_empty() { ptr::null_mut() } else { &raw mut version }, tags.as_mut_ptr_range());
    emit!(vm, this, yaml_document_start_event_initialize(version, tags.start, tags.end, implicit))
}

#[method(Psych::Emitter, "end_document")]
fn end_document(vm: &Vm, this: This, implicit: Option<bool>) -> Result<This> {
    emit!(vm, this, yaml_document_end_event_initialize(implicit == Some(true)))
}

#[method(Psych::Emitter, "scalar")]
fn scalar(vm: &Vm, this: This, args: Args) -> Result<This> {
    vm.check_arity(args.len(), 6, Some(6))?;
    let styles = [
        YAML_ANY_SCALAR_STYLE,
        YAML_PLAIN_SCALAR_STYLE,
        YAML_SINGLE_QUOTED_SCALAR_STYLE,
        YAML_DOUBLE_QUOTED_SCALAR_STYLE,
        YAML_LITERAL_SCALAR_STYLE,
        YAML_FOLDED_SCALAR_STYLE,
    ];
    let (anchor, tag, style) =
        (vm.convert::<Label>(args[1])?, vm.convert::<Label>(args[2])?, choose(vm, args[5], &styles)?);
    let (value, plain, quoted) = (utf8(vm, args[0])?, args[3].is_truthy(), args[4].is_truthy());
    let length = c_int::try_from(value.len()).map_err(|_| vm.argument_error("string too long for YAML"))?;
    let bytes = value.bytes().as_ptr();
    emit!(vm, this, yaml_scalar_event_initialize(anchor.raw(), tag.raw(), bytes, length, plain, quoted, style))
}

#[method(Psych::Emitter, "start_sequence")]
fn start_sequence(vm: &Vm, this: This, anchor: Label, tag: Label, implicit: bool, number: Value) -> Result<This> {
    let style = choose(vm, number, &[YAML_ANY_SEQUENCE_STYLE, YAML_BLOCK_SEQUENCE_STYLE, YAML_FLOW_SEQUENCE_STYLE])?;
    emit!(vm, this, yaml_sequence_start_event_initialize(anchor.raw(), tag.raw(), implicit, style))
}

#[method(Psych::Emitter, "end_sequence")]
fn end_sequence(vm: &Vm, this: This) -> Result<This> {
    emit!(vm, this, yaml_sequence_end_event_initialize())
}

#[method(Psych::Emitter, "start_mapping")]
fn start_mapping(vm: &Vm, this: This, anchor: Label, tag: Label, implicit: bool, number: Value) -> Result<This> {
    let style = choose(vm, number, &[YAML_ANY_MAPPING_STYLE, YAML_BLOCK_MAPPING_STYLE, YAML_FLOW_MAPPING_STYLE])?;
    emit!(vm, this, yaml_mapping_start_event_initialize(anchor.raw(), tag.raw(), implicit, style))
}

#[method(Psych::Emitter, "end_mapping")]
fn end_mapping(vm: &Vm, this: This) -> Result<This> {
    emit!(vm, this, yaml_mapping_end_event_initialize())
}

#[method(Psych::Emitter, "alias")]
fn alias(vm: &Vm, this: This, anchor: Value) -> Result<This> {
    let anchor = c_string(vm, anchor)?;
    emit!(vm, this, yaml_alias_event_initialize(anchor.as_ptr().cast()))
}
