//! The bits of `Regexp#options`.

/// `i`
pub const IGNORE_CASE: u32 = 1;
/// `x`
pub const EXTENDED: u32 = 2;
/// `m`
pub const MULTILINE: u32 = 4;
/// It matches only strings in its own encoding, and ASCII ones.
pub const FIXED_ENCODING: u32 = 16;
/// `n`
pub const NO_ENCODING: u32 = 32;
/// The options that have letters, in the order in which they are shown.
pub(super) const LETTERS: [(u8, u32); 3] = [(b'm', MULTILINE), (b'i', IGNORE_CASE), (b'x', EXTENDED)];
pub(super) const ALL: u32 = IGNORE_CASE | EXTENDED | MULTILINE | FIXED_ENCODING | NO_ENCODING;

pub(super) fn letters(options: u32) -> impl Iterator<Item = u8> {
    LETTERS.into_iter().filter(move |(_, bit)| options & bit != 0).map(|(letter, _)| letter)
}
