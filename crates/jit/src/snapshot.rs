//! What the builder records at each exit, and deoptimisation reads: where the values of every frame are.

use vernacular_vm::{Class, Code, jit::Shape};

/// No function with more registers than this is compiled.
pub const MAX_REGISTERS: usize = 1024;

/// Where a value is when compiled code is left. The indices are into what the exit stored.
///
/// A unit has thousands of these, so they are kept to four bytes.
#[derive(Clone, Copy)]
pub enum Place {
    /// It is dead, or already in its environment.
    Unneeded,
    /// One of the unit's constants.
    Constant(u16),
    Word(u16),
    Float(u16),
    Bool(u16),
    /// One of the snapshot's objects.
    Object(u16),
}

/// An object that is not allocated until something needs it.
#[derive(Clone, Copy, PartialEq)]
pub enum Layout {
    /// The fields are its elements.
    Array,
    /// The fields are its inline slots.
    Object(Class, Shape),
    /// The field is the literal that it is a copy of.
    String { chilled: bool },
    /// The fields are its keys, which are distinct constant symbols, each followed by its value.
    Hash,
    /// The fields are its ends.
    Range { exclusive: bool },
}

/// Where a frame's closure or block comes from.
#[derive(Clone, Copy)]
pub enum Origin {
    Pointer(Place),
    /// The block written at the call that this frame is making.
    WrittenIn(u8),
}

/// One function that the interpreter must go on with.
pub struct FrameState {
    pub code: Code,
    pub pc: u32,
    pub closure: Origin,
    pub block: Origin,
    /// Its environment, if it has one already.
    pub env: Place,
    /// The closure of the block that it is passing, if that exists already.
    pub literal: Place,
    pub registers: Box<[Place]>,
    /// What the instruction gives when its call returns: `None` for nothing, or `Unneeded` for the call's result.
    pub outcome: Option<Place>,
}

/// All that the interpreter needs to take over at one point.
pub struct Snapshot {
    /// Outermost first.
    pub frames: Box<[FrameState]>,
    pub objects: Box<[(Layout, Box<[Place]>)]>,
    /// What the innermost frame's call has just returned. If there is none, its instruction has not begun.
    pub returned: Option<Place>,
    /// For a unit that took over a loop: where to tell the interpreter to go on.
    pub resume: Option<Place>,
    /// Some frame is inside a `rescue` or an `ensure`.
    pub rescues: bool,
    /// Some frame is inside an `ensure`.
    pub ensures: bool,
}
