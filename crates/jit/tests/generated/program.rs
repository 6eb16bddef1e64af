//! Seeded Ruby programs that change types, overflow, escape and redefine things in the middle of hot code.

use std::{collections::BTreeMap, ops::Range, sync::LazyLock};

const TOPICS: [&str; 12] = [
    "numbers",
    "calls",
    "blocks",
    "exits",
    "closures",
    "redefinition",
    "objects",
    "arrays",
    "strings",
    "hashes",
    "fibers",
    "numbers",
];
/// The heads of loops whose body is written in place, so that it is entered while it runs.
const LOOPS: [&str; 3] =
    ["turn = from - 1\nwhile (turn += 1) < to", "from.upto(to - 1) do |turn|", "(from...to).each do |turn|"];

/// The templates for each word and topic.
static GRAMMAR: LazyLock<BTreeMap<(&str, &str), Vec<&str>>> = LazyLock::new(|| {
    let (mut grammar, mut heading) = (BTreeMap::<_, Vec<_>>::new(), ("", ""));
    for line in include_str!("grammar.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let inside = line.strip_prefix('[').and_then(|line| line.strip_suffix(']')?.split_once(' '));
        if let Some(found) = inside.filter(|(word, topic)| word.chars().chain(topic.chars()).all(char::is_alphabetic)) {
            heading = found;
        } else {
            let weighted = line.split_once("* ").and_then(|(weight, rest)| Some((weight.parse().ok()?, rest)));
            let (weight, template) = weighted.unwrap_or((1, line));
            grammar.entry(heading).or_default().extend([template].repeat(weight));
        }
    }
    grammar
});

fn is_separator(letter: char) -> bool {
    !letter.is_ascii_alphanumeric() && letter != '_'
}

#[derive(Default)]
struct Generator {
    state: u64,
    topics: Vec<&'static str>,
    /// The turns on which rare things happen. They are few, so that some happen together.
    late_turns: Vec<usize>,
    /// How many methods have been written. Only those may be called, so nothing recurses.
    methods: usize,
    locals: usize,
    /// How many more templates that are not leaves this statement may use.
    fuel: usize,
    /// The ways out of the code being written.
    jumps: Vec<&'static str>,
    is_under_ensure: bool,
}

impl Generator {
    /// SplitMix64.
    fn below(&mut self, limit: usize) -> usize {
        self.state = self.state.wrapping_add(0x9e3779b97f4a7c15);
        let mix = |bits: u64, (shift, factor): (u32, u64)| (bits ^ bits >> shift).wrapping_mul(factor);
        [(30, 0xbf58476d1ce4e5b9), (27, 0x94d049bb133111eb), (31, 1)].into_iter().fold(self.state, mix) as usize % limit
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    fn template(&mut self, word: &str, depth: usize) -> Option<&'static str> {
        let among = |topics: &[&str]| -> Vec<&'static str> {
            let sections = GRAMMAR.iter().filter(|((symbol, topic), _)| *symbol == word && topics.contains(topic));
            sections.flat_map(|(_, templates)| templates).copied().collect()
        };
        let (leaves, plain, special) = (among(&["leaf"]), among(&["all"]), among(&self.topics));
        let stops = self.fuel == 0 || self.below(5) < depth;
        let choices = match (plain.is_empty(), special.is_empty()) {
            (true, true) => leaves,
            _ if stops && !leaves.is_empty() => leaves,
            (no_plain, no_special) => {
                self.fuel = self.fuel.saturating_sub(1);
                if no_special || !no_plain && self.below(4) == 0 { plain } else { special }
            }
        };
        (!choices.is_empty()).then(|| self.pick(&choices))
    }

    /// Changes the ways out, for a word that stands for a body.
    fn enter(&mut self, word: &str) {
        let (lost, gained): (&[&str], &[&str]) = match word {
            "B" | "L" => (&["next", "break"], &["next N", "break N"]),
            "P" => (&["next", "break"], &["next N"]),
            "M" => (&["next", "break"], &["throw :out, N", "toss(N)", "throw :out, N", "next N"]),
            "Q" => (&["next", "break", "return", "throw", "toss"], &["next N"]),
            _ => return,
        };
        self.jumps.retain(|jump| !lost.iter().any(|lost| jump.starts_with(lost)));
        self.jumps.extend(gained);
    }

    fn expand(&mut self, template: &str, depth: usize) -> String {
        self.locals += 1;
        let (local, late, mut text) = (self.locals, self.pick(&self.late_turns.clone()), String::new());
        let (was_under_ensure, has_ensure) = (self.is_under_ensure, template.contains("ensure"));
        // If a jump crosses two `ensure`s and the outer one raises, CRuby runs both again.
        if was_under_ensure && has_ensure {
            self.jumps.retain(|jump| !["next", "break", "return"].iter().any(|lost| jump.starts_with(lost)));
        }
        self.is_under_ensure |= has_ensure;
        for piece in template.split_inclusive(is_separator) {
            let (word, outer_jumps) = (piece.trim_end_matches(is_separator), self.jumps.clone());
            text += &match word {
                "Y" | "Z" => format!("{}{local}", word.to_lowercase()),
                "LATE" => late.to_string(),
                "CALL" if self.methods == 0 => "middle".into(),
                "CALL" => format!("m{}", self.below(self.methods)),
                "J" => {
                    let jump = self.pick(&outer_jumps);
                    self.expand(jump, depth + 1)
                }
                _ if let Some(template) = self.template(word, depth) => {
                    self.enter(word);
                    let inner = self.expand(template, depth + usize::from(!matches!(word, "B" | "L" | "M" | "P")));
                    match word {
                        "C" | "D" | "H" => format!("({inner})"),
                        "S" => inner + "\n",
                        _ => inner,
                    }
                }
                _ => word.into(),
            };
            self.jumps = outer_jumps;
            text += &piece[word.len()..];
        }
        self.is_under_ensure = was_under_ensure;
        text
    }

    /// The `start` or the `end` of each local that some code uses.
    fn around(&mut self, code: &str, part: &str, but_for: &[&str]) -> Vec<String> {
        let is_used = |local: &str| !but_for.contains(&local) && code.split(is_separator).any(|word| word == local);
        let sections = GRAMMAR.iter().filter(|((local, topic), _)| *topic == part && is_used(local));
        let templates: Vec<_> = sections.map(|(_, templates)| self.pick(templates)).collect();
        templates.into_iter().map(|template| self.expand(template, 0)).collect()
    }

    /// Some statements, with what must come before them and their result.
    fn body(&mut self, statements: usize, jumps: &[&'static str], parameters: &[&str]) -> (String, String) {
        self.jumps = [jumps, &["raise(Oops)"]].concat();
        let mut part = |template, fuel| {
            self.fuel = fuel;
            self.expand(template, 0)
        };
        let (code, result): (String, _) = ((0..statements).map(|_| part("S", 3)).collect(), part("N", 2));
        let whole = format!("{code}{result}");
        let (start, end) = (self.around(&whole, "start", parameters), self.around(&whole, "end", &[]));
        // The sum gives a guard even to a program that leaves at once.
        let code = format!("note(turn + 1)\n{code}");
        (start.join("\n") + "\n", format!("{code}result = {result}\nseen = [result, {}]\n", end.join(", ")))
    }

    /// The methods that the turns run.
    fn methods(&mut self, helpers: usize, statements: usize) -> String {
        let mut text = String::new();
        for number in 0..helpers {
            let (start, code) = self.body(statements - 1, &["return N"], &["a", "b"]);
            text += &format!("def m{number}(a, b, turn)\n{start}{code}note(seen)\nresult\nend\n");
            self.methods += 1;
        }
        let call =
            if helpers > 0 { self.expand(&format!("note(m{}(G, G, turn))\n", helpers - 1), 0) } else { "".into() };
        if self.below(5) > 0 {
            let (start, code) = self.body(statements, &["return N"], &[]);
            return text + &format!("def step(turn)\n{start}{call}{code}seen\nend");
        }
        let (head, (start, code)) = (self.pick(&LOOPS), self.body(statements, &["next"], &[]));
        let (once, each_turn) = if self.below(2) == 0 { (&*start, "") } else { ("", &*start) };
        let turn =
            format!("begin\n{each_turn}{call}{code}note(seen)\nrescue StandardError => error\nfailed(error)\nend");
        text + &format!("def stretch(from, to)\nturn = from\n{once}{head}\n{turn}\nend\nend")
    }
}

/// One program. The last of a batch may change the core library.
fn program(seed: u64, is_last: bool) -> String {
    let mut generator = Generator { state: seed.wrapping_mul(0xd1342543de82ef95), ..Generator::default() };
    let is_large = generator.below(100) == 0;
    generator.topics =
        (0..if is_large { 6 } else { 1 + generator.below(3) }).map(|_| generator.pick(&TOPICS)).collect();
    generator.topics.extend(is_last.then_some("core"));
    // Some come before code is hot, and some while the background JIT is compiling it.
    let windows = [(3, 40), (251, 5), (258, 55), (258, 55), (258, 55), (258, 55)];
    for _ in 0..2 {
        let (first, count) = generator.pick(&windows);
        let turn = first + generator.below(count);
        generator.late_turns.push(turn);
    }
    let (helpers, statements) = if is_large { (2, 3) } else { (generator.below(8) / 7, 1 + generator.below(4) / 3) };
    include_str!("skeleton.rb")
        .replace("NAME", &format!("P{seed}"))
        .replace("SEED", &seed.to_string())
        .replace("TURNS", if is_large { "800" } else { "320" })
        .replace("METHODS", &generator.methods(helpers, statements))
}

/// A file that runs some programs, and prints a line for each.
pub fn batch(seeds: Range<u64>) -> String {
    let programs = seeds.clone().map(|seed| program(seed, seed + 1 == seeds.end));
    [include_str!("prelude.rb").to_string()].into_iter().chain(programs).collect()
}
