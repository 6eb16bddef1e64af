//! The groups, alternatives and repeats of a pattern in the engine's dialect. All else is an atom, and is left as text.

/// Past this many groups inside one another, a pattern has no outline.
const DEEPEST: usize = 64;

pub enum Node {
    /// A pattern that matches in at most one way at any place, with the options around it.
    Atom(Vec<u8>),
    Sequence(Vec<Node>),
    Choice(Vec<Node>),
    Capture(usize, Box<Node>),
    Repeat(Box<Node>, Count),
}

#[derive(Clone, Copy)]
pub struct Count {
    pub least: usize,
    pub most: Option<usize>,
    pub is_greedy: bool,
}

/// What the pattern is read with.
#[derive(Clone, Copy)]
pub struct Reading {
    pub is_utf8: bool,
    pub is_extended: bool,
    pub ignores_case: bool,
    /// Groups without a name then capture nothing.
    pub has_names: bool,
}

pub struct Outline {
    pub root: Node,
    pub captures: usize,
    pub ignores_case: bool,
}

struct Reader<'a> {
    pattern: &'a [u8],
    at: usize,
    reading: Reading,
    /// The openers of the option groups around this place.
    options: Vec<Vec<u8>>,
    captures: usize,
    depth: usize,
}

/// It is `None` if the pattern has something whose match depends on more than its place, such as a back-reference.
pub fn outline(pattern: &[u8], reading: Reading) -> Option<Outline> {
    let mut reader = Reader { pattern, at: 0, reading, options: Vec::new(), captures: 0, depth: 0 };
    let (root, Reader { captures, reading, .. }) = (reader.choice()?, &reader);
    reader.rest().is_empty().then_some(Outline { root, captures: *captures, ignores_case: reading.ignores_case })
}

impl<'a> Reader<'a> {
    fn rest(&self) -> &'a [u8] {
        &self.pattern[self.at..]
    }

    fn eat(&mut self, text: &str) -> bool {
        let is_next = self.rest().starts_with(text.as_bytes());
        self.at += if is_next { text.len() } else { 0 };
        is_next
    }

    fn take(&mut self, most: usize, test: impl Fn(&u8) -> bool) -> &'a [u8] {
        let taken = &self.rest()[..self.rest().iter().take(most).take_while(|byte| test(byte)).count()];
        self.at += taken.len();
        taken
    }

    fn pass(&mut self, closer: u8) -> Option<()> {
        self.at += 1 + memchr::memchr(closer, self.rest())?;
        Some(())
    }

    fn skip_filler(&mut self) {
        while self.eat("(?#)") || self.reading.is_extended && !self.take(1, u8::is_ascii_whitespace).is_empty() {}
    }

    fn choice(&mut self) -> Option<Node> {
        let mut branches = vec![self.sequence()?];
        while self.eat("|") {
            branches.push(self.sequence()?);
        }
        Some(Node::Choice(branches))
    }

    fn sequence(&mut self) -> Option<Node> {
        let mut parts = Vec::new();
        loop {
            self.skip_filler();
            match self.rest() {
                [] | [b'|' | b')', ..] => return Some(Node::Sequence(parts)),
                _ => parts.push(self.repeated()?),
            }
        }
    }

    fn repeated(&mut self) -> Option<Node> {
        let (start, captures) = (self.at, self.captures);
        let mut node = self.element()?;
        for _ in 0..DEEPEST {
            self.skip_filler();
            let (least, most, is_interval) = match self.rest() {
                [b'{', ..] if let Some((least, most)) = self.interval() => (least, most, true),
                _ if self.eat("*") => (0, None, false),
                _ if self.eat("+") => (1, None, false),
                _ if self.eat("?") => (0, Some(1), false),
                _ => return Some(node),
            };
            // `{2}?` is an optional `{2}`, and `{1,2}+` is a repeated `{1,2}`.
            let is_exact = is_interval && !self.pattern[..self.at].rsplit(|&byte| byte == b'{').next()?.contains(&b',');
            node = if !is_interval && self.eat("+") {
                self.atom_without_captures(start, captures)?
            } else {
                most.is_none_or(|most| least <= most).then_some(())?;
                Node::Repeat(node.into(), Count { least, most, is_greedy: is_exact || !self.eat("?") })
            };
        }
        None
    }

    /// Reads `{1,2}` or the like, unless the brace is an ordinary character.
    fn interval(&mut self) -> Option<(usize, Option<usize>)> {
        let inside = &self.rest()[1..memchr::memchr(b'}', self.rest())?];
        let text =
            str::from_utf8(inside).ok().filter(|text| text.bytes().all(|it| it.is_ascii_digit() || it == b','))?;
        let bounds = match text.split_once(',').unwrap_or((text, text)) {
            ("", most) => (0, Some(most.parse().ok()?)),
            (least, "") => (least.parse().ok()?, None),
            (least, most) => (least.parse().ok()?, Some(most.parse().ok()?)),
        };
        self.at += inside.len() + 2;
        Some(bounds)
    }

    fn atom(&self, start: usize) -> Node {
        Node::Atom([&self.options.concat(), &self.pattern[start..self.at], &b")".repeat(self.options.len())].concat())
    }

    fn atom_without_captures(&self, start: usize, captures_before: usize) -> Option<Node> {
        (self.captures == captures_before).then(|| self.atom(start))
    }

    fn element(&mut self) -> Option<Node> {
        let start = self.at;
        match self.rest() {
            [b'(', ..] => return self.group(),
            [b'[', ..] => self.class()?,
            _ => self.character()?,
        }
        Some(self.atom(start))
    }

    fn character(&mut self) -> Option<()> {
        let (is_escaped, first) = (self.eat("\\"), *self.rest().first()?);
        self.at += 1;
        match first {
            b'1'..=b'9' | b'k' | b'g' | b'G' | b'K' if is_escaped => return None,
            b'p' | b'P' if is_escaped && self.eat("{") => self.pass(b'}')?,
            b'x' if is_escaped => _ = self.take(2, u8::is_ascii_hexdigit),
            0xc0.. if self.reading.is_utf8 => _ = self.take(3, |byte| byte & 0xc0 == 0x80),
            _ => {}
        }
        Some(())
    }

    fn class(&mut self) -> Option<()> {
        let mut depth = 0;
        loop {
            if self.eat("[") {
                depth += 1;
                _ = (self.eat("^"), self.eat("]"));
            } else if self.eat("]") {
                depth -= 1;
            } else {
                self.character()?;
            }
            if depth == 0 {
                return Some(());
            }
        }
    }

    /// The inside of a group, and its `)`.
    fn body(&mut self) -> Option<Node> {
        self.nested().filter(|_| self.eat(")"))
    }

    fn nested(&mut self) -> Option<Node> {
        self.depth += 1;
        let inside = (self.depth <= DEEPEST).then(|| self.choice()).flatten();
        self.depth -= 1;
        inside
    }

    fn group(&mut self) -> Option<Node> {
        let (start, captures) = (self.at, self.captures);
        if ["(?=", "(?!", "(?<=", "(?<!", "(?>"].iter().any(|opener| self.eat(opener)) {
            self.body()?;
            return self.atom_without_captures(start, captures);
        }
        if self.eat("(?<") {
            self.pass(b'>')?;
        } else if self.eat("(?'") {
            self.pass(b'\'')?;
        } else if self.eat("(?") {
            return self.with_options();
        } else if self.eat("(") && self.reading.has_names {
            return self.body();
        }
        self.captures += 1;
        Some(Node::Capture(captures + 1, self.body()?.into()))
    }

    /// `(?i-x:…)`, or `(?i-x)`, which lasts to the end of the group around it.
    fn with_options(&mut self) -> Option<Node> {
        let (letters, was_extended) =
            (self.take(usize::MAX, |byte| byte.is_ascii_alphabetic() || *byte == b'-'), self.reading.is_extended);
        let dash = memchr::memchr(b'-', letters).unwrap_or(letters.len());
        let (on, off) = letters.split_at(dash);
        self.reading.is_extended = (was_extended || on.contains(&b'x')) && !off.contains(&b'x');
        self.reading.ignores_case |= on.contains(&b'i');
        self.options.push([b"(?", letters, b":"].concat());
        let inside = if self.eat(")") { self.nested() } else { self.eat(":").then(|| self.body())? };
        self.options.pop();
        self.reading.is_extended = was_extended;
        inside
    }
}
