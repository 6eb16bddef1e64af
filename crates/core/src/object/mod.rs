//! What every object can do: `BasicObject`, the parts of `Kernel` that are about objects and control, and the few
//! classes that have no state of their own.

mod absent;
mod control;
pub mod finalizers;
mod gc;
mod identity;
mod profiler;
mod ractor;
mod singletons;
mod space;
mod tracing;
mod variables;
mod weak;

use identity::expect_module;
pub use identity::object_id;
