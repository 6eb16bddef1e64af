//! `$~`, and the globals that read from it.

use vernacular_vm::Global;

use super::{
    Match, match_data,
    search::{Groups, Pattern},
};
use crate::prelude::*;

/// The caller's `$~`.
pub fn get(vm: &Vm) -> Option<Match> {
    vm.caller_env()?.specials()?.last_match.downcast()
}

/// Sets the caller's `$~`.
#[inline]
pub fn set(vm: &Vm, found: Option<Match>) {
    set_with(vm, found.is_some(), || found);
}

/// Sets the caller's `$~` to the outcome of a search. No `MatchData` is made unless something can read it.
#[inline]
pub fn record(vm: &Vm, pattern: Pattern, subject: Str, groups: Option<&Groups>) {
    set_with(vm, groups.is_some(), || groups.map(|groups| match_data::new(vm, pattern, subject, groups.clone())));
}

#[inline]
fn set_with(vm: &Vm, is_found: bool, found: impl FnOnce() -> Option<Match>) {
    let specials =
        vm.caller_env().and_then(|env| if is_found { Some(env.ensure_specials(vm)) } else { env.specials() });
    if let Some(specials) = specials {
        let found = found();
        specials.edit().last_match = found.into();
    }
}

#[setup]
fn define_globals(vm: &Vm) -> Result<()> {
    let setter: fn(&Vm, Symbol, Value) -> Result = |vm, _, value| {
        set(vm, value.non_nil().map(|value| vm.convert(value)).transpose()?);
        Ok(Value::NIL)
    };
    let getter: fn(&Vm) -> Result = |vm| Ok(get(vm).into());
    vm.define_global("$~", Global { getter: Some(getter), setter: Some(setter), ..Global::default() });
    let derived = |name, getter: fn(&Vm) -> Result| {
        vm.define_global(name, Global { getter: Some(getter), read_only: true, ..Global::default() });
    };
    derived("$&", |vm| Ok(get(vm).and_then(|found| found.group(vm, 0)).into()));
    derived("$`", |vm| Ok(get(vm).map(|found| match_data::pre_match(vm, found)).into()));
    derived("$'", |vm| Ok(get(vm).map(|found| match_data::post_match(vm, found)).into()));
    derived("$+", |vm| Ok(get(vm).and_then(|it| (1..it.groups.count()).rev().find_map(|n| it.group(vm, n))).into()));

    let getter: fn(&Vm) -> Result =
        |vm| vm.warn_deprecated("variable $= is no longer effective").map(|()| Value::FALSE);
    let setter: fn(&Vm, Symbol, Value) -> Result =
        |vm, _, _| vm.warn_deprecated("variable $= is no longer effective; ignored").map(|()| Value::FALSE);
    vm.define_global("$=", Global { getter: Some(getter), setter: Some(setter), ..Global::default() });
    Ok(())
}

/// `$1`, or with a name, what a named group's variable gets.
pub fn group(vm: &Vm, which: Value) -> Result<Option<Str>> {
    let Some(found) = get(vm) else { return Ok(None) };
    Ok(match_data::number_from_either_end(vm, &found, which)?.and_then(|number| found.group(vm, number)))
}

#[method(Regexp, "last_match", singleton)]
fn last_match(vm: &Vm, _: Value, which: Option<Value>) -> Result {
    which.map_or_else(|| Ok(get(vm).into()), |which| group(vm, which).map(Value::from))
}
