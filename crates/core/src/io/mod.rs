//! `IO`, `File` and `Dir`.
