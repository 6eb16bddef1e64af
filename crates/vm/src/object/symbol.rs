//! Symbols: interned names, each with the counters that say when what it names has changed.
#![allow(unsafe_code)]

use std::{
    borrow::Cow,
    cell::{Cell, UnsafeCell},
    hash::BuildHasher,
};

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use crate::{Encoding, Str, Value, Vm};

/// A Ruby symbol. It lives as long as its VM.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[repr(transparent)]
pub struct Symbol(pub(crate) u32);

/// What the VM knows of a name.
#[derive(Default)]
pub(crate) struct NameState {
    /// Changes when a method lookup that was cached under this name may have a new answer.
    pub method_version: Cell<u32>,
    /// Likewise for constants.
    pub constant_version: Cell<u32>,
    /// Some method of this name reads or changes its caller's frame.
    pub uses_frame: Cell<bool>,
    /// Some refinement has a method of this name.
    pub is_refined: Cell<bool>,
}

#[derive(Default)]
struct Table {
    texts: Vec<(Cow<'static, [u8]>, Encoding)>,
    states: Vec<NameState>,
    index: HashTable<Symbol>,
}

const RECENT: usize = 512;

pub(crate) struct Symbols {
    table: UnsafeCell<Table>,
    /// String constants by their address, so that Rust code can name a method without hashing it.
    recent: Box<[Cell<(&'static str, Symbol)>]>,
}

impl Symbols {
    pub fn new() -> Symbols {
        const EXPECTED: usize = 3500;
        let (texts, states) = (Vec::with_capacity(EXPECTED), Vec::with_capacity(EXPECTED));
        let table = UnsafeCell::new(Table { texts, states, index: HashTable::with_capacity(EXPECTED) });
        let symbols = Symbols { table, recent: vec![Cell::new(("", Symbol(0))); RECENT].into() };
        symbols.intern(b"", Encoding::US_ASCII, || Cow::Borrowed(b""));
        symbols
    }

    #[inline(always)]
    fn table(&self) -> &Table {
        // SAFETY: only `intern` changes the table, and it calls nothing that reads it.
        unsafe { &*self.table.get() }
    }

    fn find(&self, bytes: &[u8], encoding: Encoding) -> Result<Symbol, (u64, Encoding)> {
        let encoding = if encoding.is_ascii_compatible() && bytes.is_ascii() { Encoding::US_ASCII } else { encoding };
        let (table, hash) = (self.table(), FxBuildHasher.hash_one(bytes));
        let matches = |symbol: &Symbol| {
            let (text, known) = &table.texts[symbol.0 as usize];
            **text == *bytes && *known == encoding
        };
        table.index.find(hash, matches).copied().ok_or((hash, encoding))
    }

    fn intern(&self, bytes: &[u8], encoding: Encoding, keep: impl FnOnce() -> Cow<'static, [u8]>) -> Symbol {
        self.find(bytes, encoding).unwrap_or_else(|(hash, encoding)| {
            // SAFETY: references into the table's vectors are not kept across calls, and the texts do not move.
            let Table { texts, states, index } = unsafe { &mut *self.table.get() };
            let symbol = Symbol(texts.len() as u32);
            texts.push((keep(), encoding));
            states.push(NameState::default());
            index.insert_unique(hash, symbol, |known| FxBuildHasher.hash_one(&*texts[known.0 as usize].0));
            symbol
        })
    }

    /// Use the result at once: interning may move it.
    #[inline(always)]
    pub fn state(&self, symbol: Symbol) -> &NameState {
        // SAFETY: only `intern` makes symbols, and it adds a state for each.
        unsafe { self.table().states.get_unchecked(symbol.0 as usize) }
    }
}

impl Symbol {
    /// This as a Ruby value.
    #[inline(always)]
    pub fn value(self) -> Value {
        self.into()
    }

    /// The name's bytes.
    #[inline]
    pub fn bytes(self, vm: &Vm) -> &[u8] {
        &vm.symbols.table().texts[self.0 as usize].0
    }

    /// The name's encoding, which is US-ASCII whenever it can be.
    pub fn encoding(self, vm: &Vm) -> Encoding {
        vm.symbols.table().texts[self.0 as usize].1
    }

    /// The name, for a message.
    pub fn text(self, vm: &Vm) -> Cow<'_, str> {
        String::from_utf8_lossy(self.bytes(vm))
    }

    /// The name as a new Ruby string.
    pub fn to_str(self, vm: &Vm) -> Str {
        vm.string_in(self.bytes(vm), self.encoding(vm))
    }
}

/// A symbol, or a string constant that names one.
pub trait Name: Copy {
    /// The symbol.
    fn symbol(self, vm: &Vm) -> Symbol;
}

impl Name for Symbol {
    #[inline(always)]
    fn symbol(self, _: &Vm) -> Symbol {
        self
    }
}

impl Name for &'static str {
    #[inline]
    fn symbol(self, vm: &Vm) -> Symbol {
        let slot = &vm.symbols.recent[(self.as_ptr() as usize ^ self.as_ptr() as usize >> 9) % RECENT];
        if !std::ptr::eq(slot.get().0, self) {
            slot.set((self, vm.symbols.intern(self.as_bytes(), Encoding::UTF_8, || self.as_bytes().into())));
        }
        slot.get().1
    }
}

impl Vm {
    /// The symbol for a string constant.
    #[inline]
    pub fn symbol(&self, name: &'static str) -> Symbol {
        name.symbol(self)
    }

    /// The symbol for UTF-8 text.
    pub fn intern(&self, text: impl AsRef<[u8]>) -> Symbol {
        self.intern_in(text.as_ref(), Encoding::UTF_8)
    }

    /// The symbol for text in any encoding.
    pub fn intern_in(&self, bytes: &[u8], encoding: Encoding) -> Symbol {
        self.symbols.intern(bytes, encoding, || bytes.to_vec().into())
    }

    /// The symbol for this text, if there is one already.
    pub fn existing_symbol(&self, bytes: &[u8], encoding: Encoding) -> Option<Symbol> {
        self.symbols.find(bytes, encoding).ok()
    }

    /// Every symbol.
    pub fn all_symbols(&self) -> impl Iterator<Item = Symbol> + use<> {
        (0..self.symbols.table().texts.len() as u32).map(Symbol)
    }
}
