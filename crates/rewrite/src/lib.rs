//! Rewrites Ruby source: sigils, type annotations, and regex and tree-pattern rules.

#![warn(missing_docs)]
#![allow(dead_code)]

mod action;
mod catalogue;
pub mod config;
mod edit;
mod encoding;
mod error;
mod limits;
mod lines;
mod modifier;
mod pipeline;

pub use action::{Action, CaptureKey, RubyActions};
pub use catalogue::Bundled;
pub use config::{Config, Example, FileFilter};
pub use edit::{Edit, Edits};
pub use error::{Error, Errors, Problem};
pub use lines::LineMap;
pub use modifier::{Modifier, SigilBody, Syntax};
pub use pipeline::{
    Change, Check, Description, ExampleResult, Input, OneOff, Pipeline, Review, Rewritten, RunOptions, Selection, Trace,
};

/// A file as one modifier sees it.
pub struct Source;

mod rules {
    pub fn compile(
        rule: &crate::config::Rule,
        _: &str,
        _: bool,
    ) -> Result<std::sync::Arc<dyn crate::Modifier>, crate::Problem> {
        Err(crate::Problem::new(rule.name.span(), "rules are not built yet"))
    }
}
