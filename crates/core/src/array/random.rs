//! Shuffling and sampling. They draw the same random numbers as CRuby, so a seed gives the same results.

use rustc_hash::FxHashMap;

use super::{copy, non_negative};
use crate::{numeric::random::index_below, prelude::*};

/// Up to this many samples are drawn by their rank among the elements that are left.
const FEW: usize = 10;

#[method(Array, "shuffle")]
fn shuffle(vm: &Vm, this: Array, keywords: Keywords) -> Result<Array> {
    shuffle_in_place(vm, copy(vm, this), keywords)
}

#[method(Array, "shuffle!")]
fn shuffle_in_place(vm: &Vm, this: Array, keywords: Keywords) -> Result<Array> {
    let ([random], length) = (keywords.only(vm, ["random"])?, this.len());
    vm.check_frozen(this)?;
    for last in (1..length).rev() {
        let chosen = index_below(vm, random, last + 1)?;
        if this.len() != length {
            return Err(vm.runtime_error("modified during shuffle"));
        }
        this.edit().swap(last, chosen);
    }
    Ok(this)
}

#[method(Array, "sample")]
fn sample(vm: &Vm, this: Array, count: Option<ToInt>, keywords: Keywords) -> Result {
    let ([random], length) = (keywords.only(vm, ["random"])?, this.len());
    let Some(ToInt(count)) = count else { return Ok(this.get(index_below(vm, random, length)?).into()) };
    let count = non_negative(vm, count, "negative sample number")?.min(length);
    let (mut indexes, mut ascending, mut swapped) = (Vec::new(), Vec::new(), FxHashMap::default());
    for taken in 0..count {
        let rank = index_below(vm, random, length - taken)?;
        if count <= FEW {
            let index = ascending.iter().fold(rank, |index, &earlier| index + usize::from(earlier <= index));
            ascending.insert(index - rank, index);
            indexes.push(index);
        } else {
            // The start of a shuffle, which records only the places that it has changed.
            let displaced = swapped.get(&taken).copied().unwrap_or(taken);
            indexes.push(swapped.insert(taken + rank, displaced).unwrap_or(taken + rank));
        }
    }
    Ok(vm.array_from(indexes.into_iter().filter_map(|index| this.get(index))).value())
}
