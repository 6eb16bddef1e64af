//! The Tuby target. A source's bytecode and its form as Ruby must both be valid, and must give the same result.

use vernacular_bytecode::Image;

use crate::engine::{Target, Verdict};
use crate::mutate::Mutation;
use crate::{machine, round_trip, seeds};

const WORDS: &str = "a b n 0 1 -1 2.5 1e400 0xff 0b1 017 1_0 4611686018427387904 + - * / % ** < <= == != = a␣=␣ ( ) f( , { } ; ␣ \
    \n \r\n .abs . :: A Math nil true false if␣a␣{ }␣else␣{ if␣ else while␣ impl␣A::f(a)␣{ /* */ é end self it _1 __FILE__ \
    defined BEGIN END p";

pub fn target() -> Target {
    let files = seeds::cases().into_iter().filter_map(|case| case.get("files")?.as_table().cloned()).flatten();
    let sources: Vec<_> = files.filter(|(name, _)| name.ends_with(".tb.rb")).map(|(_, text)| text).collect();
    let mut seeds = Vec::new();
    for source in sources.iter().filter_map(toml::Value::as_str) {
        // Bodies run only at the top level.
        let bodies = source.lines().filter_map(|line| line.split_once(") {")?.1.strip_suffix('}'));
        seeds.extend(bodies.map(|body| format!("a = 3; n = -2.5\n{body}")).chain([source.into()]));
    }
    Target {
        seeds: seeds.into_iter().map(|source| vec![source.into()]).collect(),
        mutation: Mutation::of_text(&[WORDS]),
        check: Box::new(|input| check(&String::from_utf8_lossy(&input[0]))),
    }
}

fn check(text: &str) -> Verdict {
    let compiled = vernacular_tuby::parse(text).and_then(|script| Ok((script.compile()?, script.to_ruby())));
    let (program, ruby) = compiled.map_err(|error| {
        assert!(text.get(error.range).is_some(), "an error has no place\n{}", error.message);
        error.message
    })?;
    let image = Image::open(program.encode()).unwrap();
    image.disassemble().expect("the bytecode is sound");
    assert!(round_trip::is_valid(ruby.as_bytes()), "the printed form is not Ruby\n{ruby}");

    let outcomes = [image, machine::image_of(&ruby)].map(machine::run);
    // The two take different numbers of steps, and their objects have different addresses.
    let varies = |outcome: &Result<String, String>| match outcome {
        Ok(value) => value.contains("0x"),
        Err(reason) => reason == "stopped" || reason == "SystemStackError",
    };
    assert!(outcomes[0] == outcomes[1] || outcomes.iter().any(varies), "the two forms differ\n{outcomes:?}\n{ruby}");
    Ok(())
}
