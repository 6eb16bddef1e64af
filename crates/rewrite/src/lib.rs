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
//!
//! # Layers
//!
//! Each uses only those above it.
//!
//! | Modules | Job |
//! |-|-|
//! | `encoding`, `names`, `lines`, `error`, `limits`, `reading`, `edit`, `config`, `action` | Text, places in it, and settings |
//! | `types`, `scan` | What is code, in a file that is not Ruby yet |
//! | `prism`, `mask`, `survey`, `tree`, `sexp` | Its tree |
//! | `source`, `inspect`, `modifier`, `placement`, `checks` | What a modifier is given, and how it writes code |
//! | `bundled`, `rules` | The modifiers |
//! | `pipeline` | Choosing and running them |

mod action;
mod bundled;
mod checks;
pub mod config;
mod edit;
mod encoding;
mod error;
mod inspect;
mod limits;
mod lines;
mod mask;
mod modifier;
mod names;
mod pipeline;
mod placement;
mod prism;
pub mod reading;
mod rules;
mod scan;
mod sexp;
mod source;
mod survey;
mod tree;
mod types;

pub use action::{Action, CaptureKey, RubyActions};
pub use config::{Config, Example, FileFilter};
pub use edit::Edit;
pub use error::{Error, Errors, Problem};
pub use inspect::Inspection;
pub use limits::release_stack;
pub use lines::LineMap;
pub use modifier::{Edits, Modifier};
pub use pipeline::{
    Bundled, Change, Check, Description, ExampleResult, Input, OneOff, Pipeline, Review, Rewritten, RunOptions,
    Selection, Trace,
};
pub use placement::Expression;
pub use scan::{Sigil, SigilBody, Syntax};
pub use source::Source;
pub use tree::{Kind, Node, Tree};
