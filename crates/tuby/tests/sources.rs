//! What the front end makes of sources, short of running them.

use vernacular_bytecode::Image;
use vernacular_tuby::parse;

fn listing(source: &str) -> String {
    Image::open(parse(source).unwrap().compile().unwrap().encode()).unwrap().disassemble().unwrap()
}

#[test]
fn constant_parts_are_folded() {
    let tree = |source| parse(source).unwrap().to_string();
    assert_eq!(tree("a = 1; (4 / 3) * 3.5 * a ** (1 + 2)"), "(= a 1)\n(* 3.5 (** a 3))\n");
    assert_eq!(tree("-2 ** 2; 2 ** 3 ** 2; -7 / 2; 1 < 2.5"), "-4\n512\n-4\ntrue\n");
    assert_eq!(tree("1 / 0; 2 ** -1; 9 ** 999999"), "(/ 1 0)\n(** 2 -1)\n(** 9 999999)\n");
    assert!(listing("if 1 > 2 { never() } else { 3 }").lines().skip(1).eq(listing("3").lines().skip(1)));
}

#[test]
fn errors_point_at_their_cause() {
    for (source, cause, message) in [
        ("1 + /* open", "/*", "never closed"),
        ("impl A::f(a) { a", "{", "never closed"),
        ("impl A::f(a, a) { a }", "a", "two parameters"),
        ("impl f() { 1 }", "f", "a module's name"),
        ("a = 1\nimpl A::f() { a }", "a", "unknown variable"),
        ("if 1 { impl A::f() {} }", "impl", "cannot be nested"),
        ("1 + * 2", "*", "expected an expression"),
        ("1 2", "2", "the end of the statement"),
        ("12px", "12px", "not a number"),
        ("é", "é", "unexpected character"),
        ("1 }", "}", "closes nothing"),
    ] {
        let error = parse(source).err().unwrap();
        assert_eq!(&source[error.range.clone()], cause, "{source}");
        assert!(error.message.contains(message), "{source}: {error}");
    }
}

#[test]
fn nesting_has_a_limit() {
    for (open, close) in
        [("(", ")"), ("-", ""), ("a + ", ""), ("a ** ", ""), ("", ".abs"), ("f(", ")"), ("if a {", "}"), ("a = ", "")]
    {
        let nest = |depth| format!("a = 1; {}a{}", open.repeat(depth), close.repeat(depth));
        assert!(listing(&nest(990)).contains("Return"));
        assert!(parse(&nest(990)).unwrap().to_ruby().starts_with("a = 1; "));
        assert!(parse(&nest(50_000)).is_err_and(|error| error.message.contains("nested past")), "{open}{close}");
    }
}

#[test]
fn too_many_locals_are_refused() {
    let source: String = (0..70_000).map(|index| format!("a{index} = f(1)\n")).collect();
    assert!(parse(&source).unwrap().compile().is_err_and(|error| error.message.contains("variables")));
}
