//! `GC::Profiler`: how often, and for how long, the collector ran while it was on.

use std::time::Duration;

use crate::prelude::*;

/// A count of collections, and their time.
type Tally = (u64, Duration);

#[derive(Default)]
struct Profile {
    /// What was recorded up to the last switch.
    recorded: Tally,
    /// While it is on, the heap's own tally at that switch.
    since: Option<Tally>,
}

impl Native for Profile {
    const NAME: &'static str = "collector profile";
}

#[setup]
fn setup(vm: &Vm) -> Result<()> {
    vm.define_module("GC::Profiler");
    Ok(())
}

fn heap_tally(vm: &Vm) -> Tally {
    let statistics = vm.heap.statistics();
    (statistics.minor_collections + statistics.full_collections, statistics.time)
}

fn tally(vm: &Vm) -> Tally {
    let (Profile { recorded, since }, now) = (vm.state::<Profile>().data(), heap_tally(vm));
    since.map_or(*recorded, |since| (recorded.0 + now.0 - since.0, recorded.1 + now.1 - since.1))
}

fn restart(vm: &Vm, recorded: Tally, is_on: bool) {
    *vm.state::<Profile>().edit() = Profile { recorded, since: is_on.then(|| heap_tally(vm)) };
}

#[method(GC::Profiler, "enable", singleton)]
fn enable(vm: &Vm, _: Value) {
    restart(vm, tally(vm), true);
}

#[method(GC::Profiler, "disable", singleton)]
fn disable(vm: &Vm, _: Value) {
    restart(vm, tally(vm), false);
}

#[method(GC::Profiler, "enabled?", singleton)]
fn is_enabled(vm: &Vm, _: Value) -> bool {
    vm.state::<Profile>().since.is_some()
}

#[method(GC::Profiler, "clear", singleton)]
fn clear(vm: &Vm, this: Value) {
    restart(vm, Tally::default(), is_enabled(vm, this));
}

#[method(GC::Profiler, "total_time", singleton)]
fn total_time(vm: &Vm, _: Value) -> f64 {
    tally(vm).1.as_secs_f64()
}

#[method(GC::Profiler, "result", singleton)]
fn result(vm: &Vm, _: Value) -> String {
    match tally(vm) {
        (0, _) => String::new(),
        (count, time) => format!("GC {count} invokes, {:.3} ms.\n", time.as_secs_f64() * 1000.0),
    }
}

#[method(GC::Profiler, "report", singleton)]
fn report(vm: &Vm, this: Value, out: Option<Value>) -> Result<()> {
    vm.call(out.map_or_else(|| vm.global("$stdout"), Ok)?, "<<", &[vm.string(result(vm, this)).value()]).map(drop)
}
