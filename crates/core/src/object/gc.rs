//! `GC`. Most statistics are in bytes.

use crate::prelude::*;

/// Settings that the heap does not report.
#[derive(Default)]
struct Switches {
    skips_timing: bool,
    /// The time spent collecting while timing was off, and the total when it was last switched.
    untimed: std::time::Duration,
    time_at_switch: std::time::Duration,
    was_full_at_start: Option<(u64, bool)>,
}

impl Native for Switches {
    const NAME: &'static str = "collector settings";
}

#[method(GC, "start", singleton)]
#[method(GC, "garbage_collect")]
#[method(ObjectSpace, "garbage_collect", module_function)]
fn start(vm: &Vm, this: Value, keywords: Keywords) -> Result<()> {
    let [full, ..] = keywords.only(vm, ["full_mark", "immediate_mark", "immediate_sweep"])?;
    let full = full.is_none_or(Value::is_truthy);
    vm.collect(full);
    vm.state::<Switches>().edit().was_full_at_start = Some((count(vm, this), full));
    super::finalizers::run_due(vm)
}

#[method(GC, "enable", singleton)]
fn enable(vm: &Vm, _: Value) -> bool {
    vm.heap.set_disabled(false)
}

#[method(GC, "disable", singleton)]
fn disable(vm: &Vm, _: Value) -> bool {
    vm.heap.set_disabled(true)
}

#[method(GC, "stress", singleton)]
fn stress(vm: &Vm, _: Value) -> bool {
    let is_on = vm.heap.set_stress(false);
    vm.heap.set_stress(is_on);
    is_on
}

#[method(GC, "stress=", singleton)]
fn set_stress(vm: &Vm, _: Value, flag: Value) -> Value {
    vm.heap.set_stress(flag.is_truthy());
    flag
}

#[method(GC, "count", singleton)]
fn count(vm: &Vm, _: Value) -> u64 {
    let statistics = vm.heap.statistics();
    statistics.minor_collections + statistics.full_collections
}

#[method(GC, "measure_total_time", singleton)]
fn is_timed(vm: &Vm, _: Value) -> bool {
    !vm.state::<Switches>().skips_timing
}

fn untimed(vm: &Vm) -> std::time::Duration {
    let switches = vm.state::<Switches>();
    switches.untimed + (vm.heap.statistics().time - switches.time_at_switch) * switches.skips_timing.into()
}

#[method(GC, "measure_total_time=", singleton)]
fn set_timed(vm: &Vm, _: Value, flag: Value) -> Value {
    let (untimed, switches) = (untimed(vm), vm.state::<Switches>().edit());
    (switches.untimed, switches.time_at_switch) = (untimed, vm.heap.statistics().time);
    switches.skips_timing = !flag.is_truthy();
    flag
}

#[method(GC, "total_time", singleton)]
fn total_time(vm: &Vm, _: Value) -> u64 {
    (vm.heap.statistics().time - untimed(vm)).as_nanos() as u64
}

/// All the figures in a hash, which may be the caller's, or the one that a symbol names.
fn report(vm: &Vm, wanted: Option<Value>, figures: &[(&'static str, Value)]) -> Result {
    let wanted = wanted.unwrap_or_default();
    if let Some(key) = wanted.as_symbol() {
        let found = figures.iter().find(|&&(name, _)| vm.symbol(name) == key);
        return found
            .map(|&(_, value)| value)
            .ok_or_else(|| vm.argument_error(format!("unknown key: {}", key.text(vm))));
    }
    let hash = if wanted.is_nil() { Some(vm.hash()) } else { wanted.as_hash() };
    let hash = hash.ok_or_else(|| vm.type_error("non-hash or symbol given"))?;
    vm.check_frozen(hash)?;
    for &(name, value) in figures {
        hash.insert(vm, vm.symbol(name), value)?;
    }
    Ok(hash.value())
}

#[method(GC, "stat", singleton)]
fn stat(vm: &Vm, this: Value, wanted: Option<Value>) -> Result {
    let statistics = vm.heap.statistics();
    let young_bytes = (vm.heap.size() - statistics.old_bytes) as u64;
    let figures = [
        ("count", count(vm, this)),
        ("time", total_time(vm, this) / 1_000_000),
        ("minor_gc_count", statistics.minor_collections),
        ("major_gc_count", statistics.full_collections),
        ("compact_count", 0),
        ("heap_bytes", vm.heap.size() as u64),
        ("old_bytes", statistics.old_bytes as u64),
        ("total_allocated_objects", vm.heap.allocated_cells()),
        ("total_allocated_bytes", statistics.allocated_bytes + young_bytes),
    ];
    report(vm, wanted, &figures.map(|(name, figure)| (name, vm.integer(figure as i64))))
}

#[method(GC, "latest_gc_info", singleton)]
fn latest(vm: &Vm, this: Value, wanted: Option<Value>) -> Result {
    let forced = vm.state::<Switches>().was_full_at_start.filter(|&(number, _)| number == count(vm, this));
    let figures = [
        ("major_by", forced.filter(|&(_, full)| full).map(|_| vm.symbol("force")).into()),
        ("gc_by", vm.symbol(if forced.is_some() { "method" } else { "newobj" }).value()),
        ("state", vm.symbol("none").value()),
    ];
    report(vm, wanted, &figures)
}

#[method(GC, "config", singleton)]
fn config(vm: &Vm, _: Value, settings: Option<Value>) -> Result {
    let settings = settings
        .and_then(Value::non_nil)
        .map(|settings| settings.as_hash().ok_or_else(|| vm.argument_error("the argument must be a hash or nil")));
    if Keywords(settings.transpose()?).get(vm, "implementation")?.is_some() {
        return Err(vm.argument_error("Attempting to set read-only key \"Implementation\""));
    }
    report(vm, None, &[("implementation", vm.string("vernacular").value())])
}
