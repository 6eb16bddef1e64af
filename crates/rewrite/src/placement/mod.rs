//! The one way to put an expression in place of another, so that it acts as one expression, with parentheses only
//! where they are needed. A [`Shape`] says how tightly code holds together, a [`Slot`] what its place demands, and
//! [`Slot::wrap`] what to put around it. Sigils, the holes of templates and whole matches all go through that.

mod expression;
mod shape;
mod sigils;
mod slot;

pub use expression::Expression;
pub(crate) use expression::line_padding;
pub(crate) use shape::{Level, Shape};
pub(crate) use slot::{Role, Slot, Wrap, is_expression};
