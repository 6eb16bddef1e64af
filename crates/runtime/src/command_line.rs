//! Ruby's command line. Its switches cluster, take attached values and end at the script's name in ways that no
//! parsing library describes, so it is read by hand.

use std::{
    env,
    ffi::{OsStr, OsString},
    fmt,
    os::unix::ffi::OsStrExt,
    path::PathBuf,
};

use vernacular_compiler::Switches;
use vernacular_core::loading::Settings;

/// Where the program is.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Script {
    /// Nothing names one, so it is on standard input, unless the command line only asks for the version.
    #[default]
    Unnamed,
    /// `-`
    Stdin,
    /// The lines of each `-e`.
    Inline(Vec<u8>),
    /// A file.
    File(PathBuf),
}

/// What is wrong with a command line.
#[derive(PartialEq)]
pub struct UsageError(String);

impl UsageError {
    /// The error for an option that nobody knows.
    pub fn invalid_option(option: &str) -> UsageError {
        UsageError(format!("invalid option {option}"))
    }
}

impl fmt::Display for UsageError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl fmt::Debug for UsageError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

impl std::error::Error for UsageError {}

/// A parsed command line, with `RUBYOPT` and `RUBYLIB`.
#[derive(Clone, Default)]
pub struct CommandLine {
    /// The program.
    pub script: Script,
    /// `ARGV`
    pub arguments: Vec<OsString>,
    /// The long options that are not Ruby's, in order, each as `--name` or `--name=value`.
    pub unknown: Vec<OsString>,
    /// The folder that `-C` names. Paths are relative to it.
    pub folder: Option<PathBuf>,
    pub(crate) load_path: Vec<PathBuf>,
    pub(crate) requires: Vec<OsString>,
    pub(crate) switches: Switches,
    pub(crate) settings: Settings,
    /// As `-W` numbers it.
    pub(crate) warning_level: Option<u8>,
    pub(crate) warning_categories: Vec<(String, bool)>,
    pub(crate) external_encoding: Option<String>,
    pub(crate) internal_encoding: Option<String>,
    pub(crate) source_encoding: Option<String>,
    pub(crate) field_separator: Option<OsString>,
    /// The code that `-0` gives.
    pub(crate) record_separator: Option<u32>,
    pub(crate) in_place: Option<OsString>,
    pub(crate) debug: bool,
    pub(crate) check_only: bool,
    pub(crate) shows_version: bool,
    pub(crate) stops_after_version: bool,
    /// `-s`: switches after the script's name become globals.
    pub(crate) script_switches: bool,
    without_rubyopt: bool,
}

type Words<'a> = &'a mut dyn Iterator<Item = OsString>;
type Parsed<T = ()> = Result<T, UsageError>;

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

fn value_of(option: &str, attached: &[u8], words: Words) -> Parsed<OsString> {
    match attached {
        [] => words.next().ok_or_else(|| UsageError(format!("missing argument for {option}"))),
        _ => Ok(OsStr::from_bytes(attached).into()),
    }
}

impl CommandLine {
    /// Reads the words after the executable's name. `with_values` are the embedder's long options that take the next
    /// word as their value, such as `--config`.
    pub fn parse(words: impl IntoIterator<Item = OsString>, with_values: &[&str]) -> Parsed<CommandLine> {
        let (mut command, mut words) = (CommandLine::default(), words.into_iter());
        let mut rest = command.read_options(&mut words, with_values)?.into_iter().chain(words);
        if command.script == Script::Unnamed {
            command.script = match rest.next() {
                Some(name) if name == "-" => Script::Stdin,
                Some(name) => Script::File(name.into()),
                None => Script::Unnamed,
            };
        }
        command.arguments = rest.collect();
        if let Some(options) = env::var_os("RUBYOPT").filter(|_| !command.without_rubyopt) {
            command.add_rubyopt(options.as_bytes())?;
        }
        let library = env::var_os("RUBYLIB").unwrap_or_default();
        command.load_path.extend(env::split_paths(&library).filter(|folder| !folder.as_os_str().is_empty()));
        Ok(command)
    }

    /// Adds the options of `RUBYOPT`, which give way to those of the command line.
    fn add_rubyopt(&mut self, options: &[u8]) -> Parsed {
        let words = options.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
        let mut words = words.map(|word| OsStr::from_bytes(word).to_owned());
        let mut extra = CommandLine::default();
        while let Some(word) = words.next() {
            match word.as_bytes() {
                [b'-', b'-', long @ ..] => extra.read_long(long, &mut words, &[])?,
                [b'-', cluster @ ..] | cluster => extra.read_cluster(cluster, &mut words, true)?,
            }
        }
        if let Some(option) = extra.unknown.first().map(|option| option.to_string_lossy()) {
            return Err(UsageError(format!("invalid switch in RUBYOPT: {option}")));
        }
        self.load_path.append(&mut extra.load_path);
        self.requires.append(&mut extra.requires);
        self.warning_categories.splice(..0, extra.warning_categories);
        self.warning_level = self.warning_level.or(extra.warning_level);
        self.external_encoding = self.external_encoding.take().or(extra.external_encoding);
        self.internal_encoding = self.internal_encoding.take().or(extra.internal_encoding);
        self.source_encoding = self.source_encoding.take().or(extra.source_encoding);
        let frozen = &mut self.settings.frozen_string_literal;
        *frozen = frozen.or(extra.settings.frozen_string_literal);
        self.settings.without_gems |= extra.settings.without_gems;
        self.debug |= extra.debug;
        self.shows_version |= extra.shows_version;
        Ok(())
    }

    /// Reads up to the first word that is not an option, and returns that.
    fn read_options(&mut self, words: Words, with_values: &[&str]) -> Parsed<Option<OsString>> {
        while let Some(word) = words.next() {
            match word.as_bytes() {
                b"--" => break,
                [b'-', b'-', long @ ..] => self.read_long(long, words, with_values)?,
                [b'-', cluster @ ..] if !cluster.is_empty() => self.read_cluster(cluster, words, false)?,
                _ => return Ok(Some(word)),
            }
        }
        Ok(None)
    }

    fn read_cluster(&mut self, mut cluster: &[u8], words: Words, is_rubyopt: bool) -> Parsed {
        while let [letter, rest @ ..] = cluster {
            let option = format!("-{}", text(&[*letter]));
            if is_rubyopt && !b"dvwWIrEKU".contains(letter) {
                return Err(UsageError(format!("invalid switch in RUBYOPT: {option}")));
            }
            cluster = rest;
            let mut value = || value_of(&option, std::mem::take(&mut cluster), words);
            match letter {
                b'e' => self.add_line(value()?.as_bytes()),
                b'I' => self.load_path.extend(env::split_paths(&value()?)),
                b'r' => self.requires.push(value()?),
                b'C' | b'X' => self.enter(value()?.as_bytes()),
                b'E' => self.set_encodings(&value()?.to_string_lossy())?,
                b'F' => self.field_separator = Some(OsStr::from_bytes(std::mem::take(&mut cluster)).into()),
                b'i' => self.in_place = Some(OsStr::from_bytes(std::mem::take(&mut cluster)).into()),
                b'x' => {
                    self.switches.skip_preamble = true;
                    self.enter(std::mem::take(&mut cluster));
                }
                b'W' => cluster = self.read_warning(rest),
                b'K' => cluster = self.read_kanji_code(rest),
                b'0' => {
                    let digits = rest.iter().take(3).take_while(|digit| matches!(digit, b'0'..=b'7')).count();
                    let code = rest[..digits].iter().fold(0, |code, digit| code * 8 + u32::from(digit - b'0'));
                    // `-00` asks for paragraphs.
                    self.record_separator = Some(if code == 0 && digits > 0 { u32::MAX } else { code });
                    cluster = &rest[digits..];
                }
                b'U' => self.internal_encoding = Some("UTF-8".into()),
                b'w' => self.warning_level = Some(2),
                b'v' => (self.shows_version, self.warning_level) = (true, Some(2)),
                b'd' => (self.debug, self.warning_level) = (true, Some(2)),
                b'n' => self.switches.each_line = true,
                b'p' => (self.switches.each_line, self.switches.print) = (true, true),
                b'l' => self.switches.chomp = true,
                b'a' => self.switches.split = true,
                b'c' => self.check_only = true,
                b's' => self.script_switches = true,
                _ => return Err(UsageError::invalid_option(&option)),
            }
        }
        Ok(())
    }

    fn add_line(&mut self, line: &[u8]) {
        let earlier = if let Script::Inline(code) = &self.script { &code[..] } else { &[] };
        self.script = Script::Inline([earlier, line, b"\n"].concat());
        self.switches.inline = true;
    }

    fn enter(&mut self, folder: &[u8]) {
        if !folder.is_empty() {
            self.folder = Some(self.folder.take().unwrap_or_default().join(OsStr::from_bytes(folder)));
        }
    }

    fn read_warning<'a>(&mut self, rest: &'a [u8]) -> &'a [u8] {
        let (level, rest) = match rest {
            [b':', category @ ..] => {
                let name = category.strip_prefix(b"no-");
                self.warning_categories.push((text(name.unwrap_or(category)), name.is_none()));
                return &[];
            }
            [digit @ b'0'..=b'7', rest @ ..] => (digit - b'0', rest),
            _ => (2, rest),
        };
        self.warning_level = Some(level);
        rest
    }

    fn read_kanji_code<'a>(&mut self, rest: &'a [u8]) -> &'a [u8] {
        let Some((code, rest)) = rest.split_first() else { return rest };
        let name = match code.to_ascii_lowercase() {
            b'e' => "EUC-JP",
            b's' => "Windows-31J",
            b'u' => "UTF-8",
            b'n' | b'a' => "BINARY",
            _ => return rest,
        };
        self.source_encoding = Some(name.into());
        self.external_encoding.get_or_insert(name.into());
        rest
    }

    fn set_encodings(&mut self, names: &str) -> Parsed {
        let mut names = names.splitn(3, ':');
        for (slot, role) in [(&mut self.external_encoding, "external"), (&mut self.internal_encoding, "internal")] {
            if let Some(name) = names.next().filter(|name| !name.is_empty())
                && let Some(earlier) = slot.replace(name.into()).filter(|earlier| !earlier.eq_ignore_ascii_case(name))
            {
                return Err(UsageError(format!("default_{role} already set to {earlier}")));
            }
        }
        names.next().map_or(Ok(()), |extra| Err(UsageError(format!("extra argument for -E: {extra}"))))
    }

    fn read_long(&mut self, long: &[u8], words: Words, with_values: &[&str]) -> Parsed {
        let mut parts = long.splitn(2, |&byte| byte == b'=');
        let (option, attached) = (format!("--{}", text(parts.next().unwrap_or_default())), parts.next());
        let mut value = || value_of(&option, attached.unwrap_or_default(), words);
        match &option[2..] {
            "version" => (self.shows_version, self.stops_after_version) = (true, true),
            "verbose" => self.warning_level = Some(2),
            "debug" => (self.debug, self.warning_level) = (true, Some(2)),
            "encoding" | "external-encoding" => self.set_encodings(&value()?.to_string_lossy())?,
            "internal-encoding" => self.set_encodings(&format!(":{}", value()?.to_string_lossy()))?,
            name @ ("enable" | "disable") => self.set_features(&value()?.to_string_lossy(), name == "enable")?,
            name => match name.split_once('-') {
                Some((verb @ ("enable" | "disable"), features)) => self.set_features(features, verb == "enable")?,
                _ if with_values.contains(&&*option) => {
                    let joined = [option.as_bytes(), b"=", value()?.as_bytes()].concat();
                    self.unknown.push(OsStr::from_bytes(&joined).into());
                }
                _ => self.unknown.push(OsStr::from_bytes(&[b"--", long].concat()).into()),
            },
        }
        Ok(())
    }

    fn set_features(&mut self, features: &str, on: bool) -> Parsed {
        for feature in features.split(',') {
            match &*feature.to_ascii_lowercase().replace('_', "-") {
                "all" => self.set_features("gems,rubyopt,frozen-string-literal", on)?,
                "gem" | "gems" => self.settings.without_gems = !on,
                "rubyopt" => self.without_rubyopt = !on,
                "frozen-string-literal" => self.settings.frozen_string_literal = Some(on),
                // These are CRuby's own, and change no result.
                "did-you-mean" | "error-highlight" | "syntax-suggest" | "jit" | "yjit" | "zjit" => {}
                _ => return Err(UsageError(format!("unknown argument for --enable or --disable: '{feature}'"))),
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> Parsed<CommandLine> {
        CommandLine::parse(["--disable-rubyopt"].into_iter().chain(line.split(' ')).map(OsString::from), &["--config"])
    }

    #[test]
    fn switches_cluster_and_take_values() -> Parsed {
        let command = parse("-W0la -Ilib -rdate -ne one -e two -- -x")?;
        assert_eq!(command.script, Script::Inline(b"one\ntwo\n".into()));
        assert!(command.switches.chomp && command.switches.split && command.switches.each_line);
        assert_eq!((command.warning_level, &command.load_path[0]), (Some(0), &"lib".into()));
        assert_eq!([command.requires, command.arguments], [["date"], ["-x"]]);
        Ok(())
    }

    #[test]
    fn the_embedder_gets_its_options_and_the_script_the_rest() -> Parsed {
        let command = parse("--jit=off --config my.toml app.rb --jit-stats -w")?;
        assert_eq!((command.script, command.warning_level), (Script::File("app.rb".into()), None));
        assert_eq!([command.unknown, command.arguments], [["--jit=off", "--config=my.toml"], ["--jit-stats", "-w"]]);
        Ok(())
    }

    #[test]
    fn rubyopt_gives_way_and_cannot_name_a_program() -> Parsed {
        let mut command = parse("-W0 -ra app.rb")?;
        command.add_rubyopt(b"-w -r b --enable=frozen-string-literal")?;
        assert_eq!((command.warning_level, command.settings.frozen_string_literal), (Some(0), Some(true)));
        assert_eq!(command.requires, ["a", "b"]);
        assert_eq!(command.add_rubyopt(b"-e 1"), Err(UsageError("invalid switch in RUBYOPT: -e".into())));
        Ok(())
    }

    #[test]
    fn mistakes_are_named() {
        assert_eq!(parse("-wQ").err(), Some(UsageError::invalid_option("-Q")));
        assert_eq!(parse("-I").err(), Some(UsageError("missing argument for -I".into())));
    }
}
