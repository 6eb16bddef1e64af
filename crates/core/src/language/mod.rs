//! The primitives that the compiler calls for the rarer parts of the language.

mod defined;
mod definitions;
mod literals;
mod matching;
