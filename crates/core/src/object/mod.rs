//! What every object can do: `BasicObject`, the parts of `Kernel` that are about objects and control, and the few
//! classes that have no state of their own.

mod absent;
pub mod comparable;
mod control;
pub mod copy;
pub mod finalizers;
mod gc;
mod identity;
pub mod names;
mod profiler;
mod ractor;
mod singletons;
mod space;
mod tracing;
mod variables;
mod weak;

use identity::expect_module;
pub use identity::object_id;
