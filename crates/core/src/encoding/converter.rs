//! `Encoding::Converter`: a conversion that a program feeds piece by piece.

use vernacular_vm::Allocator;

use super::{
    conversion::{Conversion, Fault, Stop},
    errors::{not_found, route},
    options::{FLAGS, Options, PARTIAL_INPUT, decorators, valid_replacement},
    to_value,
    transcode::{Named, lookup, name_of, transcode},
};
use crate::{prelude::*, support::check_size};

struct ConverterData {
    conversion: Option<Conversion>,
    last_stop: Stop,
    replacement: Option<Str>,
}

impl Native for ConverterData {
    const NAME: &'static str = "econv";

    fn trace(&self, tracer: &mut Tracer) {
        tracer.visit(&self.replacement);
    }
}

type Converter = Gc<ConverterData>;

#[setup]
fn define_converter(vm: &Vm) -> Result<()> {
    let class = vm.define_class("Encoding::Converter", vm.classes.object);
    class.edit().allocator = Allocator::Custom(|vm, class| {
        Ok(vm.wrap(class, ConverterData { conversion: None, last_stop: Stop::SourceEmpty, replacement: None }).value())
    });
    FLAGS.iter().for_each(|&(name, bits)| vm.define_constant(class, name, Value::fixnum(bits.into())));
    Ok(())
}

fn conversion<'a>(vm: &Vm, this: Converter) -> Result<&'a mut Conversion> {
    this.edit().conversion.as_mut().ok_or_else(|| vm.type_error("uninitialized encoding converter"))
}

/// The source and the destination, which are binary if the text only needs decorating.
fn ends(conversion: &Conversion) -> (Encoding, Encoding) {
    conversion.ends.unwrap_or((Encoding::BINARY, Encoding::BINARY))
}

fn start(vm: &Vm, from: Named, to: Named, options: Options) -> Result<Conversion> {
    let conversion = match (&from, &to) {
        (Ok(from), Ok(to)) if from != to => Conversion::new(Some((*from, *to)), options),
        (Err(from), Err(to)) if from.is_empty() && to.is_empty() => Conversion::new(None, options),
        _ => None,
    };
    conversion.map_or_else(|| not_found(vm, [name_of(&from), name_of(&to)], options), Ok)
}

/// The conversion for a source, a destination, and flags or keywords.
fn open(vm: &Vm, args: &[Value], keywords: Keywords) -> Result<(Conversion, Options)> {
    vm.check_arity(args.len(), 2, Some(3))?;
    let options = match args.get(2).copied().and_then(Value::non_nil) {
        Some(flags) => Options { flags: vm.to_i64(flags)? as u32, ..Options::default() },
        None => Options::from_keywords(vm, keywords)?,
    };
    Ok((start(vm, lookup(vm, args[0])?, lookup(vm, args[1])?, options)?, options))
}

/// The conversion for an array such as `convpath` gives.
fn open_path(vm: &Vm, path: Array) -> Result<(Conversion, Options)> {
    let (mut from, mut to, mut options) = (None, Err(String::new()), Options::default());
    for step in path.iter() {
        match vm.try_array(step)? {
            Some(pair) if pair.len() == 2 => {
                from.get_or_insert(lookup(vm, pair.at(0))?);
                to = lookup(vm, pair.at(1))?;
            }
            Some(_) => return Err(vm.argument_error("not a 2-element array")),
            None => {
                let name = vm.to_str(step)?;
                let known = decorators().find(|known| known.0.as_bytes() == name.bytes());
                options.flags |= known.ok_or_else(|| vm.argument_error(format!("decoration failed: {name}")))?.1;
            }
        }
    }
    Ok((start(vm, from.unwrap_or(Err(String::new())), to, options)?, options))
}

#[method(Encoding::Converter, "initialize", private)]
fn initialize(vm: &Vm, this: Converter, args: Args, keywords: Keywords) -> Result<Converter> {
    if this.conversion.is_some() {
        return Err(vm.type_error("already initialized"));
    }
    let path = if let [only] = *args { vm.try_array(only)? } else { None };
    let (conversion, options) = path.map_or_else(|| open(vm, &args, keywords), |path| open_path(vm, path))?;
    (this.edit().conversion, this.edit().replacement) = (Some(conversion), options.replacement);
    Ok(this)
}

fn path_of(vm: &Vm, conversion: &Conversion) -> Array {
    let (from, to) = ends(conversion);
    let path =
        vm.array_from(route(from, to).windows(2).map(|pair| vm.array_from(pair.iter().map(|&it| to_value(vm, it)))));
    let names = vm.array_from(decorators().filter(|it| conversion.flags & it.1 != 0).map(|it| vm.string(it.0)));
    // Decorators work on ASCII, so they come before a last step that leaves it.
    let at = path.len() - usize::from(!to.is_ascii_compatible());
    path.splice(at..at, names.as_slice());
    path
}

#[method(Encoding::Converter, "search_convpath", singleton)]
fn search_convpath(vm: &Vm, _: Value, args: Args, keywords: Keywords) -> Result<Array> {
    Ok(path_of(vm, &open(vm, &args, keywords)?.0))
}

#[method(Encoding::Converter, "asciicompat_encoding", singleton)]
fn ascii_compatible_encoding(vm: &Vm, _: Value, encoding: Value) -> Result<Option<Value>> {
    let is_convertible = |it: &Encoding| Conversion::new(Some((*it, Encoding::UTF_8)), Options::default()).is_some();
    let encoding = lookup(vm, encoding)?.ok().filter(|it| !it.is_ascii_compatible() && is_convertible(it));
    Ok(encoding.map(|encoding| to_value(vm, route(encoding, Encoding::UTF_8)[1])))
}

#[method(Encoding::Converter, "convpath")]
fn convpath(vm: &Vm, this: Converter) -> Result<Array> {
    Ok(path_of(vm, conversion(vm, this)?))
}

#[method(Encoding::Converter, "source_encoding")]
fn source_encoding(vm: &Vm, this: Converter) -> Result<Option<Value>> {
    Ok(conversion(vm, this)?.ends.map(|(from, _)| to_value(vm, from)))
}

#[method(Encoding::Converter, "destination_encoding")]
fn destination_encoding(vm: &Vm, this: Converter) -> Result<Option<Value>> {
    Ok(conversion(vm, this)?.ends.map(|(_, to)| to_value(vm, to)))
}

#[method(Encoding::Converter, "inspect")]
fn inspect(vm: &Vm, this: Converter) -> String {
    let what = match this.conversion.as_ref().map(|conversion| conversion.ends) {
        Some(Some((from, to))) => format!("{} to {}", from.name(), to.name()),
        Some(None) => "no-conversion".into(),
        None => "uninitialized".into(),
    };
    format!("#<{}: {what}>", vm.class_name(this))
}

#[method(Encoding::Converter, "==")]
fn equal(vm: &Vm, this: Converter, other: Value) -> Result<Option<bool>> {
    let ours = conversion(vm, this)?;
    let is_same = |it: &Conversion| (it.ends, it.flags, &it.replacement) == (ours.ends, ours.flags, &ours.replacement);
    Ok(other.downcast::<ConverterData>().map(|other| other.conversion.as_ref().is_some_and(is_same)))
}

/// Converts from `source`, which loses what is read, and appends at most `room` bytes to `destination`.
fn advance(vm: &Vm, this: Converter, source: Str, destination: Str, room: usize, is_partial: bool) -> Result<Stop> {
    let (conversion, mut rest) = (conversion(vm, this)?, source.bytes());
    let stop = conversion.run(&mut rest, is_partial, room);
    let (read, written) = (source.len() - rest.len(), conversion.out.len().min(room));
    check_size(vm, destination.len() + written)?;
    if !source.value().is_frozen() {
        source.narrow(read..source.len());
    }
    destination.push_bytes(conversion.out.drain(..written).as_slice());
    conversion.ends.inspect(|&(_, to)| destination.set_encoding(to));
    this.edit().last_stop = stop.clone();
    Ok(stop)
}

fn status(vm: &Vm, stop: &Stop) -> Symbol {
    vm.symbol(match stop {
        Stop::Finished => "finished",
        Stop::SourceEmpty => "source_buffer_empty",
        Stop::DestinationFull => "destination_buffer_full",
        Stop::Fault(Fault::Invalid(..)) => "invalid_byte_sequence",
        Stop::Fault(Fault::Incomplete(_)) => "incomplete_input",
        Stop::Fault(_) => "undefined_conversion",
    })
}

#[method(Encoding::Converter, "primitive_convert")]
fn primitive_convert(vm: &Vm, this: Converter, args: Args, keywords: Keywords) -> Result<Symbol> {
    vm.check_arity(args.len(), 2, Some(5))?;
    let number = |index| args.get(index).copied().and_then(Value::non_nil).map(|value| vm.to_i64(value)).transpose();
    let (offset, room) = (number(2)?, number(3)?);
    let is_partial = match args.get(4).and_then(|options| options.as_hash()).or(keywords.0) {
        Some(options) => options.get(vm, vm.symbol("partial_input"))?.is_some_and(Value::is_truthy),
        None => number(4)?.is_some_and(|flags| flags as u32 & PARTIAL_INPUT != 0),
    };
    let destination = vm.to_str(args[1])?;
    let source = args[0].non_nil().map_or(Ok(vm.string("")), |source| vm.to_str(source))?;
    vm.check_frozen(destination)?;
    let (offset, room) = match (offset.unwrap_or(destination.len() as i64), room.unwrap_or(Str::MAX_LENGTH as i64)) {
        (..0, _) => return Err(vm.argument_error("negative output_byteoffset")),
        (offset, _) if offset as usize > destination.len() => {
            return Err(vm.argument_error("output_byteoffset too big"));
        }
        (_, ..0) => return Err(vm.argument_error("negative output_bytesize")),
        (offset, room) => (offset as usize, room as usize),
    };
    destination.narrow(0..offset);
    Ok(status(vm, &advance(vm, this, source, destination, room, is_partial)?))
}

fn convert_or_raise(vm: &Vm, this: Converter, source: Str, is_partial: bool) -> Result<Str> {
    let converted = vm.string_in("", Encoding::BINARY);
    match advance(vm, this, source, converted, usize::MAX, is_partial)? {
        Stop::Fault(fault) => Err(vm.raise(fault.exception(vm, ends(conversion(vm, this)?))?)),
        Stop::Finished if is_partial => Err(vm.argument_error("converter already finished")),
        _ => Ok(converted),
    }
}

#[method(Encoding::Converter, "convert")]
fn convert(vm: &Vm, this: Converter, ToStr(source): ToStr) -> Result<Str> {
    convert_or_raise(vm, this, source.copy(vm), true)
}

#[method(Encoding::Converter, "finish")]
fn finish(vm: &Vm, this: Converter) -> Result<Str> {
    convert_or_raise(vm, this, vm.string(""), false)
}

#[method(Encoding::Converter, "primitive_errinfo")]
fn primitive_errinfo(vm: &Vm, this: Converter) -> Result<Array> {
    let (ends, info) = (ends(conversion(vm, this)?), vm.array(&[status(vm, &this.last_stop).value()]));
    if let Stop::Fault(fault) = &this.last_stop {
        fault.step(ends).iter().for_each(|encoding| info.push(vm.string_in(encoding.name(), Encoding::BINARY)));
        fault.bytes().iter().for_each(|bytes| info.push(vm.string_in(bytes, Encoding::BINARY)));
    }
    info.resize(5, Value::NIL);
    Ok(info)
}

#[method(Encoding::Converter, "last_error")]
fn last_error(vm: &Vm, this: Converter) -> Result {
    let ends = ends(conversion(vm, this)?);
    if let Stop::Fault(fault) = this.last_stop.clone() { fault.exception(vm, ends) } else { Ok(Value::NIL) }
}

#[method(Encoding::Converter, "putback")]
fn putback(vm: &Vm, this: Converter, most: Option<Value>) -> Result<Str> {
    let most = most.and_then(Value::non_nil).map_or(Ok(i64::MAX), |most| vm.to_i64(most))?;
    let conversion = conversion(vm, this)?;
    let kept = conversion.unread.len().saturating_sub(most.max(0) as usize);
    Ok(vm.string_in(conversion.unread.split_off(kept), ends(conversion).0))
}

/// A string's characters, or the error that converting it to the destination raises.
fn writable(vm: &Vm, this: Converter, text: Str) -> Result<String> {
    let conversion = conversion(vm, this)?;
    conversion.writable(text).map_or_else(
        || {
            transcode(vm, text, text.encoding(), ends(conversion).1, Options::default())?;
            Err(vm.argument_error("too big string"))
        },
        Ok,
    )
}

#[method(Encoding::Converter, "insert_output")]
fn insert_output(vm: &Vm, this: Converter, ToStr(text): ToStr) -> Result<()> {
    let text = writable(vm, this, text)?;
    conversion(vm, this).map(|conversion| conversion.insert(&text))
}

#[method(Encoding::Converter, "replacement")]
fn replacement(vm: &Vm, this: Converter) -> Result<Str> {
    let standard = &conversion(vm, this)?.replacement;
    let encoding = if standard.is_ascii() { Encoding::US_ASCII } else { Encoding::UTF_8 };
    Ok(this.replacement.map_or_else(|| vm.string_in(standard, encoding), |given| given.copy(vm)))
}

#[method(Encoding::Converter, "replacement=")]
fn set_replacement(vm: &Vm, this: Converter, value: Value) -> Result {
    let text = valid_replacement(vm, value)?;
    conversion(vm, this)?.replacement = writable(vm, this, text)?;
    this.edit().replacement = Some(text);
    Ok(value)
}
