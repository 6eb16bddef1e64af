//! The arguments of a call.
#![allow(unsafe_code)]

use std::{marker::PhantomData, rc::Rc};

use crate::{Hash, Result, Symbol, Value, Vm};

/// The names of a call's keywords: how many, in the low byte, and above that which of the VM's lists they are.
#[derive(Clone, Copy, PartialEq)]
pub struct KeywordList(u32);

impl KeywordList {
    const NONE: KeywordList = KeywordList(0);
    /// Not names at all: the last value is a hash that is not empty.
    pub(crate) const HASH: KeywordList = KeywordList(1);
}

/// The arguments of a call. As a slice, it has the keywords as a hash at the end. Passed on to another call, they are
/// keywords again.
///
/// It is two words, so that it travels in registers.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Args<'a> {
    values: *const Value,
    /// The count of values, and in the high half a [`KeywordList`].
    counts: u64,
    lifetime: PhantomData<&'a [Value]>,
}

impl<'a> Args<'a> {
    #[inline(always)]
    pub(crate) fn with_keywords(values: &'a [Value], keywords: KeywordList) -> Args<'a> {
        Args {
            values: values.as_ptr(),
            counts: values.len() as u64 | u64::from(keywords.0) << 32,
            lifetime: PhantomData,
        }
    }

    /// Arguments whose last is passed as keywords, if `keywords` is true and it is a hash.
    #[inline]
    pub fn new(values: &'a [Value], keywords: bool) -> Args<'a> {
        match values.split_last().and_then(|(last, rest)| Some((last.as_hash().filter(|_| keywords)?, rest))) {
            Some((hash, rest)) if hash.is_empty() => rest.into(),
            Some(_) => Args::with_keywords(values, KeywordList::HASH),
            None => values.into(),
        }
    }

    #[inline(always)]
    pub(crate) fn values(&self) -> &'a [Value] {
        // SAFETY: they were made from a slice with that lifetime.
        unsafe { std::slice::from_raw_parts(self.values, self.counts as u32 as usize) }
    }

    #[inline(always)]
    pub(crate) fn keywords(&self) -> KeywordList {
        KeywordList((self.counts >> 32) as u32)
    }

    /// Whether there are exactly this many arguments, and no keywords.
    #[inline(always)]
    pub(crate) fn are_just(&self, count: usize) -> bool {
        self.counts == count as u64
    }

    /// Whether the last argument is keywords.
    #[inline(always)]
    pub fn has_keywords(&self) -> bool {
        self.keywords() != KeywordList::NONE
    }

    /// The arguments that are not keywords.
    #[inline(always)]
    pub fn positional(&self) -> &'a [Value] {
        &self.values()[..self.len() - self.keywords().0 as u8 as usize]
    }

    /// The first positional argument, and all the others.
    #[inline]
    pub fn split_first(self) -> Option<(Value, Args<'a>)> {
        Some((*self.positional().first()?, Args::with_keywords(&self.values()[1..], self.keywords())))
    }

    /// Calls `action` with these arguments after some others.
    pub fn with_prefix<T>(self, vm: &Vm, prefix: &[Value], action: impl FnOnce(Args) -> T) -> T {
        with_joined(vm, &[prefix, &self], |values| action(Args::with_keywords(values, self.keywords())))
    }

    /// Visits each keyword and its value.
    #[inline]
    pub(crate) fn each_keyword(&self, vm: &Vm, mut visit: impl FnMut(Value, Value) -> Result<()>) -> Result<()> {
        let values = &self[self.positional().len()..];
        match self.keywords() {
            KeywordList::NONE => Ok(()),
            KeywordList::HASH => {
                values[0].as_hash().iter().flat_map(|hash| hash.iter()).try_for_each(|(key, value)| visit(key, value))
            }
            names => {
                vm.keyword_names(names).iter().zip(values).try_for_each(|(name, &value)| visit(name.value(), value))
            }
        }
    }

    /// The keywords as a new hash.
    pub(crate) fn fresh_keywords(&self, vm: &Vm) -> Result<Option<Hash>> {
        match self.keywords() {
            KeywordList::NONE => Ok(None),
            KeywordList::HASH => Ok(self[self.len() - 1].as_hash().map(|hash| hash.copy(vm))),
            _ => {
                let hash = vm.hash_with_capacity(self.len() - self.positional().len());
                self.each_keyword(vm, |key, value| hash.insert(vm, key, value).map(drop))?;
                Ok(Some(hash))
            }
        }
    }

    /// Calls `action` with any keywords as a new hash at the end, which is how Rust code sees them.
    #[inline]
    pub(crate) fn with_hash(self, vm: &Vm, action: impl FnOnce(Args) -> Result) -> Result {
        match if self.has_keywords() { self.fresh_keywords(vm)? } else { None } {
            None => action(self),
            Some(hash) => with_joined(vm, &[self.positional(), &[hash.value()]], |values| {
                action(Args::with_keywords(values, KeywordList::HASH))
            }),
        }
    }

    /// A builtin's arguments from `start` on.
    #[doc(hidden)]
    #[inline(always)]
    pub fn starting_at(self, start: usize) -> Args<'a> {
        match self.values().get(start..) {
            Some(rest @ [_, ..]) => Args::with_keywords(rest, self.keywords()),
            _ => Args::default(),
        }
    }

    /// Takes the keywords off the end of a builtin's arguments.
    #[doc(hidden)]
    #[inline(always)]
    pub fn take_keywords(&mut self) -> Keywords {
        let hash = self.has_keywords().then(|| self.last()?.as_hash()).flatten();
        *self = self.positional().into();
        Keywords(hash)
    }
}

impl Default for Args<'_> {
    #[inline(always)]
    fn default() -> Self {
        Args::with_keywords(&[], KeywordList::NONE)
    }
}

impl std::ops::Deref for Args<'_> {
    type Target = [Value];

    #[inline(always)]
    fn deref(&self) -> &[Value] {
        self.values()
    }
}

impl<'a> From<&'a [Value]> for Args<'a> {
    #[inline(always)]
    fn from(values: &'a [Value]) -> Args<'a> {
        Args::with_keywords(values, KeywordList::NONE)
    }
}

/// Calls `action` with room for `length` values, all nil, where the collector can see them.
#[inline]
pub(crate) fn with_room<T>(vm: &Vm, length: usize, action: impl FnOnce(&mut [Value]) -> T) -> T {
    let mut small = [Value::NIL; 12];
    if let Some(room) = small.get_mut(..length) {
        return action(room);
    }
    let large = vm.array_with_capacity(length);
    large.resize(length, Value::NIL);
    let result = action(large.edit());
    std::hint::black_box(large);
    result
}

/// Calls `action` with a copy of the parts, one after another.
#[inline]
pub(crate) fn with_joined<T>(vm: &Vm, parts: &[&[Value]], action: impl FnOnce(&[Value]) -> T) -> T {
    with_room(vm, parts.iter().map(|part| part.len()).sum(), |room| {
        let mut slots = room.iter_mut();
        for part in parts {
            // SAFETY: it is a reference. Volatile, or this calls `memcpy`, which is slow for a few words.
            part.iter()
                .zip(&mut slots)
                .for_each(|(&value, slot)| unsafe { std::ptr::from_mut(slot).write_volatile(value) });
        }
        action(room)
    })
}

/// The keywords that a builtin was called with.
#[derive(Clone, Copy, Default)]
pub struct Keywords(pub Option<Hash>);

impl Keywords {
    /// One keyword's value.
    pub fn get(self, vm: &Vm, name: &'static str) -> Result<Option<Value>> {
        self.0.map_or(Ok(None), |hash| hash.get(vm, vm.symbol(name)))
    }

    /// The values of these keywords. Any other keyword is an `ArgumentError`.
    pub fn only<const N: usize>(self, vm: &Vm, names: [&'static str; N]) -> Result<[Option<Value>; N]> {
        let (mut values, mut unknown) = ([None; N], Vec::new());
        for (key, value) in self.0.iter().flat_map(|hash| hash.iter()) {
            match names.iter().position(|&name| vm.symbol(name).value() == key) {
                Some(index) => values[index] = Some(value),
                None => unknown.push(key),
            }
        }
        if unknown.is_empty() { Ok(values) } else { Err(vm.argument_error(vm.keyword_complaint("unknown", &unknown)?)) }
    }
}

impl Vm {
    pub(crate) fn keyword_list(&self, names: &[Symbol]) -> KeywordList {
        let (index, _) = self.keyword_lists.borrow_mut().insert_full(names.into());
        KeywordList((index as u32 + 1) << 8 | names.len() as u32)
    }

    /// The names in a list.
    #[inline]
    pub fn keyword_names(&self, list: KeywordList) -> Rc<[Symbol]> {
        self.keyword_lists.borrow()[(list.0 >> 8) as usize - 1].clone()
    }

    /// Such as `missing keywords: :a, :b`.
    pub fn keyword_complaint(&self, fault: &str, keys: &[Value]) -> Result<String> {
        let shown =
            self.array(keys).iter().map(|key| Ok(self.inspect(key)?.to_string())).collect::<Result<Vec<_>>>()?;
        Ok(format!("{fault} keyword{}: {}", if keys.len() == 1 { "" } else { "s" }, shown.join(", ")))
    }
}
