//! The bundled modifiers that are written in Rust. Their descriptions and examples are in `modifiers/`.

mod date_sigil;
mod evaluator;
mod fold_constants;
mod number_methods;
mod number_sigil;
mod rbs_comments;
mod typed_methods;
mod uri_sigil;

pub(crate) use date_sigil::DateSigil;
pub(crate) use fold_constants::FoldConstants;
pub(crate) use number_sigil::NumberSigil;
pub(crate) use rbs_comments::RbsComments;
pub(crate) use typed_methods::{TypedParams, TypedReturns};
pub(crate) use uri_sigil::UriSigil;

/// The name and fingerprint of a modifier that has no settings.
macro_rules! named {
    ($name:literal) => {
        fn name(&self) -> &str {
            $name
        }

        fn fingerprint(&self) -> &str {
            env!("CARGO_PKG_VERSION")
        }
    };
}
use named;

fn contains(bytes: &[u8], needle: &str) -> bool {
    memchr::memmem::find(bytes, needle.as_bytes()).is_some()
}
