//! Modifiers that a config defines: a matcher (`sigil`, `regex` or `pattern`) and an action (`replace` or `ruby`).

mod pattern;
mod regex;
mod sigil;

use std::ops::Range;
use std::sync::Arc;

use toml::Spanned;

use crate::config::Rule;
use crate::prism::{self, Reading};
use crate::{CaptureKey, Modifier, Problem, Source};

/// Builds a rule from its table in `config`. With `keeps_lines`, it leaves a match that would move a line.
pub(crate) fn compile(rule: &Rule, config: &str, keeps_lines: bool) -> Result<Arc<dyn Modifier>, Problem> {
    let matcher =
        exactly_one(rule, "matcher", [("sigil", &rule.sigil), ("regex", &rule.regex), ("pattern", &rule.pattern)])?;
    let action = exactly_one(rule, "action", [("replace", &rule.replace), ("ruby", &rule.ruby)])?;
    let first_constraint = rule.constraints.iter().flatten().next().map(|(name, _)| name.span());
    for (key, span, owner) in [
        ("scope", rule.scope.as_ref().map(Spanned::span), "regex"),
        ("where", first_constraint, "pattern"),
        ("inside", rule.inside.as_ref().map(Spanned::span), "pattern"),
    ] {
        if let Some(span) = span.filter(|_| matcher.0 != owner) {
            return Err(Problem::new(span, format!("`{key}` is for rules with a `{owner}`")).help("remove it"));
        }
    }

    let identity = Identity { name: rule.name.get_ref().clone(), fingerprint: fingerprint(rule) };
    let (written, acts) = (Written { value: matcher.1, config }, Written { value: action.1, config });
    crate::limits::with_deep_stack(|| {
        let action = if action.0 == "ruby" { Action::Ruby(Script::new(rule, acts)?) } else { Action::Replace(acts) };
        Ok(match matcher.0 {
            "sigil" => Arc::new(sigil::SigilRule::new(identity, written, action)?) as Arc<dyn Modifier>,
            "regex" => {
                Arc::new(regex::RegexRule::new(identity, written, action, rule.scope.as_ref().map(|s| *s.get_ref()))?)
            }
            _ => Arc::new(pattern::PatternRule::new(identity, written, action, rule, keeps_lines)?),
        })
    })
}

fn exactly_one<'r, const N: usize>(
    rule: &Rule,
    what: &str,
    keys: [(&'static str, &'r Option<Spanned<String>>); N],
) -> Result<(&'static str, &'r Spanned<String>), Problem> {
    let help = format!("give it one of `{}`", keys.map(|(key, _)| key).join("`, `"));
    let mut given = keys.into_iter().filter_map(|(key, value)| Some((key, value.as_ref()?)));
    match (given.next(), given.next()) {
        (Some(only), None) => Ok(only),
        (Some((first, _)), Some((second, value))) => {
            Err(Problem::new(value.span(), format!("a modifier has one {what}, not both `{first}` and `{second}`"))
                .help(help))
        }
        _ => Err(Problem::new(rule.name.span(), format!("`{}` has no {what}", rule.name.get_ref())).help(help)),
    }
}

/// All that decides what a rule does. It holds the places of the values too, which costs only a cache miss.
fn fingerprint(rule: &Rule) -> String {
    let Rule { sigil, regex, pattern, replace, ruby, scope, constraints, inside, .. } = rule;
    format!("{:?}", (sigil, regex, pattern, replace, ruby, scope, constraints, inside))
}

struct Identity {
    name: String,
    fingerprint: String,
}

/// The methods of `Modifier` for a rule with a field `identity`.
macro_rules! identified {
    () => {
        fn name(&self) -> &str {
            &self.identity.name
        }

        fn fingerprint(&self) -> &str {
            &self.identity.fingerprint
        }
    };
}
use identified;

/// A string in a config.
#[derive(Clone, Copy)]
struct Written<'a> {
    value: &'a Spanned<String>,
    config: &'a str,
}

impl<'a> Written<'a> {
    fn text(self) -> &'a str {
        self.value.get_ref()
    }

    /// Moves a problem from the string to the config. If escapes hide the place, it points at the whole string.
    fn locate(self, problem: Problem) -> Problem {
        let span = self.value.span();
        let quoted = &self.config[span.clone()];
        match quoted.get(1..).and_then(|inner| inner.find(self.text())) {
            Some(at) => problem.shifted(span.start + 1 + at),
            None => Problem { range: span, ..problem },
        }
    }

    fn unbound<'n>(self, range: Range<usize>, bound: impl IntoIterator<Item = &'n str>) -> Problem {
        let name = &self.text()[range.clone()];
        let bound: Vec<_> = bound.into_iter().map(|name| format!("${name}")).collect();
        let help = crate::error::suggest(name, bound.iter().map(String::as_str));
        self.locate(Problem::new(range, format!("the matcher does not bind `{name}`")).help(help))
    }
}

/// A rule's action, with its template as written or, for each kind of rule, as compiled.
enum Action<T> {
    Replace(T),
    Ruby(Script),
}

impl<T> Action<T> {
    fn compile<U>(self, compile: impl FnOnce(T) -> Result<U, Problem>) -> Result<Action<U>, Problem> {
        Ok(match self {
            Self::Replace(template) => Action::Replace(compile(template)?),
            Self::Ruby(script) => Action::Ruby(script),
        })
    }
}

/// A `ruby` action.
struct Script {
    rule: String,
    code: String,
}

impl Script {
    fn new(rule: &Rule, code: Written) -> Result<Self, Problem> {
        let locals = "text = captures = nil;";
        prism::parse(format!("{locals}\n{}", code.text()).as_bytes(), Reading::Snippet, |_| ()).map_err(|problem| {
            let start = problem.range.start.saturating_sub(locals.len() + 1);
            code.locate(Problem { range: start..start + 1, ..problem })
        })?;
        Ok(Self { rule: rule.name.get_ref().clone(), code: code.text().into() })
    }

    /// The replacement for the match at a range, or `None` to leave it.
    fn run(
        &self,
        source: &Source,
        range: Range<usize>,
        text: &str,
        captures: &[(CaptureKey, Option<&str>)],
    ) -> Result<Option<String>, Problem> {
        let action = crate::Action { rule: &self.rule, code: &self.code, text, captures };
        let result = source.context.ruby.map_or(Err("there is no VM to run it".into()), |ruby| ruby.run(&action));
        result.map_err(|reason| Problem::new(range, format!("the `ruby` action of `{}` failed: {reason}", self.rule)))
    }
}
