//! `Symbol`.
