//! What `Enumerable` and `Enumerator` need from Rust.
