//! The primitives that the compiler calls for the rarer parts of the language.

pub mod class_variables;
mod defined;
mod definitions;
mod literals;
mod matching;
