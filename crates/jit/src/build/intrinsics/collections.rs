//! Hashes, strings and ranges.

use std::mem::offset_of;

use vernacular_vm::{HashData, heap::PAYLOAD, jit::StringLayout};

use super::super::{Builder, emit::field, state::Slot};
use crate::{
    ir::{Id, IntOp, Region, Type},
    unit::Reason,
};

impl Builder<'_> {
    pub(in crate::build) fn hash_length(&mut self, hash: Slot) -> Id {
        match self.virtual_pairs(hash) {
            Some(pairs) => self.word(pairs.len() / 2),
            None => {
                let hash = self.boxed(hash);
                self.load_field(hash, field(PAYLOAD + HashData::LENGTH, 4, Region::CALLS))
            }
        }
    }

    pub(super) fn hash_method(&mut self, name: &str, hash: Slot, args: &[Slot]) {
        match (name, args, self.virtual_pairs(hash)) {
            ("length" | "size" | "empty?", [], _) => {
                let length = self.hash_length(hash);
                self.finish_with_length(name, length);
            }
            (_, &[key @ Slot::Const(_), ref rest @ ..], Some(pairs)) if key.ty() == Type::SYMBOL => {
                let found = pairs.chunks(2).find(|pair| pair[0] == key).map(|pair| pair[1]);
                let result = match (name, rest) {
                    ("[]", []) => found.or(Some(Slot::NIL)),
                    ("fetch", [] | [_]) => found.or(rest.first().copied()),
                    ("key?" | "has_key?" | "include?" | "member?", []) => Some(Slot::Const(found.is_some().into())),
                    _ => None,
                };
                result.into_iter().for_each(|result| self.finish(result));
            }
            _ => {}
        }
    }

    /// Ends `empty?`, or a method that gives a length.
    pub(super) fn finish_with_length(&mut self, name: &str, length: Id) {
        let result = if name == "empty?" {
            self.equals(length, 0)
        } else {
            let length = self.tag(length);
            self.boxed(length)
        };
        self.finish_with(result);
    }

    pub(super) fn string_method(&mut self, name: &str, string: Slot, args: &[Slot]) {
        if !matches!(name, "bytesize" | "empty?" | "getbyte") {
            return;
        }
        let string = self.for_reading(string);
        let string = self.boxed(string);
        let length = self.load_field(string, field(offset_of!(StringLayout, length), 4, Region::STRING));
        match (name, args) {
            ("bytesize" | "empty?", []) => self.finish_with_length(name, length),
            ("getbyte", &[index]) => self.speculate(true, |this, otherwise| {
                let index = this.narrow(index, Type::FIXNUM, otherwise);
                let index = this.boxed(index);
                let index = this.untag(index);
                this.require_below(index, length, otherwise.because(Reason::Bounds));
                let bytes = this.load(string, offset_of!(StringLayout, bytes), Region::STRING);
                let address = this.int(IntOp::Add, bytes, index);
                let byte = this.load_field(address, field(0, 1, Region::STRING));
                let byte = this.tag(byte);
                this.finish(byte);
            }),
            _ => {}
        }
    }

    pub(super) fn range_method(&mut self, name: &str, range: Slot, args: &[Slot]) {
        if let Some(part) = ["begin", "end", "exclude_end?"].iter().position(|&part| part == name && args.is_empty()) {
            let parts = self.range_parts(range);
            self.finish(parts[part]);
        }
    }
}
