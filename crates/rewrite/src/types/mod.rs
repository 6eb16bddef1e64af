//! Types as RBS spells them.

mod parse;

pub(crate) use parse::{MethodType, malformed, parse_annotation, parse_method_type};

/// A type, reduced to what can be checked, with its spelling for error messages.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Type {
    pub test: Test,
    pub spelling: String,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Test {
    /// `untyped`, and all else that no test can tell.
    Anything,
    /// An instance of the class or module at a path.
    Instance(String),
    /// `singleton(Path)`.
    Singleton(String),
    /// A symbol, integer or string, as its source.
    Literal(String),
    /// `Array[T]`, `Set[T]`.
    Each(String, Box<Test>),
    Hash(String, Box<(Test, Test)>),
    Tuple(Vec<Test>),
    AnyOf(Vec<Test>),
    AllOf(Vec<Test>),
}

impl Test {
    fn any_of(mut tests: Vec<Self>) -> Self {
        match tests.len() {
            _ if tests.contains(&Self::Anything) => Self::Anything,
            1 => tests.remove(0),
            _ => Self::AnyOf(tests),
        }
    }

    fn all_of(mut tests: Vec<Self>) -> Self {
        tests.retain(|test| *test != Self::Anything);
        if tests.len() > 1 { Self::AllOf(tests) } else { tests.pop().unwrap_or(Self::Anything) }
    }

    fn core(class: &str) -> Self {
        Self::Instance(format!("::{class}"))
    }
}
