//! Symbols: interned names, each with the counters that say when what it names has changed.
//!
//! A symbol is a number in a table, and its text is a cell of the heap. Tracing a symbol marks that cell, and a full
//! collection frees the number of each symbol whose cell is unmarked. So a slice of the text keeps a symbol alive too.
//! Storing a symbol needs no write barrier, since a minor collection frees none.
#![allow(unsafe_code)]

use std::{
    borrow::Cow,
    cell::{Cell, UnsafeCell},
    hash::BuildHasher,
};

use hashbrown::HashTable;
use rustc_hash::FxHashSet;

use crate::{Encoding, Liveness, Str, Symbol, Tracer, Value, Vm, heap::Buffer};

/// What the VM knows of a name.
#[derive(Default)]
pub(crate) struct NameState {
    /// Changes when a method lookup that was cached under this name may have a new answer.
    pub method_version: Cell<u32>,
    /// Likewise for constants.
    pub constant_version: Cell<u32>,
    /// The hash code. It comes from the text, so a symbol that is collected and made again has the same one.
    pub code: u32,
    /// Some method of this name reads or changes its caller's frame.
    pub uses_frame: Cell<bool>,
    /// Some refinement has a method of this name.
    pub is_refined: Cell<bool>,
    /// No symbol has this number at present.
    pub is_free: bool,
}

#[derive(Default)]
struct Table {
    texts: Vec<(*const [u8], Encoding)>,
    /// The cell that each text is in, unless it is a constant.
    cells: Vec<Option<Buffer>>,
    states: Vec<NameState>,
    index: HashTable<Symbol>,
    free: Vec<Symbol>,
    /// The cells that were made since the last collection.
    young: Vec<Buffer>,
    pinned: FxHashSet<Symbol>,
}

const RECENT: usize = 512;

pub(crate) struct Symbols {
    table: UnsafeCell<Table>,
    hasher: foldhash::fast::RandomState,
    /// String constants by their address, so that Rust code can name a method without hashing it.
    recent: Box<[Cell<(&'static str, Symbol)>]>,
}

/// The index reads both ends of a hash.
fn widen(code: u32) -> u64 {
    u64::from(code) << 32 | u64::from(code)
}

impl Symbols {
    pub fn new() -> Symbols {
        const EXPECTED: usize = 3500;
        let table = UnsafeCell::new(Table {
            texts: Vec::with_capacity(EXPECTED),
            cells: Vec::with_capacity(EXPECTED),
            states: Vec::with_capacity(EXPECTED),
            index: HashTable::with_capacity(EXPECTED),
            ..Table::default()
        });
        let recent = vec![Cell::new(("", Symbol(0))); RECENT].into();
        let symbols = Symbols { table, hasher: Default::default(), recent };
        symbols.intern_constant("");
        symbols
    }

    #[inline(always)]
    fn table(&self) -> &Table {
        // SAFETY: see `edit`.
        unsafe { &*self.table.get() }
    }

    fn edit<T>(&self, change: impl FnOnce(&mut Table) -> T) -> T {
        // SAFETY: no change reads the table by another way, and references into its vectors are not kept across calls.
        change(unsafe { &mut *self.table.get() })
    }

    #[inline]
    fn text(&self, symbol: Symbol) -> (&[u8], Encoding) {
        let (text, encoding) = self.table().texts[symbol.0 as usize];
        // SAFETY: it is a constant, or in a cell that is freed only after this entry is cleared.
        (unsafe { &*text }, encoding)
    }

    fn find(&self, bytes: &[u8], encoding: Encoding) -> Result<Symbol, (u32, Encoding)> {
        let encoding = if encoding.is_ascii_compatible() && bytes.is_ascii() { Encoding::US_ASCII } else { encoding };
        let code = self.hasher.hash_one(bytes) as u32;
        let found = self.table().index.find(widen(code), |&known| self.text(known) == (bytes, encoding));
        found.copied().ok_or((code, encoding))
    }

    fn add(&self, text: *const [u8], cell: Option<Buffer>, (code, encoding): (u32, Encoding)) -> Symbol {
        self.edit(|Table { texts, cells, states, index, free, young, .. }| {
            let symbol = free.pop().unwrap_or_else(|| {
                texts.push((text, encoding));
                cells.push(None);
                states.push(NameState::default());
                Symbol(texts.len() as u32 - 1)
            });
            let at = symbol.0 as usize;
            (texts[at], cells[at], states[at].code, states[at].is_free) = ((text, encoding), cell, code, false);
            young.extend(cell);
            index.insert_unique(widen(code), symbol, |known| widen(states[known.0 as usize].code));
            symbol
        })
    }

    fn intern_constant(&self, text: &'static str) -> Symbol {
        let text = text.as_bytes();
        let symbol = self.find(text, Encoding::UTF_8).unwrap_or_else(|key| self.add(text, None, key));
        let at = symbol.0 as usize;
        self.edit(|table| (table.texts[at].0, table.cells[at]) = (text, None));
        symbol
    }

    /// Use the result at once: interning may move it.
    #[inline(always)]
    pub fn state(&self, symbol: Symbol) -> &NameState {
        // SAFETY: only `add` makes symbols, and it adds a state for each.
        unsafe { self.table().states.get_unchecked(symbol.0 as usize) }
    }

    /// The first step of a collection.
    pub fn start_tracing(&self, tracer: &mut Tracer) {
        let young = self.edit(|table| std::mem::take(&mut table.young));
        if tracer.is_full() {
            // SAFETY: nothing is interned while the collector traces.
            unsafe { tracer.follow_symbols(&self.table().cells) };
            tracer.visit_all(&self.table().pinned);
        } else {
            tracer.visit(&young);
        }
    }

    /// Frees the symbols that a full collection did not reach, and says whether there were any.
    pub fn forget_dead(&self, liveness: &Liveness) -> bool {
        self.edit(|Table { texts, cells, states, index, free, .. }| {
            let were_free = free.len();
            for at in (0..cells.len()).rev() {
                if cells[at].take_if(|cell| !liveness.is_live(cell.0.value())).is_none() {
                    continue;
                }
                let (symbol, state) = (Symbol(at as u32), &mut states[at]);
                if let Ok(entry) = index.find_entry(widen(state.code), |&known| known == symbol) {
                    entry.remove();
                }
                // The table of recent lookups may still have this number.
                let method_version = state.method_version.get().wrapping_add(1).into();
                *state = NameState { method_version, is_free: true, ..NameState::default() };
                texts[at].0 = &[];
                free.push(symbol);
            }
            free.len() > were_free
        })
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
        vm.symbols.text(self).0
    }

    /// A number that changes, among other times, when the symbol is collected and its own number is freed.
    #[inline]
    pub fn version(self, vm: &Vm) -> u32 {
        vm.symbols.state(self).method_version.get()
    }

    /// The name's encoding, which is US-ASCII whenever it can be.
    pub fn encoding(self, vm: &Vm) -> Encoding {
        vm.symbols.text(self).1
    }

    /// The name, for a message.
    pub fn text(self, vm: &Vm) -> Cow<'_, str> {
        String::from_utf8_lossy(self.bytes(vm))
    }

    /// Keeps it, and so its number, for as long as the VM lives.
    pub fn pin(self, vm: &Vm) {
        vm.symbols.edit(|table| table.pinned.insert(self));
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
            slot.set((self, vm.symbols.intern_constant(self)));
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
        self.symbols.find(bytes, encoding).unwrap_or_else(|key| {
            let cell = self.heap.buffer(bytes.len());
            // SAFETY: the cell is new, and has room for them.
            unsafe { cell.contents::<u8>().copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
            self.symbols.add(std::ptr::slice_from_raw_parts(cell.contents(), bytes.len()), Some(cell), key)
        })
    }

    /// The symbol for this text, if there is one already.
    pub fn existing_symbol(&self, bytes: &[u8], encoding: Encoding) -> Option<Symbol> {
        self.symbols.find(bytes, encoding).ok()
    }

    /// Every symbol.
    pub fn all_symbols(&self) -> impl Iterator<Item = Symbol> {
        (0..self.symbols.table().texts.len() as u32).map(Symbol).filter(|&symbol| !self.symbols.state(symbol).is_free)
    }
}
