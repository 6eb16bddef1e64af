//! Methods that only CRuby has. Each says so, and `docs/compatibility.md` lists them.

use crate::prelude::*;

/// Raises the error for something that this VM does not do.
pub(super) fn refuse(vm: &Vm, what: &str) -> Raised {
    vm.not_implemented(format!("{what} is not available on Vernacular's VM: run the program with `vernacular exec`"))
}

#[primitive("refuse")]
fn refuse_from_ruby(vm: &Vm, what: Str) -> Result {
    Err(refuse(vm, &what.lossy()))
}

const COMPACTION: [&str; 5] =
    ["auto_compact", "auto_compact=", "compact", "latest_compact_info", "verify_compaction_references"];

/// Programs ask this before they compact, and a CRuby that cannot compact says no too.
#[method(GC, "respond_to?", singleton)]
fn gc_responds_to(vm: &Vm, this: Value, ToSymbol(name): ToSymbol, include_all: Option<bool>) -> Result<bool> {
    let is_compaction = COMPACTION.iter().any(|&known| vm.symbol(known) == name);
    Ok(!is_compaction && vm.has_method(this, name, include_all == Some(true))?)
}

#[method(GC, "auto_compact", "auto_compact=", "compact", "latest_compact_info", singleton)]
#[method(GC, "stat_heap", "verify_compaction_references", "verify_internal_consistency", singleton)]
#[method(GC::Profiler, "raw_data", singleton)]
#[method(Kernel, "syscall", module_function)]
#[method(Binding, "irb")]
fn absent(vm: &Vm, _: Value, _: Args) -> Result {
    Err(refuse(vm, &vm.running_builtin().map(|method| method.original_name.text(vm).to_string()).unwrap_or_default()))
}
