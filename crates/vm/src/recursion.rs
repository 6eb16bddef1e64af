//! Operations on objects that may contain themselves, such as `inspect` and `==`.

use crate::{Context, Native, Result, Tracer, Value, Vm};

/// The operations that are under way.
#[derive(Default)]
struct Recursion(rustc_hash::FxHashSet<(&'static str, [Value; 2], Context)>);

impl Native for Recursion {
    const NAME: &'static str = "recursion guard";

    fn trace(&self, tracer: &mut Tracer) {
        self.0.iter().for_each(|(_, objects, context)| tracer.visit(&((objects[0], objects[1]), *context)));
    }
}

impl Vm {
    /// Runs `action`, unless the same operation on the same objects is already under way: then it is `None`.
    pub fn guard_recursion<T>(
        &self,
        operation: &'static str,
        objects: [Value; 2],
        action: impl FnOnce() -> Result<T>,
    ) -> Result<Option<T>> {
        let (state, key) = (self.state::<Recursion>(), (operation, objects, self.context()));
        self.check_stack()?;
        if !state.edit().0.insert(key) {
            return Ok(None);
        }
        let result = action();
        state.edit().0.remove(&key);
        result.map(Some)
    }
}
