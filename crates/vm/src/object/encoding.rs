//! Encodings: their names, and how each divides bytes into characters.

/// One of Ruby's encodings, by its index in `Encoding.list`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Encoding(pub(crate) u8);

/// What is known of a string's bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum CodeRange {
    /// All are below 128, in an encoding that extends ASCII.
    Ascii = 1,
    /// They are whole characters.
    Valid,
    /// They are not.
    Broken,
}

const NAMES: [&str; 3] = ["ASCII-8BIT", "UTF-8", "US-ASCII"];

#[allow(missing_docs)]
impl Encoding {
    pub const BINARY: Encoding = Encoding(0);
    pub const UTF_8: Encoding = Encoding(1);
    pub const US_ASCII: Encoding = Encoding(2);
}

impl Encoding {
    /// The encoding with this name or alias, in any case.
    pub fn named(name: &[u8]) -> Option<Encoding> {
        NAMES.iter().position(|known| known.as_bytes().eq_ignore_ascii_case(name)).map(|index| Encoding(index as u8))
    }

    /// The name.
    pub fn name(self) -> &'static str {
        NAMES[self.0 as usize]
    }

    /// Whether bytes below 128 always start the ASCII characters.
    #[inline]
    pub fn is_ascii_compatible(self) -> bool {
        true
    }

    /// Classifies some bytes.
    pub fn scan(self, bytes: &[u8]) -> CodeRange {
        match self {
            _ if bytes.is_ascii() => CodeRange::Ascii,
            Encoding::BINARY => CodeRange::Valid,
            Encoding::UTF_8 if str::from_utf8(bytes).is_ok() => CodeRange::Valid,
            _ => CodeRange::Broken,
        }
    }
}
