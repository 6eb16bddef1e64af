//! What every object can do: `BasicObject`, the parts of `Kernel` that are about objects and control, and the few
//! classes that have no state of their own.

pub mod comparable;
mod control;
pub mod copy;
mod identity;
pub mod names;
mod singletons;
mod variables;

pub use identity::object_id;
