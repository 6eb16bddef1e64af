//! The way out to a Ruby VM, for rules whose action is `ruby`.

/// Runs the `ruby` actions of rules. The rewriter knows no VM, so its user supplies one.
///
/// An implementation gives the code no files, processes, environment, clock or network, and limits its steps
/// and memory. No run may see the effects of another, since files are rewritten in any order and on any thread.
pub trait RubyActions: Send + Sync {
    /// The `to_s` of the code's value, `None` for `nil`, or else why it failed: an exception's class and message,
    /// or the limit that it passed.
    fn run(&self, action: &Action) -> Result<Option<String>, String>;
}

/// One run of a rule's `ruby` code.
#[derive(Debug, Clone, Copy)]
pub struct Action<'a> {
    /// The rule's name.
    pub rule: &'a str,
    /// The Ruby code. It is the same for each run of a rule.
    pub code: &'a str,
    /// The local `text`: a sigil's contents, or the whole match.
    pub text: &'a str,
    /// The local `captures`, a Hash. A group that took no part in the match is `nil`.
    pub captures: &'a [(CaptureKey<'a>, Option<&'a str>)],
}

/// A key of the `captures` Hash.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CaptureKey<'a> {
    /// A regex group's number, as an Integer.
    Number(usize),
    /// A regex group's name, or a pattern's name without its `$`, as a String.
    Name(&'a str),
}
