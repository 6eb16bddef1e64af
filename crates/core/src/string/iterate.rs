//! A string's bytes, characters, codes and grapheme clusters. The `each_` methods are in Ruby, over these primitives.

use unicode_segmentation::UnicodeSegmentation;

use super::{decode, unicode};
use crate::{prelude::*, support};

/// Yields what `produce` emits and returns the string, or without a block returns it all in an array.
pub(super) fn list_or_yield(
    vm: &Vm,
    this: Str,
    block: Block,
    produce: impl FnOnce(&mut dyn FnMut(Value) -> Result<()>) -> Result<()>,
) -> Result {
    if block.is_given() {
        produce(&mut |item| block.call(vm, &[item]).map(drop))?;
        return Ok(this.value());
    }
    let items = vm.array(&[]);
    produce(&mut |item| support::append(vm, items, item))?;
    Ok(items.value())
}

#[method(String, "bytes")]
fn bytes(vm: &Vm, this: Str, block: Block) -> Result {
    if !block.is_given() {
        support::check_length(vm, this.len())?;
        return Ok(vm.array_from(this.bytes().iter().map(|&byte| Value::fixnum(byte.into()))).value());
    }
    list_or_yield(vm, this, block, |emit| {
        (0..)
            .map_while(|offset| this.bytes().get(offset).copied())
            .try_for_each(|byte| emit(Value::fixnum(byte.into())))
    })
}

#[method(String, "chars")]
fn chars(vm: &Vm, this: Str, block: Block) -> Result {
    let text = string_snapshot(vm, this);
    list_or_yield(vm, this, block, |emit| {
        let mut offset = 0;
        while let Some(character) = string_char_at(vm, text, ToInt(offset)) {
            offset += character.len() as i64;
            emit(character.value())?;
        }
        Ok(())
    })
}

#[method(String, "codepoints")]
fn codepoints(vm: &Vm, this: Str, block: Block) -> Result {
    let text = string_snapshot(vm, this);
    list_or_yield(vm, this, block, |emit| {
        text.chars().try_for_each(|character| emit(Value::fixnum(code_of(vm, text, character)?.into())))
    })
}

fn code_of(vm: &Vm, text: Str, character: &[u8]) -> Result<u32> {
    if text.is_single_byte() { Ok(character[0].into()) } else { Ok(decode(vm, text.encoding(), character)?.0) }
}

#[method(String, "grapheme_clusters")]
fn grapheme_clusters(vm: &Vm, this: Str, block: Block) -> Result {
    let (text, encoding) = (string_snapshot(vm, this), this.encoding());
    if !encoding.is_unicode() {
        return chars(vm, this, block);
    }
    list_or_yield(vm, this, block, |emit| {
        let mut offset = 0;
        while offset < text.len() {
            let valid = unicode::leading_text(&text.bytes()[offset..], encoding);
            let counts = valid.graphemes(true).map(|cluster| cluster.chars().count());
            // An invalid byte is a cluster of its own.
            for count in counts.chain(valid.is_empty().then_some(1)) {
                let end = text.skip_chars(offset, count).unwrap_or(text.len());
                emit(text.slice(vm, offset..end).value())?;
                offset = end;
            }
        }
        Ok(())
    })
}

/// A copy that no block can change.
#[primitive]
fn string_snapshot(vm: &Vm, text: Str) -> Str {
    text.code_range();
    if text.value().is_frozen() { text } else { text.copy(vm) }
}

/// The character at a byte offset, or nil.
#[primitive]
fn string_char_at(vm: &Vm, text: Str, ToInt(offset): ToInt) -> Option<Str> {
    let (offset, length) = (offset as usize, text.encoding().char_length(text.bytes().get(offset as usize..)?));
    (length > 0).then(|| text.slice(vm, offset..offset + length))
}

/// The byte at an offset, or nil.
#[primitive]
fn string_byte_at(_: &Vm, text: Str, ToInt(offset): ToInt) -> Option<u8> {
    text.bytes().get(offset as usize).copied()
}

/// The code of the character at a byte offset, or nil.
#[primitive]
fn string_code_at(vm: &Vm, text: Str, ToInt(offset): ToInt) -> Result<Option<u32>> {
    let rest = text.bytes().get(offset as usize..).filter(|rest| !rest.is_empty());
    rest.map(|rest| code_of(vm, text, rest)).transpose()
}

/// The byte offset of the character after the one at a byte offset.
#[primitive]
fn string_next_offset(_: &Vm, text: Str, ToInt(offset): ToInt) -> i64 {
    offset + text.bytes().get(offset as usize..).map_or(0, |rest| text.encoding().char_length(rest)) as i64
}
