//! `Random`, and `Kernel#rand`.

use num_bigint::BigUint;
use num_traits::Signed;
use smallvec::SmallVec;
use vernacular_numeric::{
    BigInt, BinaryOp, Sign,
    twister::{Twister, WORDS},
};
use vernacular_vm::Allocator;

use super::{Whole, big, operators::binary, to_big};
use crate::{prelude::*, system::errno};

const ONE: Value = Value::fixnum(1);

/// The inside of a Ruby Random.
#[derive(Clone, Default)]
pub struct Generator {
    seed: BigInt,
    /// It is seeded on first use, unless a program seeds it first.
    twister: Option<Box<Twister>>,
}

impl Native for Generator {
    const NAME: &'static str = "Random";
}

impl Generator {
    fn seeded(seed: BigInt) -> Generator {
        Generator { twister: Some(Box::new(Twister::new(seed.magnitude()))), seed }
    }
}

fn twister<'a>(vm: &Vm, generator: Gc<Generator>) -> Result<&'a mut Twister> {
    match &mut generator.edit().twister {
        Some(twister) => Ok(twister),
        None => {
            *generator.edit() = Generator::seeded(new_seed(vm, Value::NIL)?);
            twister(vm, generator)
        }
    }
}

/// Has the default generator take a new seed, as it must in a forked process.
pub fn forget_seed(vm: &Vm) {
    vm.state::<Generator>().edit().twister = None;
}

/// Where random bits come from.
#[derive(Clone, Copy)]
enum Source {
    Twister(Gc<Generator>),
    /// Any object with a `bytes` method.
    Object(Value),
}

impl Source {
    /// The `Random` class stands for the default generator.
    fn of(vm: &Vm, value: Value) -> Source {
        match value.downcast() {
            Some(generator) => Source::Twister(generator),
            None if value.as_class().is_some_and(|class| class.inherits(vm.classes.random)) => Source::default(vm),
            None => Source::Object(value),
        }
    }

    fn default(vm: &Vm) -> Source {
        Source::Twister(vm.state())
    }

    fn word(self, vm: &Vm) -> Result<u32> {
        match self {
            Source::Twister(generator) => Ok(twister(vm, generator)?.word()),
            Source::Object(object) => {
                let bytes: Str = vm.convert(vm.call(object, "bytes", &[Value::fixnum(4)])?)?;
                let fault = if bytes.len() < 4 { "short" } else { "long" };
                let word = bytes.bytes().try_into().map_err(|_| vm.range_error(format!("random data too {fault}")))?;
                Ok(u32::from_le_bytes(word))
            }
        }
    }

    /// A float from 0 to 1.
    fn fraction(self, vm: &Vm, exclusive: bool) -> Result<f64> {
        let (high, low) = (u128::from(self.word(vm)?), u128::from(self.word(vm)?));
        let units = if exclusive { high >> 5 << 26 | low >> 6 } else { ((high << 32 | low) * (1 << 53 | 1)) >> 64 };
        Ok(units as u64 as f64 / (1u64 << 53) as f64)
    }

    /// A number no greater than `most`. Both are words, highest first, with no leading zeros.
    fn words_up_to(self, vm: &Vm, most: &[u32]) -> Result<SmallVec<[u32; 4]>> {
        let (mut drawn, mut at_bound) = (SmallVec::new(), true);
        while let Some(&bound) = most.get(drawn.len()) {
            let word = self.word(vm)? & if drawn.is_empty() { u32::MAX >> bound.leading_zeros() } else { u32::MAX };
            if at_bound && word > bound {
                drawn.clear();
            } else {
                at_bound &= word == bound;
                drawn.push(word);
            }
        }
        Ok(drawn)
    }

    #[inline]
    fn up_to(self, vm: &Vm, most: u64) -> Result<u64> {
        if let (Source::Twister(generator), Ok(most @ 1..)) = (self, u32::try_from(most)) {
            let (twister, mask) = (twister(vm, generator)?, u32::MAX >> most.leading_zeros());
            return Ok(std::iter::repeat_with(|| twister.word() & mask).find(|&word| word <= most).unwrap_or(0).into());
        }
        let words = [(most >> 32) as u32, most as u32];
        let drawn = self.words_up_to(vm, &words[most.leading_zeros() as usize / 32..])?;
        Ok(drawn.iter().fold(0, |sum, &word| sum << 32 | u64::from(word)))
    }

    /// An Integer from 0 to `most`, unless that is negative.
    fn integer(self, vm: &Vm, most: Value) -> Result<Option<Value>> {
        if let Some(most @ 0..) = most.as_fixnum() {
            return Ok(Some(Value::fixnum(self.up_to(vm, most as u64)? as i64)));
        }
        let Some(most) = big(most).filter(|most| !most.is_negative()) else { return Ok(None) };
        let drawn = self.words_up_to(vm, &most.iter_u32_digits().rev().collect::<Vec<_>>())?;
        Ok(Some(vm.big_integer(BigInt::new(Sign::Plus, drawn.into_iter().rev().collect()))))
    }

    fn in_range(self, vm: &Vm, range: Range) -> Result<Option<Value>> {
        if range.begin.is_nil() || range.end.is_nil() {
            return Err(out_of_domain(vm));
        }
        let Some(width) = vm.try_call(range.end, "-", &[range.begin])? else { return Ok(None) };
        let whole = if width.as_float().is_some() { None } else { vm.try_call(width, "to_int", &[])? };
        let offset = match whole.filter(|whole| whole.is_integer()) {
            Some(whole) => {
                self.integer(vm, if range.exclusive { binary(vm, whole, BinaryOp::Sub, ONE)? } else { whole })?
            }
            None if !vm.is_a(width, vm.classes.numeric) => None,
            None => match vm.to_f64(width)? {
                width if width.is_finite() && width > 0.0 => {
                    Some(vm.float(self.fraction(vm, range.exclusive)? * width))
                }
                width if width.is_finite() => (width == 0.0 && !range.exclusive).then(|| vm.float(0.0)),
                // The width overflows, so work with halves.
                _ => {
                    let (low, high) = (finite(vm, range.begin)? / 2.0, finite(vm, range.end)? / 2.0);
                    let centred = (self.fraction(vm, range.exclusive)? - 0.5) * (high - low) * 2.0;
                    return Ok((high > low).then(|| vm.float(centred + (high + low))));
                }
            },
        };
        offset.map(|offset| vm.call(range.begin, "+", &[offset])).transpose()
    }

    /// A number below a limit or in a range, unless there is none.
    fn number(self, vm: &Vm, limit: Value) -> Result<Option<Value>> {
        if let Some(range) = limit.as_range() {
            return self.in_range(vm, range);
        }
        if limit.as_float().is_some() {
            let limit = finite(vm, limit)?;
            return (limit > 0.0).then(|| Ok(vm.float(self.fraction(vm, true)? * limit))).transpose();
        }
        self.integer(vm, binary(vm, vm.to_integer(limit)?, BinaryOp::Sub, ONE)?)
    }

    fn number_or_fraction(self, vm: &Vm, limit: Option<Value>) -> Result {
        let number = limit.map(|limit| self.number(vm, limit)).transpose()?.flatten();
        number.map_or_else(|| self.fraction(vm, true).into_value(vm), Ok)
    }
}

fn out_of_domain(vm: &Vm) -> Raised {
    errno::raise(vm, libc::EDOM, b"")
}

fn finite(vm: &Vm, value: Value) -> Result<f64> {
    Some(vm.to_f64(value)?).filter(|float| float.is_finite()).ok_or_else(|| out_of_domain(vm))
}

/// An index below `count`, as `shuffle` and `sample` draw it from their `random:` argument or the default generator.
pub fn index_below(vm: &Vm, random: Option<Value>, count: usize) -> Result<usize> {
    let object = match random.map_or_else(|| Source::default(vm), |random| Source::of(vm, random)) {
        Source::Object(object) if count > 1 => object,
        source => return Ok(source.up_to(vm, count.saturating_sub(1) as u64)? as usize),
    };
    let index = vm.to_i64(vm.to_integer(vm.call(object, "rand", &[count.into_value(vm)?])?)?)?;
    let fault = if index < 0 { "small" } else { "big" };
    let index_in_range = usize::try_from(index).ok().filter(|&index| index < count);
    index_in_range.ok_or_else(|| vm.range_error(format!("random number too {fault} {index}")))
}

#[setup]
fn define(vm: &Vm) -> Result<()> {
    let formatter = vm.define_module("Random::Formatter");
    let base = vm.define_class("Random::Base", vm.classes.object);
    base.edit().allocator = Allocator::Undefined;
    vm.set_superclass(vm.classes.random, base);
    vm.classes.random.edit().allocator =
        Allocator::Custom(|vm, class| Ok(vm.wrap(class, Generator::default()).value()));
    vm.include(base, formatter)?;
    vm.include(vm.singleton_class(base)?, formatter)
}

/// The generator of an instance, or the default one for the class.
fn generator(vm: &Vm, this: Value) -> Gc<Generator> {
    this.downcast().unwrap_or_else(|| vm.state())
}

#[method(Random, private)]
fn initialize(vm: &Vm, this: Gc<Generator>, seed: Option<Value>) -> Result<()> {
    vm.check_frozen(this)?;
    let seed = seed.map_or_else(|| new_seed(vm, Value::NIL), |seed| to_big(vm, seed))?;
    *this.edit() = Generator::seeded(seed);
    Ok(())
}

#[method(Random, private)]
fn initialize_copy(vm: &Vm, this: Gc<Generator>, original: Gc<Generator>) -> Result<Gc<Generator>> {
    vm.check_frozen(this)?;
    *this.edit() = Generator::clone(&original);
    Ok(this)
}

#[method(Random)]
#[method(Random, singleton)]
#[method(Random::Formatter)]
fn rand(vm: &Vm, this: Value, limit: Option<Value>) -> Result {
    let source = Source::of(vm, this);
    let Some(limit) = limit else { return source.fraction(vm, true).into_value(vm) };
    match limit.non_nil().map(|limit| source.number(vm, limit)).transpose()?.flatten() {
        Some(number) => Ok(number),
        None if limit.as_float() == Some(0.0) => source.fraction(vm, true).into_value(vm),
        None => Err(vm.argument_error(format!("invalid argument - {}", vm.to_s(limit)?))),
    }
}

#[method(Random::Formatter)]
fn random_number(vm: &Vm, this: Value, limit: Option<Value>) -> Result {
    let limit = limit.and_then(Value::non_nil);
    if let Some(limit) = limit.filter(|limit| limit.as_range().is_none())
        && !vm.responds_to(limit, "to_int", true)?
    {
        return Err(vm.argument_error(format!("invalid argument - {}", vm.to_s(limit)?)));
    }
    Source::of(vm, this).number_or_fraction(vm, limit)
}

#[method(Kernel, "rand", module_function)]
fn kernel_rand(vm: &Vm, _: Value, limit: Option<Value>) -> Result {
    let source = Source::default(vm);
    let limit = match limit.filter(|limit| limit.is_truthy()) {
        Some(limit) if let Some(range) = limit.as_range() => return source.in_range(vm, range).into_value(vm),
        Some(limit) if limit.as_fixnum().is_some_and(i64::is_positive) => Some(limit),
        Some(limit) => Some(vm.big_integer(to_big(vm, limit)?.abs())),
        None => None,
    };
    source.number_or_fraction(vm, limit)
}

#[method(Kernel, module_function)]
#[method(Random, singleton)]
fn srand(vm: &Vm, _: Value, new_seed: Option<Value>) -> Result<BigInt> {
    let old_seed = seed(vm, Value::NIL)?;
    initialize(vm, vm.state(), new_seed)?;
    Ok(old_seed)
}

#[method(Random)]
#[method(Random, singleton)]
fn seed(vm: &Vm, this: Value) -> Result<BigInt> {
    twister(vm, generator(vm, this))?;
    Ok(generator(vm, this).seed.clone())
}

fn byte_count(vm: &Vm, count: i64) -> Result<usize> {
    let count = usize::try_from(count).map_err(|_| vm.argument_error("negative string size (or size too big)"))?;
    vm.check_length(count, Str::MAX_LENGTH, "string")
}

#[method(Random)]
#[method(Random, singleton)]
fn bytes(vm: &Vm, this: Value, ToInt(count): ToInt) -> Result<Str> {
    let (count, twister) = (byte_count(vm, count)?, twister(vm, generator(vm, this))?);
    let bytes: Vec<_> = std::iter::repeat_with(|| twister.word().to_le_bytes()).flatten().take(count).collect();
    Ok(vm.string_in(bytes, Encoding::BINARY))
}

#[method(Random, singleton)]
fn urandom(vm: &Vm, _: Value, ToInt(count): ToInt) -> Result<Str> {
    let mut bytes = vec![0; byte_count(vm, count)?];
    getrandom::fill(&mut bytes).map_err(|error| vm.runtime_error(format!("failed to get urandom: {error}")))?;
    Ok(vm.string_in(bytes, Encoding::BINARY))
}

#[method(Random, singleton)]
fn new_seed(vm: &Vm, this: Value) -> Result<BigInt> {
    Ok(BigInt::from_bytes_le(Sign::Plus, urandom(vm, this, ToInt(16))?.bytes()))
}

#[method(Random, "==")]
fn equal(vm: &Vm, this: Gc<Generator>, other: Value) -> bool {
    let is_same = |other: Gc<Generator>| this.seed == other.seed && this.twister == other.twister;
    vm.class_of(this).real() == vm.class_of(other).real() && other.downcast().is_some_and(is_same)
}

#[method(Random, private)]
#[method(Random, singleton, private)]
fn state(vm: &Vm, this: Value) -> Result<BigInt> {
    Ok(BigUint::from_slice(&twister(vm, generator(vm, this))?.state).into())
}

/// One more than the number of words that are ready.
#[method(Random, private)]
#[method(Random, singleton, private)]
fn left(vm: &Vm, this: Value) -> Result<usize> {
    Ok(WORDS + 1 - twister(vm, generator(vm, this))?.used)
}

#[method(Random, private)]
fn marshal_dump(vm: &Vm, this: Value) -> Result<Array> {
    Ok(vm.array(&[state(vm, this).into_value(vm)?, left(vm, this).into_value(vm)?, seed(vm, this).into_value(vm)?]))
}

#[method(Random, private)]
fn marshal_load(vm: &Vm, this: Gc<Generator>, parts: Array) -> Result<Gc<Generator>> {
    vm.check_frozen(this)?;
    if !(1..=3).contains(&parts.len()) {
        return Err(vm.argument_error("wrong dump data"));
    }
    let left = vm.to_i64(parts.get(1).unwrap_or(ONE))?;
    if !(1..=WORDS as i64).contains(&left) {
        return Err(vm.argument_error("wrong value"));
    }
    let mut twister = Twister { state: [0; WORDS], used: WORDS + 1 - left as usize };
    let Whole(words) = vm.convert(parts.at(0))?;
    twister.state.iter_mut().zip(words.iter_u32_digits()).for_each(|(slot, word)| *slot = word);
    let seed = to_big(vm, parts.get(2).unwrap_or(Value::fixnum(0)))?;
    *this.edit() = Generator { seed, twister: Some(Box::new(twister)) };
    Ok(this)
}

/// Sixteen bytes as a UUID, with the bits for its version and variant set.
#[primitive]
fn random_uuid(vm: &Vm, bytes: Str, ToInt(version): ToInt) -> Result<Str> {
    let mut bytes: [u8; 16] = bytes.bytes().try_into().map_err(|_| vm.range_error("a UUID needs 16 random bytes"))?;
    (bytes[6], bytes[8]) = (bytes[6] & 0x0f | (version as u8) << 4, bytes[8] & 0x3f | 0x80);
    let digits = format!("{:032x}", u128::from_be_bytes(bytes));
    Ok(super::ascii(vm, [0..8, 8..12, 12..16, 16..20, 20..32].map(|group| &digits[group]).join("-")))
}
