//! `String`.
