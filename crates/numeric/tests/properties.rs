//! Laws that hold for all numbers, tried on seeded samples, and the limits.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use vernacular_numeric::{BigInt, BinaryOp, Error, Limit, Number, Rational, Rounding, big, float, int, math, parse};

fn word() -> impl Strategy<Value = i64> {
    prop_oneof![any::<i64>(), -70..70i64, Just(i64::MIN), Just(i64::MAX)]
}

fn finite() -> impl Strategy<Value = f64> {
    any::<u64>().prop_map(f64::from_bits).prop_filter("finite", |value| value.is_finite())
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn words_agree_with_big_integers(a in word(), b in word()) {
        for op in ["+", "-", "*", "/", "%", "**", "&", "|", "^", "<<", ">>"].map(|name| BinaryOp::from_name(name).unwrap()) {
            let limit = Limit(10_000);
            prop_assert_eq!(Number::Int(a).binary(op, &b.into(), limit), op.on_integers(&a.into(), &b.into(), limit));
        }
        prop_assert_eq!(u64::from(int::bit_length(a)), big::bit_length(&a.into()));
        prop_assert_eq!(int::cmp_float(a, a as f64), big::cmp_float(&a.into(), a as f64));
    }

    #[test]
    fn modular_powers_agree_with_big_integers(base in word(), exponent in 0..i64::MAX, modulus in 1..i64::MAX, shift in 0..63u32) {
        let (exponent, modulus) = (exponent >> shift, (modulus >> shift).max(1));
        let expected = big::pow_mod(&base.into(), &exponent.into(), &modulus.into())?;
        prop_assert_eq!(int::pow_mod(base, exponent, modulus).map(BigInt::from), Some(expected));
    }

    #[test]
    fn the_simplest_fraction_for_a_float_is_close_and_no_longer(value in 1e-9..1e9f64) {
        let (exact, simplest) = (Rational::from_f64(value)?, Rational::simplest_for(value)?);
        prop_assert!((&exact - &simplest).abs() < Rational::from_f64(value.next_up() - value)?);
        prop_assert!(simplest.denominator() <= exact.denominator());
    }

    #[test]
    fn a_printed_float_reads_back(value in finite()) {
        prop_assert_eq!(parse::float(float::to_string(value).as_bytes()).map(f64::to_bits), Some(value.to_bits()));
    }

    #[test]
    fn a_float_survives_being_a_rational(value in finite(), subnormal in 0..1u64 << 52) {
        for value in [value, f64::from_bits(subnormal)] {
            prop_assert_eq!(Rational::from_f64(value)?.to_f64(), value);
        }
    }

    #[test]
    fn big_integers_round_like_machine_ones(value: i128, shift in 0..127u32) {
        prop_assert_eq!(big::to_f64(&(value >> shift).into()), (value >> shift) as f64);
    }

    #[test]
    fn integers_read_back_in_any_radix(value: i128, radix in 2..=36u32) {
        let value = BigInt::from(value);
        prop_assert_eq!(parse::integer(value.to_str_radix(radix).as_bytes(), Some(radix)), Some(value.into()));
    }

    #[test]
    fn strict_and_lenient_reading_agree(text in "[0-9_.eE+ -]{0,8}") {
        if let Some(value) = parse::float(text.as_bytes()) {
            prop_assert_eq!(value, parse::to_f(text.as_bytes()));
        }
    }
}

#[test]
fn huge_results_are_refused_before_they_are_computed() {
    let limit = Limit(1000);
    let apply = |a: i64, op, b: i64| Number::Int(a).binary(op, &b.into(), limit);
    assert_eq!(apply(2, BinaryOp::Pow, 999).map(|power| power.bits()), Ok(1000));
    assert_eq!(apply(2, BinaryOp::Pow, 1000), Err(Error::TooLarge));
    assert_eq!(apply(9, BinaryOp::Pow, -i64::MAX), Err(Error::TooLarge));
    assert_eq!(apply(1, BinaryOp::Shl, i64::MAX), Err(Error::TooLarge));
    assert_eq!(Number::Int(1).round(i32::MIN, Rounding::Ceil, limit), Err(Error::TooLarge));
    assert_eq!(Number::Int(1).round(i32::MIN, Rounding::HalfUp, limit), Ok(Number::Int(0)));
    assert_eq!(parse::to_r(b"1e999999", limit), Err(Error::TooLarge));
}

#[test]
fn math_keeps_to_its_domains() {
    for (name, outside) in
        [("acos", 1.5), ("acosh", 0.5), ("atanh", -2.0), ("gamma", -3.0), ("log", -1.0), ("log1p", -2.0)]
    {
        assert_eq!(math::call(name, &[outside.into()]), Some(Err(Error::MathDomain(name))));
    }
    assert_eq!(math::call("gamma", &[6.into()]), Some(Ok(120.0)));
    assert_eq!(math::call("log2", &[(BigInt::ONE << 2000u32).into()]), Some(Ok(2000.0)));
    assert_eq!(math::call("sqrt", &[]), None);
}

#[test]
fn literals_are_ruby_source() {
    let third = Rational::new((-1).into(), 3.into()).unwrap();
    let values = [third.into(), Rational::from(BigInt::ONE).into(), Number::Float(1e20), f64::NEG_INFINITY.into()];
    assert_eq!(values.map(|value| value.literal()), ["-1/3r", "1r", "1.0e+20", "-::Float::INFINITY"]);
}
