//! The binary format: a header, then the names and the functions, each encoded on its own so that it can be decoded
//! on its own.
//!
//! ```text
//! header        postcard
//! offsets       u32 LE for each name and each function, then one for the end; counted from the first item
//! items         postcard, names first
//! ```

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::{Function, FunctionId, Invalid, NameId, Text, TextEncoding, Verified};

/// A compiled source file. Function 0 is its top level.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Program {
    /// What is known of the file as a whole.
    pub header: Header,
    /// Names of methods, variables and symbols.
    pub names: Vec<Text>,
    /// The functions.
    pub functions: Vec<Function>,
}

/// Facts about a whole file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Header {
    /// The name of the source's encoding.
    pub encoding: String,
    /// How many bytes follow the `__END__` line, if there is one.
    pub data_length: Option<u64>,
    /// What to say each time that the file is loaded.
    pub warnings: Vec<Warning>,
}

/// A warning from the parser or the compiler.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Warning {
    /// The line that it is about.
    pub line: i32,
    /// Without the place or `warning:`.
    pub message: String,
    /// Only shown when `$VERBOSE` is true.
    pub verbose: bool,
}

impl Program {
    /// The bytes of an [`Image`].
    pub fn encode(&self) -> Vec<u8> {
        fn append(bytes: &mut Vec<u8>, item: &impl Serialize) -> u32 {
            *bytes = postcard::to_extend(item, std::mem::take(bytes)).expect("a Vec accepts any number of bytes");
            bytes.len() as u32
        }
        let mut items = Vec::new();
        let mut offsets = vec![0];
        offsets.extend(self.names.iter().map(|name| append(&mut items, name)));
        offsets.extend(self.functions.iter().map(|function| append(&mut items, function)));

        let mut bytes = Vec::with_capacity(items.len() + 4 * offsets.len() + 32);
        append(&mut bytes, &(&self.header, self.names.len() as u32, self.functions.len() as u32));
        bytes.extend(offsets.iter().flat_map(|offset| offset.to_le_bytes()));
        bytes.extend(items);
        bytes
    }
}

/// An encoded program, from which functions are decoded one at a time.
#[derive(Debug)]
pub struct Image {
    bytes: Cow<'static, [u8]>,
    header: Header,
    names: usize,
    functions: usize,
    offsets_start: usize,
}

impl Image {
    /// Reads the header.
    pub fn open(bytes: impl Into<Cow<'static, [u8]>>) -> Result<Image, Invalid> {
        let bytes = bytes.into();
        let ((header, names, functions), rest) = postcard::take_from_bytes::<(Header, u32, u32)>(&bytes)?;
        let (names, functions) = (names as usize, functions as usize);
        if rest.len() / 4 <= names + functions {
            return Err(Invalid::new("the table of offsets is cut short"));
        }
        let offsets_start = bytes.len() - rest.len();
        Ok(Image { bytes, header, names, functions, offsets_start })
    }

    /// The bytes that this was opened from.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Facts about the whole file.
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// How many names there are.
    pub fn name_count(&self) -> usize {
        self.names
    }

    /// How many functions there are.
    pub fn function_count(&self) -> usize {
        self.functions
    }

    /// Decodes one name.
    pub fn name(&self, id: NameId) -> Result<(&[u8], TextEncoding), Invalid> {
        Ok(postcard::from_bytes(self.item(id.index(), 0..self.names)?)?)
    }

    /// Decodes and verifies one function.
    pub fn function(&self, id: FunctionId) -> Result<Verified, Invalid> {
        let bytes = self.item(self.names + id.index(), self.names..self.names + self.functions)?;
        Verified::new(postcard::from_bytes(bytes)?, id, self.name_count(), self.function_count())
    }

    fn item(&self, index: usize, allowed: std::ops::Range<usize>) -> Result<&[u8], Invalid> {
        let (offsets, items) = self.bytes[self.offsets_start..].split_at(4 * (self.names + self.functions + 1));
        let offset = |index: usize| u32::from_le_bytes(offsets.as_chunks().0[index]) as usize;
        let item = allowed.contains(&index).then(|| items.get(offset(index)..offset(index + 1)));
        item.flatten().ok_or_else(|| Invalid::new("an item lies outside the image"))
    }
}
