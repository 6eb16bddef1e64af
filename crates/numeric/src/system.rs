//! The functions of the system's maths library that Rust's standard library lacks, or computes in its own way.
#![allow(unsafe_code)]

use std::ffi::c_int;

// SAFETY: these are the C library's signatures, and each function accepts every value of its arguments.
unsafe extern "C" {
    pub safe fn acosh(x: f64) -> f64;
    pub safe fn asinh(x: f64) -> f64;
    pub safe fn atanh(x: f64) -> f64;
    pub safe fn erf(x: f64) -> f64;
    pub safe fn erfc(x: f64) -> f64;
    pub safe fn tgamma(x: f64) -> f64;
    pub safe fn lgamma_r(x: f64, sign: &mut c_int) -> f64;
    #[link_name = "frexp"]
    safe fn c_frexp(x: f64, exponent: &mut c_int) -> f64;
    #[link_name = "ldexp"]
    safe fn c_ldexp(x: f64, exponent: c_int) -> f64;
}

/// `Math.frexp(x)`.
#[inline]
pub fn frexp(x: f64) -> (f64, i32) {
    let mut exponent = 0;
    (c_frexp(x, &mut exponent), exponent)
}

/// `Math.ldexp(x, exponent)`.
#[inline]
pub fn ldexp(x: f64, exponent: i32) -> f64 {
    c_ldexp(x, exponent)
}
