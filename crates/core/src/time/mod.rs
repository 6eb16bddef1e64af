//! `Time`.
