//! Backtraces as programs see them: lines, and `Thread::Backtrace::Location`s.
//!
//! An exception makes each form once, when first asked. Its `backtrace` is false once a program has cleared it.

use vernacular_vm::{Allocator, Backtrace, Global, Location};

use crate::prelude::*;

struct LocationObject(Location);

impl Native for LocationObject {
    const NAME: &'static str = "Thread::Backtrace::Location";

    fn trace(&self, tracer: &mut Tracer) {
        self.0.trace(tracer);
    }
}

/// What backtraces need to know of a VM.
#[derive(Default)]
pub struct Settings {
    location_class: Option<Class>,
    /// `--backtrace-limit`
    pub limit: Option<usize>,
}

impl Native for Settings {
    const NAME: &'static str = "backtrace settings";

    fn trace(&self, tracer: &mut Tracer) {
        tracer.visit(&self.location_class);
    }
}

#[setup]
fn setup(vm: &Vm) -> Result<()> {
    for path in ["Thread::Backtrace", "Thread::Backtrace::Location"] {
        let class = vm.define_class(path, vm.classes.object);
        class.edit().allocator = Allocator::Undefined;
        crate::support::undefine_new(vm, class)?;
        vm.state::<Settings>().edit().location_class = Some(class);
    }
    let getter: fn(&Vm) -> Result =
        |vm| vm.current_error().non_nil().map_or(Ok(Value::NIL), |error| vm.call(error, "backtrace", &[]));
    let setter: fn(&Vm, Symbol, Value) -> Result = |vm, _, lines| {
        let error = vm.current_error().non_nil().ok_or_else(|| vm.argument_error("$! not set"))?;
        vm.call(error, "set_backtrace", &[lines])
    };
    vm.define_global("$@", Global { getter: Some(getter), setter: Some(setter), ..Global::default() });
    Ok(())
}

/// Locations as strings.
pub fn to_lines(vm: &Vm, locations: &[Location]) -> Array {
    vm.array_from(locations.iter().map(|location| location.to_str(vm)))
}

/// Locations as `Thread::Backtrace::Location`s.
pub fn to_objects(vm: &Vm, locations: &[Location]) -> Array {
    let class = vm.state::<Settings>().location_class.unwrap_or(vm.classes.object);
    vm.array_from(locations.iter().map(|&location| vm.wrap(class, LocationObject(location))))
}

/// The part of a backtrace that the arguments of `caller` or `Thread#backtrace` choose. `first` is where it starts
/// if they do not say.
pub fn select<'a>(vm: &Vm, all: &'a [Location], args: &[Value], first: i64) -> Result<Option<&'a [Location]>> {
    vm.check_arity(args.len(), 0, Some(2))?;
    let (length, count) = (all.len() as i64, args.get(1).and_then(|count| count.non_nil()));
    if let Some(range) = args.first().and_then(|range| range.as_range()).filter(|_| count.is_none()) {
        let index =
            |end: Value| end.non_nil().map(|end| vm.to_i64(end).map(|at| if at < 0 { at + length } else { at }));
        let start = index(range.begin).transpose()?.unwrap_or(0);
        let end = index(range.end).transpose()?.map_or(length, |end| end.saturating_add((!range.exclusive).into()));
        return Ok((0..=length).contains(&start).then(|| &all[start as usize..end.clamp(start, length) as usize]));
    }
    let start = args.first().map_or(Ok(first), |&start| vm.to_i64(start))?;
    let start = usize::try_from(start).map_err(|_| vm.argument_error(format!("negative level ({start})")))?;
    let count = count.map_or(Ok(length), |count| vm.to_i64(count))?;
    let count = usize::try_from(count).map_err(|_| vm.argument_error(format!("negative size ({count})")))?;
    Ok(all.get(start..).map(|rest| &rest[..count.min(rest.len())]))
}

fn callers(vm: &Vm, args: &[Value], present: fn(&Vm, &[Location]) -> Array) -> Result<Option<Array>> {
    let count = |index: usize| usize::try_from(args.get(index)?.as_fixnum()?).ok();
    let stack = vm.backtrace_top(count(0).zip(count(1)).map_or(usize::MAX, |(start, length)| 1 + start + length));
    let chosen = select(vm, stack.0.get(1..).unwrap_or_default(), args, 1)?.map(|chosen| present(vm, chosen));
    // The locations are not in the heap, so they do not keep their owner alive.
    std::hint::black_box(stack);
    Ok(chosen)
}

#[method(Kernel, "caller", module_function)]
fn caller(vm: &Vm, _: Value, args: Args) -> Result<Option<Array>> {
    callers(vm, &args, to_lines)
}

#[method(Kernel, "caller_locations", module_function)]
fn caller_locations(vm: &Vm, _: Value, args: Args) -> Result<Option<Array>> {
    callers(vm, &args, to_objects)
}

#[method(Thread, "each_caller_location", singleton)]
fn each_caller_location(vm: &Vm, _: Value, args: Args, keywords: Keywords, block: Block) -> Result<()> {
    keywords.only(vm, [])?;
    let mut locations = callers(vm, &args, to_objects)?.into_iter().flat_map(Array::iter);
    locations.try_for_each(|location| block.call(vm, &[location]).map(drop))
}

#[method(Thread::Backtrace, "limit", singleton)]
fn limit(vm: &Vm, _: Value) -> i64 {
    vm.state::<Settings>().limit.map_or(-1, |limit| limit as i64)
}

fn recorded(vm: &Vm, exception: Value) -> Option<Gc<Backtrace>> {
    vm.ivar(exception, "backtrace_locations").downcast()
}

pub(super) fn has_backtrace(vm: &Vm, exception: Value) -> Result<bool> {
    if !vm.has_core_method(vm.class_of(exception), "backtrace") {
        return Ok(!vm.call(exception, "backtrace", &[])?.is_nil());
    }
    Ok(vm.ivar(exception, "backtrace").non_nil().map_or_else(|| recorded(vm, exception).is_some(), Value::is_truthy))
}

pub(super) fn set_locations(vm: &Vm, exception: Value, backtrace: Gc<Backtrace>) {
    if recorded(vm, exception).is_some() {
        vm.init_ivar(exception, "backtrace", Value::NIL);
        vm.init_ivar(exception, "location_objects", Value::NIL);
    }
    vm.init_ivar(exception, "backtrace_locations", backtrace);
}

fn cached(vm: &Vm, exception: Value, name: &'static str, present: fn(&Vm, &[Location]) -> Array) -> Option<Array> {
    if let Some(known) = vm.ivar(exception, name).non_nil() {
        return known.as_array();
    }
    Some(present(vm, &recorded(vm, exception)?.0)).inspect(|&made| vm.init_ivar(exception, name, made))
}

#[method(Exception, "backtrace")]
fn backtrace(vm: &Vm, this: Value) -> Option<Array> {
    cached(vm, this, "backtrace", to_lines)
}

#[method(Exception, "backtrace_locations")]
fn backtrace_locations(vm: &Vm, this: Value) -> Option<Array> {
    cached(vm, this, "location_objects", to_objects)
}

#[method(Exception, "set_backtrace")]
fn set_backtrace(vm: &Vm, this: Value, given: Value) -> Result {
    vm.check_frozen(this)?;
    let lines = if given.as_string().is_some() { vm.array(&[given]).value() } else { given };
    match lines.as_array() {
        None if lines.is_nil() => vm.init_ivar(this, "backtrace", recorded(vm, this).map(|_| false)),
        Some(list) if list.iter().all(|line| line.as_string().is_some()) => vm.init_ivar(this, "backtrace", list),
        list => {
            let locations =
                list.and_then(|list| list.iter().map(|it| Some(it.downcast::<LocationObject>()?.0)).collect());
            let locations = locations.ok_or_else(|| {
                vm.type_error("backtrace must be an Array of String or an Array of Thread::Backtrace::Location")
            })?;
            vm.init_ivar(this, "backtrace", Value::NIL);
            set_locations(vm, this, vm.hidden(Backtrace(locations)));
        }
    }
    Ok(lines)
}

#[method(Thread::Backtrace::Location, "path")]
fn path(_: &Vm, this: Gc<LocationObject>) -> Str {
    this.0.path()
}

#[method(Thread::Backtrace::Location, "absolute_path")]
fn absolute_path(_: &Vm, this: Gc<LocationObject>) -> Option<Str> {
    this.0.caller.source.real_path
}

#[method(Thread::Backtrace::Location, "lineno")]
fn line_number(_: &Vm, this: Gc<LocationObject>) -> i32 {
    this.0.line
}

#[method(Thread::Backtrace::Location, "label")]
fn label(vm: &Vm, this: Gc<LocationObject>) -> String {
    this.0.label(vm)
}

#[method(Thread::Backtrace::Location, "base_label")]
fn base_label(vm: &Vm, this: Gc<LocationObject>) -> String {
    this.0.base_label(vm)
}

#[method(Thread::Backtrace::Location, "to_s")]
fn to_s(vm: &Vm, this: Gc<LocationObject>) -> Str {
    this.0.to_str(vm)
}

#[method(Thread::Backtrace::Location, "inspect")]
fn inspect(vm: &Vm, this: Gc<LocationObject>) -> Result<Str> {
    vm.inspect(this.0.to_str(vm))
}
