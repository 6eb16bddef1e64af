//! `MatchData`.

use vernacular_vm::Allocator;

use super::{
    Regexp,
    program::NamedGroup,
    program_of, quote,
    search::{Groups, Pattern, snapshot},
};
use crate::prelude::*;

/// A Ruby MatchData.
pub type Match = Gc<MatchData>;

/// The inside of a [`Match`].
#[derive(Clone)]
pub struct MatchData {
    /// A plain string becomes a regexp only if the program asks for that.
    pub pattern: Pattern,
    /// What was searched. It never changes while this is in use.
    pub subject: Str,
    /// Where the groups are.
    pub groups: Groups,
}

impl Native for MatchData {
    const NAME: &'static str = "MatchData";

    fn trace(&self, tracer: &mut Tracer) {
        tracer.visit(&self.subject);
        match self.pattern {
            Pattern::Regexp(regexp) => tracer.visit(&regexp),
            Pattern::Text(text) => tracer.visit(&text),
        }
    }
}

impl MatchData {
    /// The text of a group.
    #[inline]
    pub fn group(&self, vm: &Vm, number: usize) -> Option<Str> {
        self.groups.text(vm, self.subject, number)
    }

    /// The number of the group with a name, or an `IndexError`.
    pub fn number_named(&self, vm: &Vm, name: &[u8]) -> Result<usize> {
        let numbers = match self.pattern {
            Pattern::Regexp(regexp) => program_of(vm, regexp)?.numbers_of(vm, name),
            Pattern::Text(_) => None,
        };
        let numbers = numbers.ok_or_else(|| vm.index_error([b"undefined group name reference: ", name].concat()))?;
        Ok(self.groups.choose(numbers))
    }

    /// The number of the group that a string or symbol names. It is `None` for any other value.
    fn number_for(&self, vm: &Vm, name: Value) -> Result<Option<usize>> {
        match (name.as_symbol(), name.as_string()) {
            (Some(name), _) => self.number_named(vm, name.bytes(vm)).map(Some),
            (_, Some(name)) => self.number_named(vm, name.bytes()).map(Some),
            _ => Ok(None),
        }
    }

    /// Each name, and the groups that have it.
    fn names<'a>(&self, vm: &'a Vm) -> Result<impl Iterator<Item = (Str, &'a NamedGroup)> + use<'a>> {
        let program = if let Pattern::Regexp(regexp) = self.pattern { Some(program_of(vm, regexp)?) } else { None };
        Ok(program.into_iter().flat_map(move |it| it.names.iter().map(move |group| (it.name_string(vm, group), group))))
    }

    /// The text of each named group, by its name as a string or as a symbol.
    pub fn named_captures(&self, vm: &Vm, as_symbols: bool) -> Result<Hash> {
        let captures = vm.hash();
        for (name, group) in self.names(vm)? {
            let key = if as_symbols { vm.to_symbol(name.value())?.value() } else { name.value() };
            captures.insert(vm, key, self.group(vm, self.groups.choose(&group.numbers)))?;
        }
        Ok(captures)
    }
}

#[setup]
fn define_match_data(vm: &Vm) -> Result<()> {
    let class = vm.classes.match_data;
    class.edit().allocator = Allocator::Custom(|vm, class| {
        let empty = vm.string("").frozen();
        Ok(vm
            .wrap(class, MatchData { pattern: Pattern::Text(empty), subject: empty, groups: Groups::plain(0..0) })
            .value())
    });
    ["new", "allocate"].into_iter().try_for_each(|name| {
        let singleton = vm.singleton_class(class)?;
        let undefined = vernacular_vm::MethodBody::Undefined;
        vm.store_method(
            singleton,
            vm.new_method(singleton, vm.symbol(name), undefined, vernacular_vm::Visibility::Public),
        );
        Ok(())
    })
}

/// The MatchData for a search's outcome.
#[inline]
pub fn new(vm: &Vm, pattern: Pattern, subject: Str, groups: Groups) -> Match {
    let pattern = if let Pattern::Text(text) = pattern { Pattern::Text(snapshot(vm, text)) } else { pattern };
    vm.wrap(vm.classes.match_data, MatchData { pattern, subject: snapshot(vm, subject), groups })
}

/// The group that a name or an index stands for. A negative index counts from the last group.
#[inline]
pub fn number_from_either_end(vm: &Vm, found: &MatchData, which: Value) -> Result<Option<usize>> {
    if let Some(number) = found.number_for(vm, which)? {
        return Ok(Some(number));
    }
    Ok(match crate::support::to_i32(vm, which)? {
        index @ 0.. => Some(index as usize),
        index => found.groups.count().checked_add_signed(index as isize),
    })
}

/// The bytes of the group that a name or a number stands for, or an `IndexError` if there is no such group.
fn locate(vm: &Vm, this: Match, which: Value) -> Result<Option<std::ops::Range<usize>>> {
    let number = this.number_for(vm, which)?.map_or_else(|| vm.to_i64(which), |number| Ok(number as i64))?;
    match usize::try_from(number) {
        Ok(number) if number < this.groups.count() => Ok(this.groups.get(number)),
        _ => Err(vm.index_error(format!("index {number} out of matches"))),
    }
}

#[method(MatchData, "initialize_copy", private)]
fn initialize_copy(vm: &Vm, this: Match, original: Match) -> Result<Match> {
    vm.check_frozen(this)?;
    *this.edit() = original.data().clone();
    Ok(this)
}

#[method(MatchData, "[]")]
fn element(vm: &Vm, this: Match, which: Value, count: Option<Value>) -> Result {
    match count.and_then(Value::non_nil) {
        Some(count) => vm.call(to_a(vm, this), "[]", &[which, count]),
        None if which.as_range().is_some() => vm.call(to_a(vm, this), "[]", &[which]),
        None => Ok(number_from_either_end(vm, &this, which)?.and_then(|number| this.group(vm, number)).into()),
    }
}

#[method(MatchData, "values_at")]
fn values_at(vm: &Vm, this: Match, selectors: Args) -> Result<Array> {
    let values = vm.array(&[]);
    for &selector in selectors.iter() {
        match selector.as_range() {
            Some(_) => values.extend(crate::array::values_at(vm, to_a(vm, this), [selector][..].into())?.as_slice()),
            None => values.push(element(vm, this, selector, None)?),
        }
    }
    Ok(values)
}

#[method(MatchData, "to_a")]
fn to_a(vm: &Vm, this: Match) -> Array {
    this.groups.texts(vm, this.subject, 0)
}

#[method(MatchData, "captures", "deconstruct")]
fn captures(vm: &Vm, this: Match) -> Array {
    this.groups.texts(vm, this.subject, 1)
}

#[method(MatchData, "named_captures")]
fn named_captures(vm: &Vm, this: Match, keywords: Keywords) -> Result<Hash> {
    let [as_symbols] = keywords.only(vm, ["symbolize_names"])?;
    this.named_captures(vm, as_symbols.is_some_and(Value::is_truthy))
}

#[method(MatchData, "deconstruct_keys")]
fn deconstruct_keys(vm: &Vm, this: Match, keys: Value) -> Result<Hash> {
    let all = this.named_captures(vm, true)?;
    if keys.is_nil() {
        return Ok(all);
    }
    let (keys, chosen) = (keys.as_array().ok_or_else(|| vm.wrong_type(keys, "Array"))?, vm.hash());
    for key in keys.iter().take_while(|_| keys.len() <= all.len()) {
        let Some(text) = all.get(vm, vm.convert::<Symbol>(key)?)? else { break };
        chosen.insert(vm, key, text)?;
    }
    Ok(chosen)
}

#[method(MatchData, "names")]
fn names(vm: &Vm, this: Match) -> Result<Array> {
    Ok(vm.array_from(this.names(vm)?.map(|(name, _)| name)))
}

#[method(MatchData, "regexp")]
fn regexp(vm: &Vm, this: Match) -> Result<Regexp> {
    let regexp = match this.pattern {
        Pattern::Regexp(regexp) => regexp,
        Pattern::Text(text) => super::new(vm, quote(vm, text), 0)?,
    };
    this.edit().pattern = Pattern::Regexp(regexp);
    Ok(regexp)
}

#[method(MatchData, "string")]
fn string(_: &Vm, this: Match) -> Str {
    this.subject
}

#[method(MatchData, "size", "length")]
fn size(_: &Vm, this: Match) -> usize {
    this.groups.count()
}

#[method(MatchData, "to_s")]
fn to_s(vm: &Vm, this: Match) -> Option<Str> {
    this.group(vm, 0)
}

/// `` $` ``
#[method(MatchData, "pre_match")]
pub fn pre_match(vm: &Vm, this: Match) -> Str {
    this.subject.slice(vm, 0..this.groups.whole().start)
}

/// `$'`
#[method(MatchData, "post_match")]
pub fn post_match(vm: &Vm, this: Match) -> Str {
    this.subject.slice(vm, this.groups.whole().end..this.subject.len())
}

#[method(MatchData, "match")]
fn text(vm: &Vm, this: Match, which: Value) -> Result<Option<Str>> {
    Ok(locate(vm, this, which)?.map(|range| this.subject.slice(vm, range)))
}

#[method(MatchData, "match_length")]
fn text_length(vm: &Vm, this: Match, which: Value) -> Result<Option<usize>> {
    Ok(locate(vm, this, which)?.map(|range| this.subject.count_chars(range)))
}

#[method(MatchData, "bytebegin")]
fn byte_begin(vm: &Vm, this: Match, which: Value) -> Result<Option<usize>> {
    Ok(locate(vm, this, which)?.map(|range| range.start))
}

#[method(MatchData, "byteend")]
fn byte_end(vm: &Vm, this: Match, which: Value) -> Result<Option<usize>> {
    Ok(locate(vm, this, which)?.map(|range| range.end))
}

#[method(MatchData, "begin")]
fn begin(vm: &Vm, this: Match, which: Value) -> Result<Option<usize>> {
    Ok(byte_begin(vm, this, which)?.map(|offset| this.subject.char_index(offset)))
}

#[method(MatchData, "end")]
fn end(vm: &Vm, this: Match, which: Value) -> Result<Option<usize>> {
    Ok(byte_end(vm, this, which)?.map(|offset| this.subject.char_index(offset)))
}

fn ends(vm: &Vm, this: Match, which: Value, measure: impl Fn(usize) -> usize) -> Result<Array> {
    let pair =
        locate(vm, this, which)?.map(|range| [range.start, range.end].map(|at| Value::fixnum(measure(at) as i64)));
    Ok(vm.array(&pair.unwrap_or_default()))
}

#[method(MatchData, "byteoffset")]
fn byte_offset(vm: &Vm, this: Match, which: Value) -> Result<Array> {
    ends(vm, this, which, |offset| offset)
}

#[method(MatchData, "offset")]
fn offset(vm: &Vm, this: Match, which: Value) -> Result<Array> {
    ends(vm, this, which, |offset| this.subject.char_index(offset))
}

#[method(MatchData, "==", "eql?")]
fn equals(vm: &Vm, this: Match, other: Value) -> Result<bool> {
    let Some(other) = other.downcast::<MatchData>() else { return Ok(false) };
    Ok(this.groups == other.groups
        && this.subject.equals(other.subject)
        && super::equals(vm, regexp(vm, this)?, regexp(vm, other)?.value())?)
}

#[method(MatchData, "hash")]
fn hash(vm: &Vm, this: Match) -> Value {
    vm.hash_of((this.subject.bytes(), &this.groups))
}

#[method(MatchData, "inspect")]
fn inspect(vm: &Vm, this: Match) -> Result<Str> {
    let out = vm.string("#<MatchData");
    for number in 0..this.groups.count() {
        let name = this.names(vm)?.find(|(_, group)| group.numbers.contains(&number)).map(|(name, _)| name.to_string());
        let label = if number == 0 { String::new() } else { name.unwrap_or_else(|| number.to_string()) + ":" };
        out.push_bytes(format!(" {label}").as_bytes());
        out.append(vm, vm.inspect(this.group(vm, number))?)?;
    }
    out.push_bytes(b">");
    Ok(out)
}
