//! `Proc`, `Method` and `Binding`.
