//! What Ruby's names are made of, and what lies between them.

/// Whether a byte can be part of a name.
pub(crate) fn is_word(byte: u8) -> bool {
    static WORD: [bool; 256] = {
        let mut table = [true; 256];
        let mut byte = 0u8;
        while byte.is_ascii() {
            table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
            byte += 1;
        }
        table
    };
    WORD[usize::from(byte)]
}

/// Whether a byte is white space. To Ruby, a vertical tab is.
pub(crate) fn is_space(byte: u8) -> bool {
    byte.is_ascii_whitespace() || byte == 0x0b
}
