//! The primitives that the compiler calls for the rarer parts of the language.
