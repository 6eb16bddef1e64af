//! `Module` and `Class`.
