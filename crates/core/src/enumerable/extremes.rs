//! `min(count)`, `max_by(count)` and their kin, in time linear in the elements and memory linear in the count.
//!
//! Candidates gather until there are four times as many as are wanted, and then a quickselect drops the worst. Ties
//! fall as they do in CRuby.

use std::{
    cell::Cell,
    cmp::Ordering::{self, Equal, Greater},
};

use super::{
    each_element,
    order::{compare_with, sort_by_keys},
};
use crate::{prelude::*, support::append};

/// The elements whose keys are furthest to one side so far.
pub struct Extremes<'a> {
    vm: &'a Vm,
    count: usize,
    side: Ordering,
    comparator: Block,
    keys: Array,
    elements: Array,
    /// Enough keys are at least this good, so only a better one is a candidate.
    threshold: Cell<Option<Value>>,
}

impl<'a> Extremes<'a> {
    /// Starts to look for `count` elements, by way of the block if there is one.
    pub fn new(vm: &'a Vm, count: Value, side: Ordering, comparator: Block) -> Result<Extremes<'a>> {
        let count = vm.to_i64(count)?;
        let count = usize::try_from(count).map_err(|_| vm.argument_error(format!("negative size ({count})")))?;
        let (keys, elements) = (vm.array(&[]), vm.array(&[]));
        Ok(Extremes { vm, count, side, comparator, keys, elements, threshold: Cell::new(None) })
    }

    /// Considers an element.
    pub fn offer(&self, key: Value, element: Value) -> Result<()> {
        let is_better = |threshold| Ok(compare_with(self.vm, key, threshold, self.comparator)? == self.side);
        if self.count > 0 && self.threshold.get().map_or(Ok(true), is_better)? {
            append(self.vm, self.keys, key)?;
            append(self.vm, self.elements, element)?;
            if self.keys.len() / 4 >= self.count {
                self.drop_worst()?;
            }
        }
        Ok(())
    }

    fn swap(&self, first: usize, second: usize) {
        self.keys.edit().swap(first, second);
        self.elements.edit().swap(first, second);
    }

    /// Puts the better keys of a range first and then those that tie with its middle one, and says where the ties are.
    fn partition(&self, range: std::ops::Range<usize>) -> Result<std::ops::Range<usize>> {
        let last = range.end - 1;
        self.swap(range.start.midpoint(last), last);
        let (mut better, mut next, mut ties) = (range.start, range.start, last);
        while next < ties {
            let order = compare_with(self.vm, self.keys.at(next as i64), self.keys.at(last as i64), self.comparator)?;
            if order == Equal {
                ties -= 1;
                self.swap(next, ties);
                continue;
            }
            if order == self.side {
                self.swap(next, better);
                better += 1;
            }
            next += 1;
        }
        let moves = (better..).zip((ties..range.end).rev());
        moves.take_while(|(to, from)| to < from).for_each(|(to, from)| self.swap(to, from));
        Ok(better..better + range.end - ties)
    }

    fn drop_worst(&self) -> Result<()> {
        let mut unsettled = 0..self.keys.len();
        while self.keys.len() > self.count {
            let ties = self.partition(unsettled.clone())?;
            if self.count < ties.start {
                unsettled.end = ties.start;
            } else if self.count > ties.end {
                unsettled.start = ties.end;
            } else {
                self.threshold.set(self.keys.get(ties.start));
                self.keys.truncate(self.count);
                self.elements.truncate(self.count);
            }
        }
        Ok(())
    }

    /// The elements, furthest first.
    pub fn finish(&self) -> Result<Array> {
        self.drop_worst()?;
        let ordered = sort_by_keys(self.vm, self.elements, self.keys, self.comparator)?;
        if self.side == Greater {
            ordered.edit().reverse();
        }
        Ok(ordered)
    }

    /// The furthest of a collection's elements, by the keys that `key_of` gives them.
    pub fn among(&self, collection: Value, key_of: impl Fn(Value) -> Result) -> Result<Array> {
        if self.count > 0 {
            each_element(self.vm, collection, |element| self.offer(key_of(element)?, element))?;
        }
        self.finish()
    }
}

/// `min_by(count)` if the side is -1, and `max_by(count)` if it is 1.
#[primitive]
fn extremes_by(vm: &Vm, collection: Value, count: Value, ToInt(side): ToInt, block: Block) -> Result<Array> {
    Extremes::new(vm, count, side.cmp(&0), Block::NONE)?.among(collection, |element| block.call(vm, &[element]))
}
