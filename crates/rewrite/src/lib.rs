//! Rewrites Ruby source: sigils, type annotations, and regex and tree-pattern rules.
//!
//! A [`Pipeline`] runs [`Modifier`]s over a file, one after another. Each reads a [`Source`] and asks for [`Edits`].
//!
//! ```
//! use std::path::Path;
//! use vernacular_rewrite::{Input, Pipeline};
//!
//! let input = Input::new(b"DAY = ~n(24 * 60 * 60)\n", Path::new("day.rb"));
//! assert_eq!(*Pipeline::default().rewrite(input)?.bytes, *b"DAY = 86400\n");
//! # Ok::<(), vernacular_rewrite::Errors>(())
//! ```
//!
//! [`Pipeline::from_config`] builds one from a `vernacular.toml`, and [`Pipeline::prepend`] adds a modifier written in
//! Rust; `examples/custom_modifier.rs` has two.
//!
//! # Promises
//!
//! - No byte outside an edit changes, and a file that nothing matches is returned as it is, valid Ruby or not.
//! - A file that lacks a modifier's trigger bytes is neither scanned nor parsed for it.
//! - Output is parsed by Prism, Ruby's own parser, before it is returned.
//! - Errors point into the file as it was written.
//! - Nothing here knows a VM. Rules reach one through [`RubyActions`].

#![warn(missing_docs)]

mod action;
mod bundled;
mod catalogue;
pub mod config;
mod edit;
mod encoding;
mod error;
mod inspect;
mod limits;
mod lines;
mod modifier;
mod pipeline;
mod placement;
mod prism;
mod rules;
mod scan;
mod sexp;
mod source;
mod tree;
mod types;

pub use action::{Action, CaptureKey, RubyActions};
pub use catalogue::Bundled;
pub use config::{Config, Example, FileFilter};
pub use edit::{Edit, Edits};
pub use error::{Error, Errors, Problem};
pub use inspect::Inspection;
pub use lines::LineMap;
pub use modifier::{Modifier, SigilBody, Syntax};
pub use pipeline::{
    Change, Check, Description, ExampleResult, Input, OneOff, Pipeline, Review, Rewritten, RunOptions, Selection, Trace,
};
pub use placement::Expression;
pub use scan::Sigil;
pub use source::Source;
pub use tree::{Kind, Node, Tree};
