//! What `when`, `rescue`, `in` and back-references need beyond plain calls.

use crate::{prelude::*, regexp::last_match};

fn any(items: Array, mut test: impl FnMut(Value) -> Result) -> Result<bool> {
    items.iter().map(|item| test(item).map(Value::is_truthy)).find(|found| *found != Ok(false)).unwrap_or(Ok(false))
}

/// `when *patterns`
#[primitive]
fn when_any(vm: &Vm, patterns: Array, subject: Value) -> Result<bool> {
    any(patterns, |pattern| vm.call(pattern, "===", &[subject]))
}

/// `when *tests`, in a `case` with no subject.
#[primitive]
fn when_any_true(_: &Vm, tests: Array) -> Result<bool> {
    any(tests, Ok)
}

#[primitive]
fn check_rescue_class(vm: &Vm, class: Value) -> Result<Class> {
    class.as_class().ok_or_else(|| vm.type_error("class or module required for rescue clause"))
}

/// `rescue *classes`
#[primitive]
fn rescue_any(vm: &Vm, classes: Array, exception: Value) -> Result<bool> {
    any(classes, |class| vm.call(check_rescue_class(vm, class)?, "===", &[exception]))
}

#[primitive]
fn check_deconstructed(vm: &Vm, parts: Value) -> Result<Array> {
    parts.as_array().ok_or_else(|| vm.type_error("deconstruct must return Array"))
}

#[primitive]
fn check_deconstructed_keys(vm: &Vm, parts: Value) -> Result<Hash> {
    parts.as_hash().ok_or_else(|| vm.type_error("deconstruct_keys must return Hash"))
}

/// Raises for a value that matched no pattern. A lone pattern gives a `reason`: a symbol, then the values concerned.
#[primitive]
fn no_matching_pattern(vm: &Vm, value: Value, reason: Value) -> Result {
    let (subject, class) = (vm.inspect(value)?, vm.classes.no_matching_pattern_error);
    let Some(reason) = reason.as_array() else { return Err(vm.error(class, subject.bytes())) };
    let shown = |index| vm.inspect(reason.at(index));
    let why = vm.convert::<Symbol>(reason.at(0))?.text(vm);
    let explanation = match &*why {
        "case_equal" => format!("{} === {} does not return true", shown(1)?, shown(2)?),
        "length" => format!("{} length mismatch (given {}, expected {})", shown(1)?, shown(2)?, shown(3)?),
        "too_short" => format!("{} length mismatch (given {}, expected {}+)", shown(1)?, shown(2)?, shown(3)?),
        "deconstruct" | "deconstruct_keys" => format!("{} does not respond to #{why}", shown(1)?),
        "find" => format!("{} does not match to find pattern", shown(1)?),
        "not_empty" => format!("{} is not empty", shown(1)?),
        "rest_not_empty" => format!("rest of {} is not empty", shown(1)?),
        "key" => {
            let message = format!("{subject}: key not found: {}", shown(2)?);
            let details = [("matchee", reason.at(1)), ("key", reason.at(2))];
            return Err(vm.error_with(vm.classes.no_matching_pattern_key_error, message, &details));
        }
        _ => "guard clause does not return true".to_owned(),
    };
    Err(vm.error(class, format!("{subject}: {explanation}")))
}

/// `$1`, or a named capture's variable.
#[primitive]
fn captured_group(vm: &Vm, group: Value) -> Result<Option<Str>> {
    last_match::group(vm, group)
}
