//! `Hash`.
