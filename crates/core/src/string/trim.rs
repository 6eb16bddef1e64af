//! Removing things from the ends of a string. Each method works out which bytes to keep, and has a form that copies
//! them and one that changes the string.

use std::ops;

use super::{ascii_in, decode, lines, refuse_dummy, search, selector::Selection};
use crate::{encoding::check_compatible, prelude::*};

type Kept = Result<ops::Range<usize>>;

macro_rules! trimmers {
    ($($name:literal $bang:literal: $copy:ident $change:ident =
        $kept:ident($($arg:ident: $type:ident $(<$inner:ty>)?)?);)*) => {$(
        #[method(String, $name)]
        fn $copy(vm: &Vm, this: Str $(, $arg: $type $(<$inner>)?)?) -> Result<Str> {
            Ok(this.slice(vm, $kept(vm, this $(, $arg)?)?))
        }

        #[method(String, $bang)]
        fn $change(vm: &Vm, this: Str $(, $arg: $type $(<$inner>)?)?) -> Result<Option<Str>> {
            vm.check_frozen(this)?;
            let kept = $kept(vm, this $(, $arg)?)?;
            Ok((kept.len() < this.len()).then(|| {
                this.narrow(kept);
                this
            }))
        }
    )*};
}

trimmers! {
    "strip" "strip!": strip strip_in_place = stripped(selectors: Args);
    "lstrip" "lstrip!": lstrip lstrip_in_place = stripped_left(selectors: Args);
    "rstrip" "rstrip!": rstrip rstrip_in_place = stripped_right(selectors: Args);
    "chomp" "chomp!": chomp chomp_in_place = chomped(separator: Option<Value>);
    "chop" "chop!": chop chop_in_place = chopped();
    "delete_prefix" "delete_prefix!": delete_prefix delete_prefix_in_place = after_prefix(prefix: Value);
    "delete_suffix" "delete_suffix!": delete_suffix delete_suffix_in_place = before_suffix(suffix: Value);
}

fn is_blank(code: u32) -> bool {
    matches!(code, 0 | 9..=13 | 32)
}

fn first_kept(vm: &Vm, this: Str, is_removed: impl Fn(u32) -> bool) -> Result<usize> {
    if this.is_single_byte() {
        return Ok(this.bytes().iter().take_while(|&&byte| is_removed(byte.into())).count());
    }
    let mut start = 0;
    while start < this.len() {
        match decode(vm, this.encoding(), &this.bytes()[start..])? {
            (code, length) if is_removed(code) => start += length,
            _ => break,
        }
    }
    Ok(start)
}

fn kept_from(vm: &Vm, this: Str, start: usize, is_removed: impl Fn(u32) -> bool) -> Kept {
    refuse_dummy(vm, this.encoding())?;
    if !this.is_valid() {
        let message = format!("invalid byte sequence in {}", this.encoding().name());
        return Err(vm.error(vm.classes.compatibility_error, message));
    }
    let mut end = this.len();
    while end > start {
        let last = this.char_start(end - 1);
        if !is_removed(decode(vm, this.encoding(), &this.bytes()[last..])?.0) {
            break;
        }
        end = last;
    }
    Ok(start..end)
}

fn strip_sides(vm: &Vm, this: Str, selectors: &[Value], left: bool, right: bool) -> Kept {
    let selection = if selectors.is_empty() { None } else { Some(Selection::new(vm, this, selectors)?) };
    let is_removed = |code| selection.as_ref().map_or_else(|| is_blank(code), |selection| selection.contains(code));
    let start = if left { first_kept(vm, this, is_removed)? } else { 0 };
    if right { kept_from(vm, this, start, is_removed) } else { Ok(start..this.len()) }
}

fn stripped(vm: &Vm, this: Str, selectors: Args) -> Kept {
    strip_sides(vm, this, &selectors, true, true)
}

fn stripped_left(vm: &Vm, this: Str, selectors: Args) -> Kept {
    strip_sides(vm, this, &selectors, true, false)
}

fn stripped_right(vm: &Vm, this: Str, selectors: Args) -> Kept {
    strip_sides(vm, this, &selectors, false, true)
}

fn chomped(vm: &Vm, this: Str, separator: Option<Value>) -> Kept {
    let separator = lines::separator(vm, separator)?;
    let (all, bytes, encoding) = (this.len(), this.bytes(), this.encoding());
    let newline = || lines::before_newline(bytes, encoding).or_else(|| lines::before_last(bytes, encoding, b'\r'));
    let end = match separator {
        lines::Separator::None => None,
        lines::Separator::Newline => newline(),
        lines::Separator::Text(text) if text.is_empty() => {
            std::iter::successors(Some(all), |&end| lines::before_newline(&bytes[..end], encoding)).last()
        }
        lines::Separator::Text(text) if text.len() > all => None,
        lines::Separator::Text(text) if *text.bytes() == *ascii_in(b"\n", check_compatible(vm, this, text)?) => {
            newline()
        }
        lines::Separator::Text(text) => return before_suffix(vm, this, text.value()),
    };
    Ok(0..end.unwrap_or(all))
}

fn chopped(_: &Vm, this: Str) -> Kept {
    Ok(0..lines::before_newline(this.bytes(), this.encoding())
        .unwrap_or_else(|| this.char_start(this.len().saturating_sub(1))))
}

fn after_prefix(vm: &Vm, this: Str, prefix: Value) -> Kept {
    let prefix = vm.to_str(prefix)?;
    Ok(if search::starts_with(vm, this, prefix)? { prefix.len() } else { 0 }..this.len())
}

fn before_suffix(vm: &Vm, this: Str, suffix: Value) -> Kept {
    let suffix = vm.to_str(suffix)?;
    Ok(0..this.len() - if suffix.is_valid() && search::ends_with(vm, this, suffix)? { suffix.len() } else { 0 })
}
