//! Seeded Ruby programs that change types, overflow, escape and redefine things in the middle of hot code.

const METHODS: usize = 4;
const LOCALS: [&str; 4] = ["a", "b", "c", "d"];
const INTEGERS: [&str; 9] = ["0", "1", "2", "3", "-1", "7", "-13", "64", "255"];
const RARITIES: [&str; 8] =
    ["0.5", "-2.25", "1e300", "1e-300", "4611686018427387903", "-4611686018427387904", "2**64", "-0.0"];

/// `E` is an expression, `C` a condition, `S` a statement, `V` a local, `B` the body of a block that takes `e`.
const EXPRESSIONS: [&str; 61] = [
    "pass(E, by: E)",
    "option(E, add: E)",
    "option(E)",
    "{ k: E, j: E }.fetch(:j)",
    "(+\"ab\" << \"#{E}c\").size",
    "ask { |e| B }",
    "ask(&DOUBLE)",
    "DOUBLE.call(E)",
    "($total += E)",
    "(E + E)",
    "(E + E)",
    "(E - E)",
    "(E - E)",
    "cap(E * E)",
    "(E / E)",
    "(E % 7)",
    "(E % E)",
    "(E.to_i & E.to_i)",
    "(E.to_i ^ 5)",
    "cap(E.to_i << (turn % 70))",
    "(E.to_i >> (turn % 5))",
    "(-E)",
    "E.abs",
    "E.to_f",
    "E.floor",
    "Math.sqrt(E.abs)",
    "(C ? E : E)",
    "(C && E || E)",
    "[E, E].max",
    "[E, E, E][turn % 3]",
    "[E, E].last",
    "($list[E.to_i % 7 - 2] || 0)",
    "$list.size",
    "$box.left",
    "$box.mix(E)",
    "Box.new(E).mix(E)",
    "Crate.new(E, E).right",
    "(C ? Box : Crate).new(E).mix(E)",
    "Point.new(E, E).y",
    "scale(E, add: E)",
    "first_of",
    "first_of(E, E)",
    "first_of(*[E, E])",
    "first_of(*$list)",
    "twice { |e| B }",
    "relay { |e| B }",
    "guarded { |e| B }",
    "pairs { |e, f| B }",
    "keep(turn == LATE) { |e| B }",
    "poke(turn == LATE) { |e| B }",
    "OPAQUE[turn % 6].call { |e| B }",
    "[1, 2.5, 3].sum { |e| B }",
    "->(e) { B }.call(E)",
    "rate",
    "STEP",
    "@state",
    "(turn == LATE ? disturb(LATE) : E)",
    "(E rescue E)",
    "(case E when 0 then E when Float then E else E end)",
    "send(:cap, E)",
    "($kept ? $kept.arity : E)",
];
const CONDITIONS: [&str; 15] = [
    "E < E",
    "E >= E",
    "E == E",
    "E != E",
    "turn % 3 == 0",
    "turn > LATE",
    "turn == LATE",
    "E.zero?",
    "!(C)",
    "(C && C)",
    "Integer === E",
    "E.is_a?(Float)",
    "(u = turn.odd? ? turn : nil; Integer === u || NilClass === u && !u)",
    "Numeric === [E, nil][turn % 2]",
    "Box === [E, $box, Crate.new(1), :a][turn % 4]",
];
const STATEMENTS: [&str; 25] = [
    "V = E",
    "V = E",
    "V = E",
    "V += E",
    "V -= E",
    "note(E)",
    "note(V)",
    "V, V = E, E",
    "V, V = [V, V]",
    "@state = E",
    "$box.right = E",
    "$list[turn % 4] = E",
    "$list << E if $list.size < 9",
    "if C then S else S end",
    "S; S",
    "3.times { |e| B }",
    "(0...3).each { |e| B }",
    "$list.each_with_index { |e, f| B }",
    "begin; S; rescue ZeroDivisionError, FloatDomainError; S; end",
    "begin; S; ensure; note(V); end",
    "return E if C",
    "raise IOError if turn == LATE",
    "I = 0; while (I += 1) < 4; S; break if C; end",
    "o = Box.new(E); S; o.left = E; $box = o if C; note(o.left)",
    "r = [E, E]; r << E if C; S; V = r.last",
];
const BLOCK_BODIES: [&str; 6] =
    ["e + E", "S; e", "V = cap(V + e)", "next E if C; S; V", "break E if C; S; e", "return E if C; e"];

struct Generator {
    state: u64,
    /// The method being written, which may call the earlier ones.
    method: usize,
    counters: usize,
}

impl Generator {
    fn below(&mut self, limit: usize) -> usize {
        self.state = self.state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.state >> 33) as usize % limit
    }

    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.below(choices.len())]
    }

    fn leaf(&mut self) -> String {
        match self.below(16) {
            0 => format!("({})", self.pick(&RARITIES)),
            1..=4 => format!("({})", self.pick(&INTEGERS)),
            5 | 6 => "turn".into(),
            _ => self.pick(&LOCALS).into(),
        }
    }

    fn expand(&mut self, template: &str, depth: usize) -> String {
        let (mut text, deeper) = (String::new(), depth.saturating_sub(1));
        self.counters += 1;
        let (counter, late) = (format!("i{}", self.counters), 8 + self.below(14));
        for word in template.split_inclusive(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_') {
            let name = word.trim_end_matches(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_');
            let choice = match name {
                "E" if depth == 0 || self.below(3) == 0 => self.leaf(),
                "E" if self.method > 0 && self.below(8) == 0 => format!("m{}(E, E, turn)", self.below(self.method)),
                "E" => self.pick(&EXPRESSIONS).into(),
                "C" => format!("({})", self.pick(if depth == 0 { &CONDITIONS[..7] } else { &CONDITIONS })),
                "S" => self.pick(if depth == 0 { &STATEMENTS[..10] } else { &STATEMENTS }).into(),
                "B" => self.pick(&BLOCK_BODIES).into(),
                "V" => self.pick(&LOCALS).into(),
                "I" => counter.clone(),
                "LATE" => late.to_string(),
                _ => name.into(),
            };
            text += &if matches!(name, "E" | "C" | "S" | "B") { self.expand(&choice, deeper) } else { choice };
            text += &word[name.len()..];
        }
        text
    }
}

/// A program whose value is a log of all that it computed.
pub fn program(seed: u64) -> String {
    let mut generator = Generator { state: seed, method: 0, counters: 0 };
    let mut text = include_str!("prelude.rb").to_string();
    for method in 0..METHODS {
        generator.method = method;
        let body = generator.expand("c = 1\n  d = 0.25\n  S\n  S\n  S\n  cap(E)", 4);
        text += &format!("def m{method}(a, b, turn)\n  {body}\nend\n");
    }
    generator.method = METHODS;
    let (early, late) = (generator.pick(&["3", "1.5"]), generator.pick(&RARITIES));
    let turns = generator.pick(&["24.times do |turn|", "turn = -1\nwhile (turn += 1) < 24"]);
    text += &format!(
        "@state = $total = 0\n$box = Box.new(1)\n$list = [1, 2, 3, 4]\n{turns}\n  begin\n    \
         note m{}(turn < 16 ? {early} : {late}, turn, turn)\n    note m{}(turn, 2, turn)\n  \
         rescue StandardError => error\n    note [error.class, error.backtrace_locations.map(&:lineno).uniq]\n  end\nend\nLOG\n",
        METHODS - 1,
        METHODS - 2,
    );
    text
}
