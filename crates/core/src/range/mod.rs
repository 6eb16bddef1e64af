//! `Range`.
