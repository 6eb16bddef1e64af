//! `require` and its kin.
