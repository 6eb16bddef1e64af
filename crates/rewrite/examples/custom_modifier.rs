//! Two modifiers written in Rust, run with the default ones: a sigil, and a rewrite of the tree.
//!
//! ```text
//! cargo run -p vernacular-rewrite --example custom_modifier
//! ```

use std::path::Path;

use vernacular_rewrite::{Edits, Errors, Input, Kind, Modifier, Node, Pipeline, Problem, SigilBody, Source, Syntax};

/// `~rgb(#ff8800)` becomes `[255, 136, 0]`.
struct ColourSigil;

impl Modifier for ColourSigil {
    fn name(&self) -> &str {
        "colour_sigil"
    }

    fn fingerprint(&self) -> &str {
        "1"
    }

    fn may_match(&self, bytes: &[u8]) -> bool {
        memchr::memmem::find(bytes, b"~rgb(").is_some()
    }

    fn syntax(&self) -> Option<Syntax<'_>> {
        Some(Syntax::Sigil("rgb", SigilBody::Text))
    }

    fn modify(&self, source: &Source, edits: &mut Edits) {
        source.expand_sigils("rgb", edits, |sigil| {
            let digits = source.text()[sigil.body.clone()].strip_prefix('#').filter(|digits| digits.len() == 6);
            let colour = digits.and_then(|digits| u32::from_str_radix(digits, 16).ok());
            let colour =
                colour.ok_or_else(|| Problem::new(sigil.body.clone(), "not a colour").help("write `#rrggbb`"))?;
            let [_, red, green, blue] = colour.to_be_bytes();
            source.expression(&format!("[{red}, {green}, {blue}]"), sigil.range.clone()).map(Some)
        });
    }
}

/// `__where__` becomes the name of the method that it is in, and its number of parameters.
struct Where;

impl Where {
    fn rewrite(source: &Source, edits: &mut Edits) -> Result<(), Problem> {
        for call in source.tree()?.nodes().filter(|node| node.kind() == Kind::Send && node.text() == "__where__") {
            let mut ancestors = std::iter::successors(call.parent(), |node| node.parent());
            let method = ancestors.find(|node| node.kind() == Kind::Def);
            let method = method.ok_or_else(|| Problem::new(call.range(), "`__where__` is outside any method"))?;
            let count = method.child(0).into_iter().flat_map(Node::list).count();
            let code = format!("'{}/' + {count}.to_s", method.name());
            // `place` adds parentheses where the sum needs them.
            edits.push(source.place(call, &source.expression(&code, call.range())?)?);
        }
        Ok(())
    }
}

impl Modifier for Where {
    fn name(&self) -> &str {
        "where"
    }

    fn fingerprint(&self) -> &str {
        "1"
    }

    fn may_match(&self, bytes: &[u8]) -> bool {
        memchr::memmem::find(bytes, b"__where__").is_some()
    }

    fn modify(&self, source: &Source, edits: &mut Edits) {
        Self::rewrite(source, edits).unwrap_or_else(|problem| edits.fail(problem));
    }
}

fn rewrite(code: &str) -> Result<String, Errors> {
    let pipeline = Pipeline::default().prepend(ColourSigil).prepend(Where);
    let rewritten = pipeline.rewrite(Input::new(code.as_bytes(), Path::new("paint.rb")))?;
    Ok(String::from_utf8_lossy(&rewritten.bytes).into_owned())
}

const CODE: &str = "def paint(colour = ~rgb(#ff8800)) = p(__where__.upcase, colour, ~n(2 * 3))";

fn main() -> Result<(), Errors> {
    println!("{CODE}\n{}", rewrite(CODE)?);
    Ok(())
}

#[test]
fn both_modifiers_run_beside_the_defaults() {
    let expected = "def paint(colour = [255, 136, 0]) = p(('paint/' + 1.to_s).upcase, colour, 6)";
    assert_eq!(rewrite(CODE).unwrap(), expected);
    assert!(rewrite("\n~rgb(red)").unwrap_err().to_string().starts_with("paint.rb:2:6: not a colour [colour_sigil]"));
}
