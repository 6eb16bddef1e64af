//! Strings: bytes, an encoding, and a cached [`CodeRange`].
//!
//! A short string keeps its bytes in its own cell. A longer one points into a buffer, which copies and substrings
//! share until one of them changes a byte that another can see.
#![allow(unsafe_code)]

use std::{borrow::Cow, ops::Range};

use crate::{
    Class, CodeRange, Encoding, Result, Trace, Tracer, Value, Vm,
    heap::{Buffer, Cell, Flags, Header, Heap, Kind},
};

/// How a string's cell is laid out. The header's `extra` is the encoding, then the code range or zero.
#[repr(C)]
pub struct StringLayout {
    header: Header,
    class: Class,
    /// The first byte.
    pub bytes: *mut u8,
    /// How many there are.
    pub length: u32,
    /// How many this string may fill from `bytes` on.
    pub capacity: u32,
    /// The first inline bytes, or else the buffer.
    buffer: std::mem::MaybeUninit<Buffer>,
}

impl StringLayout {
    /// Where inline bytes start.
    pub const INLINE: usize = std::mem::offset_of!(StringLayout, buffer);
}

const INLINE: usize = StringLayout::INLINE;
const MAX_INLINE: usize = 96;

/// Most strings are a few bytes, for which two overlapping moves beat a call to `memcpy`.
///
/// # Safety
/// There is room for the bytes at `to`, apart from where they are.
#[inline(always)]
unsafe fn copy_bytes(bytes: &[u8], to: *mut u8) {
    let (from, length) = (bytes.as_ptr(), bytes.len());
    // SAFETY: each move lies within both ranges.
    let ends = |size: usize| unsafe {
        to.copy_from_nonoverlapping(from, size);
        to.add(length - size).copy_from_nonoverlapping(from.add(length - size), size);
    };
    match length {
        0 => {}
        1 => ends(1),
        2..4 => ends(2),
        4..8 => ends(4),
        8..=16 => ends(8),
        // SAFETY: the caller's promise.
        _ => unsafe { to.copy_from_nonoverlapping(from, length) },
    }
}

/// Likewise, two overlapping comparisons beat a call to `memcmp`.
#[inline(always)]
fn same_bytes(left: &[u8], right: &[u8]) -> bool {
    fn ends<const SIZE: usize>(left: &[u8], right: &[u8]) -> bool {
        left.first_chunk::<SIZE>() == right.first_chunk() && left.last_chunk::<SIZE>() == right.last_chunk()
    }
    match left.len() {
        length if length != right.len() => false,
        1 => ends::<1>(left, right),
        2..4 => ends::<2>(left, right),
        4..8 => ends::<4>(left, right),
        8..=16 => ends::<8>(left, right),
        _ => left == right,
    }
}

/// A Ruby string. Nothing here checks whether it is frozen, or that a length is within [`Str::MAX_LENGTH`].
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Str(Cell);

impl Str {
    /// The most bytes that a string can have.
    pub const MAX_LENGTH: usize = u32::MAX as usize - 64;

    #[inline]
    fn new(heap: Heap, class: Class, capacity: usize, encoding: Encoding) -> Str {
        let size = Heap::cell_size(INLINE + if capacity <= MAX_INLINE { capacity.max(16) } else { 8 });
        let string = Str(heap.allocate(size, Header { extra: encoding.0.into(), ..Header::of(Kind::String) }));
        let layout = string.0.cast::<StringLayout>();
        // SAFETY: the cell is at least as big as the layout.
        unsafe {
            (&raw mut (*layout).class).write(class);
            (&raw mut (*layout).bytes).write(string.inline_bytes());
            (&raw mut (*layout).length).write(0);
            (&raw mut (*layout).capacity).write((size - INLINE) as u32);
        }
        if capacity > MAX_INLINE {
            string.relocate(capacity);
        }
        string
    }

    #[inline(always)]
    fn layout<'a>(self) -> &'a mut StringLayout {
        // SAFETY: the cell is a string, and no such reference is kept across a call.
        unsafe { &mut *self.0.cast() }
    }

    #[inline(always)]
    fn inline_bytes(self) -> *mut u8 {
        (self.0.address() + INLINE) as *mut u8
    }

    #[inline(always)]
    fn buffer(self) -> Option<Buffer> {
        // SAFETY: the field is written whenever the bytes stop being inline.
        (self.layout().bytes != self.inline_bytes()).then(|| unsafe { self.layout().buffer.assume_init() })
    }

    /// Moves the bytes to a buffer of this string's own.
    #[cold]
    fn relocate(self, capacity: usize) {
        let (buffer, layout) = (self.0.heap().buffer(capacity), self.layout());
        // SAFETY: the buffer is new, and callers ask for at least the length.
        unsafe { buffer.contents::<u8>().copy_from_nonoverlapping(layout.bytes, layout.length as usize) };
        (layout.bytes, layout.capacity) = (buffer.contents(), buffer.capacity::<u8>() as u32);
        layout.buffer.write(buffer);
        self.0.clear(Flags::SHARED);
        self.0.note_write();
    }

    #[inline(always)]
    pub(crate) fn trace_contents(cell: Cell, tracer: &mut Tracer) {
        tracer.visit(&Str(cell).buffer());
    }

    /// This as a Ruby value.
    #[inline(always)]
    pub fn value(self) -> Value {
        self.0.value()
    }

    /// The length in bytes.
    #[inline(always)]
    pub fn len(self) -> usize {
        self.layout().length as usize
    }

    /// Whether there are no bytes.
    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// The bytes. If Ruby code may change the string while they are in use, take them from a [`Str::copy`].
    #[inline(always)]
    pub fn bytes(&self) -> &[u8] {
        // SAFETY: that many bytes are initialised, and the slice itself keeps their cell alive.
        unsafe { std::slice::from_raw_parts(self.layout().bytes, self.len()) }
    }

    /// The text, for a message.
    pub fn lossy(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(self.bytes())
    }

    /// The encoding.
    #[inline(always)]
    pub fn encoding(self) -> Encoding {
        Encoding(self.0.header().extra as u8)
    }

    /// Relabels the bytes.
    #[inline]
    pub fn set_encoding(self, encoding: Encoding) {
        let still_ascii = self.known_code_range() == Some(CodeRange::Ascii) && encoding.is_ascii_compatible();
        self.0.header().extra = encoding.0.into();
        self.set_code_range(still_ascii.then_some(CodeRange::Ascii));
    }

    /// The code range, if it is cached.
    #[inline(always)]
    pub fn known_code_range(self) -> Option<CodeRange> {
        match self.0.header().extra >> 8 {
            0 => None,
            1 => Some(CodeRange::Ascii),
            2 => Some(CodeRange::Valid),
            _ => Some(CodeRange::Broken),
        }
    }

    /// Records what the caller knows of the bytes.
    #[inline(always)]
    pub fn set_code_range(self, range: Option<CodeRange>) {
        let header = self.0.header();
        header.extra = header.extra & 0xff | range.map_or(0, |range| range as u16) << 8;
    }

    /// Whether the bytes are ASCII, valid or broken.
    #[inline]
    pub fn code_range(self) -> CodeRange {
        self.known_code_range().unwrap_or_else(|| {
            let range = self.encoding().scan(self.bytes());
            self.set_code_range(Some(range));
            range
        })
    }

    /// Whether every character is ASCII.
    #[inline]
    pub fn is_ascii(self) -> bool {
        self.code_range() == CodeRange::Ascii
    }

    /// The bytes, for changing them in place.
    #[inline]
    pub fn edit<'a>(self) -> &'a mut [u8] {
        if self.0.has(Flags::SHARED) {
            self.relocate(self.len());
        }
        self.set_code_range(None);
        // SAFETY: no other string sees them now.
        unsafe { std::slice::from_raw_parts_mut(self.layout().bytes, self.len()) }
    }

    /// Sets the byte at an offset that is within the string.
    #[inline]
    pub fn set_byte(self, offset: usize, byte: u8) {
        let still_ascii = byte.is_ascii() && self.known_code_range() == Some(CodeRange::Ascii);
        self.edit()[offset] = byte;
        self.set_code_range(still_ascii.then_some(CodeRange::Ascii));
    }

    /// Appends `count` copies of a byte.
    pub fn push_repeated(self, byte: u8, count: usize) {
        self.reserve(count);
        // SAFETY: there is room, and no string that shares the buffer sees past this one's end.
        unsafe { self.layout().bytes.add(self.len()).write_bytes(byte, count) };
        self.layout().length += count as u32;
        self.set_code_range(None);
    }

    /// Makes room for `additional` more bytes.
    #[inline(always)]
    pub fn reserve(self, additional: usize) {
        let needed = self.len() + additional;
        if needed > self.layout().capacity as usize {
            self.grow(needed);
        }
    }

    #[cold]
    fn grow(self, needed: usize) {
        self.relocate(crate::memory::capacity_for(needed, (2 * self.len()).min(Str::MAX_LENGTH), 1));
    }

    /// Appends bytes, which are not this string's own.
    #[inline]
    pub fn push_bytes(self, bytes: &[u8]) {
        self.reserve(bytes.len());
        // SAFETY: there is room, and no string that shares the buffer sees past this one's end.
        unsafe { copy_bytes(bytes, self.layout().bytes.add(self.len())) };
        self.layout().length += bytes.len() as u32;
        self.set_code_range(None);
    }

    /// Keeps only a range of the bytes.
    pub fn narrow(self, range: Range<usize>) {
        let (kept, layout) = (self.bytes()[range.clone()].len(), self.layout());
        let known = self.code_range_of_part(range.clone());
        if self.buffer().is_some() {
            layout.bytes = layout.bytes.wrapping_add(range.start);
            // What lies past the new end may belong to a sharer.
            layout.capacity =
                if self.0.has(Flags::SHARED) { kept as u32 } else { layout.capacity - range.start as u32 };
        } else {
            // SAFETY: the range is within the inline bytes.
            unsafe { layout.bytes.copy_from(layout.bytes.add(range.start), kept) };
        }
        layout.length = kept as u32;
        self.set_code_range(known);
    }

    /// Replaces a range of the bytes with others, which are not this string's own.
    pub fn splice(self, range: Range<usize>, bytes: &[u8]) {
        let (old_length, new_length) = (self.len(), self.len() - range.len() + bytes.len());
        if bytes.len() > range.len() {
            self.push_bytes(&bytes[range.len()..]);
        }
        let all = self.edit();
        all.copy_within(range.end..old_length, range.start + bytes.len());
        all[range.start..][..bytes.len()].copy_from_slice(bytes);
        self.layout().length = new_length as u32;
    }

    /// Makes this a range of another string, in its encoding, sharing the bytes if they are many.
    #[inline]
    pub fn assign(self, source: Str, range: Range<usize>) {
        if self == source {
            return self.narrow(range);
        }
        let bytes = &source.bytes()[range.clone()];
        match source.buffer() {
            Some(buffer) if bytes.len() > MAX_INLINE => {
                let layout = self.layout();
                (layout.bytes, layout.length) = (bytes.as_ptr().cast_mut(), bytes.len() as u32);
                layout.capacity = layout.length;
                layout.buffer.write(buffer);
                self.0.note_write();
                self.0.set(Flags::SHARED);
                source.0.set(Flags::SHARED);
            }
            _ => {
                if !self.is_empty() {
                    self.narrow(0..0);
                }
                self.push_bytes(bytes);
            }
        }
        self.0.header().extra = source.0.header().extra;
        if bytes.len() != source.len() {
            self.set_code_range(source.code_range_of_part(range));
        }
    }

    /// A new plain String of a range of the bytes.
    #[inline]
    pub fn slice(self, vm: &Vm, range: Range<usize>) -> Str {
        let capacity = if range.len() <= MAX_INLINE { range.len() } else { 0 };
        let string = vm.string_with_capacity(capacity, self.encoding());
        string.assign(self, range);
        string
    }

    /// A new plain String with the same contents.
    #[inline]
    pub fn copy(self, vm: &Vm) -> Str {
        self.fresh_copy(vm, 0)
    }

    /// The size of the cell that a copy gets, and its header, if the bytes go in that cell.
    #[inline(always)]
    pub fn copy_layout(self, flags: u8) -> Option<(usize, Header)> {
        let header = Header { flags, extra: self.0.header().extra, ..Header::of(Kind::String) };
        self.buffer().is_none().then(|| (Heap::cell_size(INLINE + self.len().max(16)), header))
    }

    /// [`Str::copy`], with these flags. A short string is copied in whole words.
    #[inline]
    pub(crate) fn fresh_copy(self, vm: &Vm, flags: u8) -> Str {
        let Some((size, header)) = self.copy_layout(flags) else {
            let copy = self.slice(vm, 0..self.len());
            copy.0.set(flags);
            return copy;
        };
        let copy = Str(vm.heap.allocate(size, header));
        let layout = copy.0.cast::<StringLayout>();
        // SAFETY: both cells have room for the bytes, rounded up to a word. Volatile keeps this from calling `memcpy`.
        unsafe {
            (&raw mut (*layout).class).write(vm.classes.string);
            (&raw mut (*layout).bytes).write(copy.inline_bytes());
            (&raw mut (*layout).length).write(self.len() as u32);
            (&raw mut (*layout).capacity).write((size - INLINE) as u32);
            let [from, to] = [self, copy].map(|string| string.inline_bytes().cast::<std::mem::MaybeUninit<u64>>());
            (0..self.len().div_ceil(8)).for_each(|word| to.add(word).write_volatile(from.add(word).read()));
        }
        copy
    }

    /// Freezes this, and returns it.
    pub fn frozen(self) -> Str {
        self.0.clear(Flags::CHILLED);
        self.0.set(Flags::FROZEN);
        self
    }

    /// Whether changing this would warn that it will be frozen in a later Ruby.
    #[inline]
    pub fn is_chilled(self) -> bool {
        self.0.has(Flags::CHILLED)
    }

    /// Marks this as the result of `Symbol#to_s`, which warns when it is first changed, and returns it.
    #[inline]
    pub fn chilled_as_symbol_name(self) -> Str {
        self.0.set(Flags::CHILLED | Flags::SYMBOL_NAME);
        self
    }

    /// Makes this chilled if another string is, as `clone` does.
    pub fn chill_like(self, original: Str) {
        self.0.set(original.0.header().flags & (Flags::CHILLED | Flags::SYMBOL_NAME));
    }

    /// The encoding that the two would have when joined.
    #[inline]
    pub fn common_encoding(self, other: Str) -> Option<Encoding> {
        let (ours, theirs) = (self.encoding(), other.encoding());
        if ours == theirs || other.is_empty() {
            Some(ours)
        } else if self.is_empty() {
            Some(if ours.is_ascii_compatible() && other.is_ascii() { ours } else { theirs })
        } else if !ours.is_ascii_compatible() || !theirs.is_ascii_compatible() {
            None
        } else if other.is_ascii() {
            Some(ours)
        } else {
            self.is_ascii().then_some(theirs)
        }
    }

    /// Appends a string, as `<<` does.
    #[inline]
    pub fn append(self, vm: &Vm, other: Str) -> Result<()> {
        if other.is_empty() {
            return Ok(());
        }
        let encoding =
            self.common_encoding(other).ok_or_else(|| vm.incompatible_encodings(self.encoding(), other.encoding()))?;
        vm.check_length(self.len() + other.len(), Str::MAX_LENGTH, "string")?;
        let range = match (self.known_code_range(), self.is_empty()) {
            (_, true) => other.known_code_range().filter(|_| encoding == other.encoding()),
            (Some(CodeRange::Ascii), _) => Some(other.code_range()),
            (Some(CodeRange::Valid), _) => Some(CodeRange::Valid).filter(|_| other.code_range() != CodeRange::Broken),
            _ => None,
        };
        // Reserving first keeps `other`'s bytes in place, even if it is this string.
        self.reserve(other.len());
        self.push_bytes(other.bytes());
        self.0.header().extra = encoding.0.into();
        self.set_code_range(range);
        Ok(())
    }

    /// Whether the two are the same text, as `==` says.
    #[inline]
    pub fn equals(self, other: Str) -> bool {
        same_bytes(self.bytes(), other.bytes())
            && (self.encoding() == other.encoding() || self.is_empty() || self.is_ascii() && other.is_ascii())
    }
}

impl Vm {
    /// A new UTF-8 string.
    #[inline]
    pub fn string(&self, text: impl AsRef<[u8]>) -> Str {
        self.string_in(text, Encoding::UTF_8)
    }

    /// A new string in any encoding.
    #[inline]
    pub fn string_in(&self, bytes: impl AsRef<[u8]>, encoding: Encoding) -> Str {
        let string = self.string_with_capacity(bytes.as_ref().len(), encoding);
        string.push_bytes(bytes.as_ref());
        string
    }

    /// A new empty string with room to grow.
    #[inline]
    pub fn string_with_capacity(&self, capacity: usize, encoding: Encoding) -> Str {
        Str::new(self.heap, self.classes.string, capacity, encoding)
    }

    pub(crate) fn allocate_string(&self, class: Class) -> Result {
        Ok(Str::new(self.heap, class, 0, Encoding::BINARY).value())
    }

    /// Raises `Encoding::CompatibilityError`.
    #[cold]
    pub fn incompatible_encodings(&self, first: Encoding, second: Encoding) -> crate::Raised {
        let [first, second] = [first, second].map(Encoding::display_name);
        self.error(self.classes.compatibility_error, format!("incompatible character encodings: {first} and {second}"))
    }
}

impl Value {
    /// The string, if this is one.
    #[inline(always)]
    pub fn as_string(self) -> Option<Str> {
        self.cell_of(Kind::String).map(Str)
    }
}

impl From<Str> for Value {
    #[inline(always)]
    fn from(string: Str) -> Value {
        string.value()
    }
}

impl Trace for Str {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.mark(self.0);
    }
}

impl std::fmt::Display for Str {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.lossy().fmt(out)
    }
}
