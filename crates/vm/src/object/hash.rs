//! Hashes: entries in the order of insertion, and an open-addressed index once there are more than a few.
//!
//! A key's own `hash` and `eql?` can change the table in any way, so nothing read from it is trusted across them.
#![allow(unsafe_code)]

use std::hash::BuildHasher;

use crate::{
    Array, Class, Gc, Native, Result, Tracer, Value, Vm,
    heap::{Buffer, Kind},
};

/// A Ruby Hash. Nothing here checks whether it is frozen.
pub type Hash = Gc<HashData>;

/// Up to this many entries are searched in order.
const UNINDEXED: usize = 8;
const VACANT: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Entry {
    code: u64,
    /// Unset once the entry is removed.
    key: Value,
    value: Value,
}

/// The inside of a [`Hash`].
#[derive(Default)]
pub struct HashData {
    entries: Option<Buffer>,
    index: Option<Buffer>,
    /// The default value, or the default proc.
    pub default: Value,
    live: u32,
    /// Entries written, removed ones included.
    used: u32,
    /// How many entries may be written.
    capacity: u32,
    /// All entries before this one are removed.
    first: u32,
    /// How many iterations are under way. While there are any, adding a key raises.
    pub iterating: u32,
    index_bits: u8,
    /// `default` is a proc to call.
    pub has_default_proc: bool,
    /// Keys are compared with `equal?`. Call [`Hash::rehash`] after changing it.
    pub by_identity: bool,
    /// Splatted as a last argument, this passes keywords.
    pub ruby2_keywords: bool,
}

impl Native for HashData {
    const NAME: &'static str = "Hash";
    const KIND: Kind = Kind::Hash;

    fn trace(&self, tracer: &mut Tracer) {
        tracer.visit(&(self.entries, self.index));
        tracer.visit(&self.default);
        self.entries().iter().for_each(|entry| tracer.visit(&(entry.key, entry.value)));
    }
}

impl HashData {
    /// Where the count of keys is. It takes four bytes.
    pub const LENGTH: usize = std::mem::offset_of!(HashData, live);

    #[inline(always)]
    fn entries<'a>(&self) -> &'a mut [Entry] {
        match self.entries {
            // SAFETY: that many are initialised, and the slice is not kept across a call into Ruby.
            Some(buffer) => unsafe { std::slice::from_raw_parts_mut(buffer.contents(), self.used as usize) },
            None => &mut [],
        }
    }

    #[inline(always)]
    fn index<'a>(&self) -> Option<&'a mut [u32]> {
        // SAFETY: `rebuild` filled that many slots.
        self.index.map(|buffer| unsafe { std::slice::from_raw_parts_mut(buffer.contents(), 1 << self.index_bits) })
    }

    /// The first entry with this code that `accepts` takes.
    #[inline(always)]
    fn probe(&self, code: u64, mut accepts: impl FnMut(usize, Value) -> bool) -> Option<usize> {
        let (entries, index) = (self.entries(), self.index());
        // One loop serves both forms, so that `accepts` is inlined once.
        let mut step = if index.is_some() { code as usize } else { 0 };
        loop {
            let at = index.as_ref().map_or(step, |index| index[step & (index.len() - 1)] as usize);
            // A vacant slot is past the end.
            let entry = entries.get(at)?;
            if entry.code == code && entry.key != Value::UNSET && accepts(at, entry.key) {
                return Some(at);
            }
            step = step.wrapping_add(1);
        }
    }

    /// Appends an entry for which there is room.
    #[inline(always)]
    fn push(&mut self, entry: Entry) {
        let buffer = self.entries.filter(|_| (self.used as usize) < self.capacity as usize).expect("room was reserved");
        // SAFETY: just checked.
        unsafe { buffer.contents::<Entry>().add(self.used as usize).write(entry) };
        if let Some(index) = self.index() {
            let mut slot = entry.code as usize & (index.len() - 1);
            while index[slot] != VACANT {
                slot = (slot + 1) & (index.len() - 1);
            }
            index[slot] = self.used;
        }
        self.used += 1;
        self.live += 1;
    }

    /// How many keys there are.
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.live as usize
    }

    /// Whether there are none.
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.live == 0
    }

    /// The keys and values, for code that calls no Ruby meanwhile. Other code uses [`Hash::iter`].
    #[inline(always)]
    pub fn pairs(&self) -> impl Iterator<Item = (Value, Value)> {
        let entries = self.entries()[self.first as usize..].iter();
        entries.filter(|entry| entry.key != Value::UNSET).map(|entry| (entry.key, entry.value))
    }

    /// The first entry at or after a position: its own position, key and value. Positions hold while no key is added.
    #[inline]
    pub fn entry_from(&self, position: usize) -> Option<(usize, Value, Value)> {
        let entries = self.entries();
        let at = (position.max(self.first as usize)..entries.len()).find(|&at| entries[at].key != Value::UNSET)?;
        Some((at, entries[at].key, entries[at].value))
    }
}

impl Hash {
    /// Replaces the entries with `source`, in new buffers with room for `capacity`.
    fn rebuild(self, source: &[Entry], capacity: usize) {
        let (heap, data) = (self.cell().heap(), self.edit());
        (data.live, data.used, data.first, data.index) = (0, 0, 0, None);
        let capacity = if capacity > UNINDEXED { capacity.next_power_of_two() } else { capacity };
        data.entries = (capacity > 0).then(|| heap.buffer(capacity * size_of::<Entry>()));
        data.capacity = data.entries.map_or(0, |buffer| buffer.capacity::<Entry>().min(capacity.max(UNINDEXED))) as u32;
        if capacity > UNINDEXED {
            let index = heap.buffer(2 * capacity * size_of::<u32>());
            // SAFETY: the buffer has room for that many slots.
            unsafe { index.contents::<u32>().write_bytes(0xff, 2 * capacity) };
            (data.index, data.index_bits) = (Some(index), capacity.ilog2() as u8 + 1);
        }
        source.iter().filter(|entry| entry.key != Value::UNSET).for_each(|&entry| data.push(entry));
    }

    #[inline(always)]
    fn code(self, vm: &Vm, key: Value) -> Result<u64> {
        if self.by_identity { Ok(vm.hasher.hash_one(key.bits())) } else { vm.hash_code(key) }
    }

    #[inline(always)]
    fn position(self, vm: &Vm, code: u64, key: Value) -> Result<Option<usize>> {
        if key.is_immediate() || self.by_identity {
            return Ok(self.probe(code, |_, known| known == key));
        }
        if let Some(text) = key.as_string().filter(|_| vm.class_of(key) == vm.classes.string) {
            return Ok(
                self.probe(code, |_, known| known == key || known.as_string().is_some_and(|known| known.equals(text)))
            );
        }
        self.position_by_eql(vm, code, key)
    }

    fn position_by_eql(self, vm: &Vm, code: u64, key: Value) -> Result<Option<usize>> {
        // Equal codes lie along the probe in the order of their positions.
        let mut from = 0;
        while let Some(at) = self.probe(code, |at, _| at >= from) {
            let known = self.entries()[at].key;
            let equal = vm.eql(key, known)?;
            from = match self.entries().get(at) {
                Some(entry) if entry.key == known && equal => return Ok(Some(at)),
                Some(entry) if entry.key == known => at + 1,
                _ => 0,
            };
        }
        Ok(None)
    }

    /// The stored key that equals `key`, and its value.
    #[inline(always)]
    pub fn get_entry(self, vm: &Vm, key: impl Into<Value>) -> Result<Option<(Value, Value)>> {
        let key = key.into();
        if self.is_empty() || key.is_immediate() && self.index.is_none() {
            return Ok(self.entries().iter().find(|entry| entry.key == key).map(|entry| (key, entry.value)));
        }
        Ok(self.position(vm, self.code(vm, key)?, key)?.map(|at| (self.entries()[at].key, self.entries()[at].value)))
    }

    /// The value for a key, with no default.
    #[inline]
    pub fn get(self, vm: &Vm, key: impl Into<Value>) -> Result<Option<Value>> {
        Ok(self.get_entry(vm, key)?.map(|(_, value)| value))
    }

    /// Sets a key's value, and returns the one that it had. A new String key is copied and frozen.
    #[inline]
    pub fn insert(self, vm: &Vm, key: impl Into<Value>, value: impl Into<Value>) -> Result<Option<Value>> {
        let (mut key, value) = (key.into(), value.into());
        let code = self.code(vm, key)?;
        if let Some(at) = self.position(vm, code, key)? {
            self.cell().note_store(value);
            return Ok(Some(std::mem::replace(&mut self.entries()[at].value, value)));
        }
        if self.iterating > 0 {
            return Err(vm.runtime_error("can't add a new key into hash during iteration"));
        }
        if let Some(text) = key.as_string()
            && !key.is_frozen()
            && !self.by_identity
            && vm.class_of(key).real() == vm.classes.string
        {
            key = text.copy(vm).frozen().value();
        }
        if self.used as usize == self.capacity as usize {
            vm.ensure_memory((2 * self.len()).next_power_of_two() * (size_of::<Entry>() + 2 * size_of::<u32>()))?;
            self.rebuild(self.entries(), (2 * self.len()).max(4));
        }
        self.edit().push(Entry { code, key, value });
        Ok(None)
    }

    /// Removes a key, and returns its value.
    pub fn remove(self, vm: &Vm, key: impl Into<Value>) -> Result<Option<Value>> {
        let key = key.into();
        Ok(self.position(vm, self.code(vm, key)?, key)?.and_then(|at| self.remove_at(at)))
    }

    /// Removes the entry at a position, and returns its value.
    pub fn remove_at(self, position: usize) -> Option<Value> {
        let entry = self.entries().get_mut(position).filter(|entry| entry.key != Value::UNSET)?;
        entry.key = Value::UNSET;
        let data = self.edit();
        data.live -= 1;
        if position == data.first as usize {
            data.first = data.entry_from(position).map_or(data.used, |(at, ..)| at as u32);
        }
        Some(std::mem::take(&mut entry.value))
    }

    /// Sets the value of the entry at a position, if it is still there.
    pub fn set_at(self, position: usize, value: Value) {
        if let Some(entry) = self.entries().get_mut(position).filter(|entry| entry.key != Value::UNSET) {
            entry.value = value;
            self.cell().note_store(value);
        }
    }

    /// The keys and values, read one entry at a time, so that Ruby code may change the hash meanwhile.
    pub fn iter(self) -> impl Iterator<Item = (Value, Value)> {
        let mut position = 0;
        std::iter::from_fn(move || {
            let (at, key, value) = self.entry_from(position)?;
            position = at + 1;
            Some((key, value))
        })
    }

    /// Removes every entry.
    pub fn clear(self) {
        self.rebuild(&[], 0);
    }

    /// Takes another hash's entries and way of comparing keys, without hashing any key again.
    pub fn assign(self, source: Hash) {
        self.edit().by_identity = source.by_identity;
        if source.live < source.used || source.is_empty() {
            return self.rebuild(source.entries(), source.len());
        }
        // With no holes to close, the buffers can be copied as they are.
        let HashData { live, used, first, capacity, index_bits, .. } = *source;
        let capacity = capacity.min(used + used / 8 + UNINDEXED as u32);
        let copy = |buffer: Buffer, bytes: usize, room: usize| {
            let copy = self.cell().heap().buffer(room);
            // SAFETY: both buffers have room for that many bytes.
            unsafe { copy.contents::<u8>().copy_from_nonoverlapping(buffer.contents(), bytes) };
            copy
        };
        let [written, room] = [used, capacity].map(|count| count as usize * size_of::<Entry>());
        let entries = source.entries.map(|buffer| copy(buffer, written, room));
        let index =
            source.index.map(|buffer| copy(buffer, size_of::<u32>() << index_bits, size_of::<u32>() << index_bits));
        *self.edit() = HashData { entries, index, live, used, first, capacity, index_bits, ..*self };
    }

    /// A new array of something for each key and value. `element` must not call into Ruby.
    #[inline(always)]
    pub fn list(self, vm: &Vm, element: impl Fn(Value, Value) -> Value) -> Array {
        if self.live == self.used {
            return vm.array_of_at_most(self.len(), self.entries().iter().map(|entry| element(entry.key, entry.value)));
        }
        vm.array_of_at_most(self.len(), self.pairs().map(|(key, value)| element(key, value)))
    }

    /// A new plain Hash with the same entries, and no default.
    pub fn copy(self, vm: &Vm) -> Hash {
        let copy = vm.hash();
        copy.assign(self);
        copy
    }

    /// Hashes every key again.
    pub fn rehash(self, vm: &Vm) -> Result<()> {
        let fresh = vm.hash_with_capacity(self.len());
        fresh.edit().by_identity = self.by_identity;
        for (key, value) in self.iter() {
            fresh.insert(vm, key, value)?;
        }
        self.assign(fresh);
        Ok(())
    }
}

impl Vm {
    /// A new empty hash.
    #[inline]
    pub fn hash(&self) -> Hash {
        self.wrap(self.classes.hash, HashData::default())
    }

    /// A new empty hash with room to grow.
    pub fn hash_with_capacity(&self, capacity: usize) -> Hash {
        let hash = self.hash();
        hash.rebuild(&[], capacity);
        hash
    }

    pub(crate) fn allocate_hash(&self, class: Class) -> Result {
        Ok(self.wrap(class, HashData::default()).value())
    }

    /// The code of a value as a hash key. Integers, floats, symbols and plain strings are not asked for their `hash`.
    #[inline(always)]
    pub fn hash_code(&self, key: Value) -> Result<u64> {
        match self.builtin_hash_code(key) {
            Some(code) if key.as_string().is_none() || self.class_of(key).real() == self.classes.string => Ok(code),
            _ => self.ask_hash_code(key),
        }
    }

    /// The code of an immediate, a number or a string. It fits a fixnum, and is what the value's `hash` returns.
    #[inline(always)]
    pub fn builtin_hash_code(&self, key: Value) -> Option<u64> {
        let code = if let Some(symbol) = key.as_symbol() {
            return Some(self.symbols.state(symbol).code.into());
        } else if key.is_immediate() {
            self.hasher.hash_one(key.bits())
        } else if let Some(text) = key.as_string() {
            self.hasher.hash_one(text.bytes())
        } else if let Some(number) = key.as_float() {
            self.hasher.hash_one(number.to_bits())
        } else {
            self.hasher.hash_one(&*key.as_bignum()?)
        };
        Some(code >> 2)
    }

    fn ask_hash_code(&self, key: Value) -> Result<u64> {
        let answer = self.to_integer(self.call(key, "hash", &[])?)?;
        // An object that answers with `1.hash` must land where 1 does.
        Ok(answer.as_fixnum().map(|code| code as u64).or_else(|| self.builtin_hash_code(answer)).unwrap_or_default())
    }

    /// A code for anything that Rust can hash, as a Ruby `hash` method returns it.
    pub fn hash_of(&self, contents: impl std::hash::Hash) -> Value {
        Value::fixnum(self.hasher.hash_one(contents) as i64 >> 1)
    }
}

impl Value {
    /// The hash, if this is one.
    #[inline(always)]
    pub fn as_hash(self) -> Option<Hash> {
        self.downcast()
    }
}
