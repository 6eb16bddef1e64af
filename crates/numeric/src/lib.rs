//! Ruby's arithmetic and number printing, shared by the constant folder and the VM so that they cannot disagree.
//!
//! There are two levels. [`int`], [`big`], [`float`], [`parse`] and [`math`] work on bare machine numbers and
//! [`BigInt`]s, for callers that have their own representation of values. [`Number`] builds Ruby's numeric tower
//! on them: it coerces mixed operands and keeps integers in their smallest form.
//!
//! ```
//! use vernacular_numeric::{BinaryOp, Limit, Number};
//!
//! let half = Number::Int(2).binary(BinaryOp::Pow, &Number::Int(-1), Limit::RUBY)?;
//! assert_eq!(half.inspect(), "(1/2)");
//! # Ok::<(), vernacular_numeric::Error>(())
//! ```

mod arithmetic;
pub mod big;
mod error;
pub mod float;
mod huge;
pub mod int;
pub mod math;
mod number;
pub mod parse;
pub mod print;
mod rational;
mod rounding;
mod system;
pub mod twister;

pub use arithmetic::BinaryOp;
pub use error::{Error, Limit, Result};
pub use num_bigint::{BigInt, Sign};
pub use number::Number;
pub use rational::Rational;
pub use rounding::Rounding;
