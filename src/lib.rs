//! Vernacular extends Ruby's syntax. This crate joins the [`rewrite`] pipeline to projects on disk, and holds the
//! commands of the `vernacular` executable.
//!
//! ```
//! use vernacular::{Projects, rewrite::Input};
//!
//! # let folder = tempfile::tempdir()?;
//! # let folder = folder.path().canonicalize()?;
//! let mut projects = Projects::new(None)?;
//! projects.enter(&folder)?;
//!
//! let path = folder.join("app.rb");
//! let project = projects.of(&path)?.expect("a project file");
//! let input = Input { bytes: b"p ~n(6 * 7)", path: &path, project_path: project.relative(&path) };
//! assert_eq!(&*project.pipeline().rewrite(input)?.bytes, b"p 42");
//! assert!(projects.of(&folder.join("vendor/gem.rb"))?.is_none());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod atomic;
mod cache;
mod commands;
mod console;
mod diff;
mod error;
mod executable;
mod hook;
mod input;
mod interrupt;
mod loading;
mod memory;
mod parallel;
mod private;
mod project;
mod report;
mod sandbox;
mod sources;

pub use cache::Cache;
pub use commands::main;
pub use error::{Error, Result};
pub use loading::ProjectLoader;
pub use memory::{Allocator, fit_allocator_to_cap};
pub use project::{CONFIG_NAME, Project, Projects, is_ruby_file};
pub use sandbox::Sandbox;
pub use vernacular_rewrite as rewrite;
