//! The arguments of a call.

use crate::{Hash, Result, Symbol, Value, Vm};

#[derive(Clone, Copy, Default)]
pub(crate) enum KeywordForm<'a> {
    #[default]
    None,
    /// The last value is a hash that is not empty.
    Hash,
    /// The last values belong to these names.
    Named(&'a [Symbol]),
}

/// The arguments of a call. As a slice, it has the keywords as a hash at the end. Passed on to another call, they are
/// keywords again.
#[derive(Clone, Copy, Default)]
pub struct Args<'a> {
    pub(crate) values: &'a [Value],
    pub(crate) keywords: KeywordForm<'a>,
}

impl<'a> Args<'a> {
    /// Arguments whose last is passed as keywords, if `keywords` is true and it is a hash.
    #[inline]
    pub fn new(values: &'a [Value], keywords: bool) -> Args<'a> {
        match values.split_last().and_then(|(last, rest)| Some((last.as_hash().filter(|_| keywords)?, rest))) {
            Some((hash, rest)) if hash.is_empty() => rest.into(),
            Some(_) => Args { values, keywords: KeywordForm::Hash },
            None => values.into(),
        }
    }

    /// Whether the last argument is keywords.
    #[inline]
    pub fn has_keywords(&self) -> bool {
        !matches!(self.keywords, KeywordForm::None)
    }

    /// The arguments that are not keywords.
    #[inline]
    pub fn positional(&self) -> &'a [Value] {
        let keywords = match self.keywords {
            KeywordForm::None => 0,
            KeywordForm::Hash => 1,
            KeywordForm::Named(names) => names.len(),
        };
        &self.values[..self.values.len() - keywords]
    }

    /// The first positional argument, and all the others.
    #[inline]
    pub fn split_first(self) -> Option<(Value, Args<'a>)> {
        Some((*self.positional().first()?, Args { values: &self.values[1..], ..self }))
    }

    /// Calls `action` with these arguments after some others.
    pub fn with_prefix<T>(self, vm: &Vm, prefix: &[Value], action: impl FnOnce(Args) -> T) -> T {
        with_joined(vm, &[prefix, self.values], |values| action(Args { values, keywords: self.keywords }))
    }

    /// The keywords as a new hash.
    pub(crate) fn fresh_keywords(&self, vm: &Vm) -> Result<Option<Hash>> {
        let values = &self.values[self.positional().len()..];
        Ok(match self.keywords {
            KeywordForm::None => None,
            KeywordForm::Hash => values[0].as_hash().map(|hash| hash.copy(vm)),
            KeywordForm::Named(names) => {
                let hash = vm.hash_with_capacity(names.len());
                for (&name, &value) in names.iter().zip(values) {
                    hash.insert(vm, name, value)?;
                }
                Some(hash)
            }
        })
    }

    /// Calls `action` with any keywords as a new hash at the end, which is how Rust code sees them.
    #[inline]
    pub(crate) fn with_hash(self, vm: &Vm, action: impl FnOnce(Args) -> Result) -> Result {
        match if self.has_keywords() { self.fresh_keywords(vm)? } else { None } {
            None => action(self),
            Some(hash) => with_joined(vm, &[self.positional(), &[hash.value()]], |values| {
                action(Args { values, keywords: KeywordForm::Hash })
            }),
        }
    }
}

impl std::ops::Deref for Args<'_> {
    type Target = [Value];

    #[inline(always)]
    fn deref(&self) -> &[Value] {
        self.values
    }
}

impl<'a> From<&'a [Value]> for Args<'a> {
    #[inline(always)]
    fn from(values: &'a [Value]) -> Args<'a> {
        Args { values, keywords: KeywordForm::None }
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
        room.iter_mut().zip(parts.iter().copied().flatten()).for_each(|(slot, &value)| *slot = value);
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
    /// Such as `missing keywords: :a, :b`.
    pub fn keyword_complaint(&self, fault: &str, keys: &[Value]) -> Result<String> {
        let shown =
            self.array(keys).iter().map(|key| Ok(self.inspect(key)?.to_string())).collect::<Result<Vec<_>>>()?;
        Ok(format!("{fault} keyword{}: {}", if keys.len() == 1 { "" } else { "s" }, shown.join(", ")))
    }
}
