//! Runs `lib-ruby-parser`, on text that Prism has accepted, with same-length stand-ins for what it need not or
//! cannot read: comments, statements that are of no interest, and syntax newer than its Ruby 3.1 grammar.

use std::ops::Range;

use lib_ruby_parser::{DiagnosticMessage, Parser, ParserOptions, ParserResult};

use crate::Problem;
use crate::mask::Mask;
use crate::scan::{Novelty, RegionKind, Scan};
use crate::survey::Survey;

pub(super) fn parse(scan: &Scan, survey: &Survey, mask: &Mask) -> Result<Option<Box<lib_ruby_parser::Node>>, Problem> {
    run(prepare(scan, survey, mask), false).map(|result| result.ast)
}

/// The parser's own tree and tokens for a file.
pub(crate) fn parse_with_tokens(scan: &Scan, survey: &Survey, mask: &Mask) -> Result<ParserResult, Problem> {
    run(prepare(scan, survey, mask), true)
}

fn run(bytes: Vec<u8>, record_tokens: bool) -> Result<ParserResult, Problem> {
    let options = ParserOptions { buffer_name: String::new(), decoder: None, record_tokens };
    let result = Parser::new(bytes, options).do_parse();
    // Prism has judged all else. These leave the tree whole.
    let is_harmless = |message: &DiagnosticMessage| {
        matches!(
            message,
            DiagnosticMessage::NoAnonymousBlockarg {}
                | DiagnosticMessage::CircularArgumentReference { .. }
                | DiagnosticMessage::InvalidSymbol { .. }
        )
    };
    match result.diagnostics.iter().find(|found| found.is_error() && !is_harmless(&found.message)) {
        None => Ok(result),
        Some(found) => Err(unreadable(found.loc.to_range(), &found.render_message())),
    }
}

pub(super) fn unreadable(range: Range<usize>, reason: &str) -> Problem {
    Problem::new(range, format!("this code cannot be read as a tree: {reason}"))
        .help("trees have Ruby 3.1's grammar; add parentheses here, or exclude the file from the rule")
}

fn prepare(scan: &Scan, survey: &Survey, mask: &Mask) -> Vec<u8> {
    let mut bytes = mask.text.as_bytes().to_vec();
    for region in scan.regions.iter().filter(|region| region.kind == RegionKind::Comment) {
        if bytes[region.range.start] == b'#' {
            bytes[region.range.start + 1..region.range.end].fill(b' ');
        }
    }
    // Ruby takes a lone carriage return for a space, but this parser joins it to the next token.
    for at in memchr::memchr_iter(b'\r', mask.text.as_bytes()) {
        if bytes.get(at + 1) != Some(&b'\n') && scan.is_code(at) {
            bytes[at] = b' ';
        }
    }
    for (novelty, range) in &scan.novelties {
        let stand_in = &mut bytes[range.clone()];
        match (novelty, &*stand_in) {
            (Novelty::AnonymousSplat, b"*") => stand_in.copy_from_slice(b"_"),
            (Novelty::AnonymousSplat, b"**") => stand_in.copy_from_slice(b"_:"),
            (Novelty::StatementsArgument, b" ") => stand_in.copy_from_slice(b"~"),
            (Novelty::AnonymousSplat | Novelty::StatementsArgument, _) => {}
            (Novelty::LeadingOperator, _) => stand_in.fill(b' '),
        }
    }
    for statement in survey.irrelevant.iter().filter(|statement| can_blank(&mask.text, scan, statement)) {
        bytes[statement.clone()].fill(b' ');
        bytes[statement.start] = b'0';
    }
    bytes
}

/// Whether a statement starts its line, and blanking it would part no heredoc's opener from its body.
fn can_blank(text: &str, scan: &Scan, range: &Range<usize>) -> bool {
    let heredocs = &scan.heredocs;
    let later = &heredocs[heredocs.partition_point(|heredoc| heredoc.opener.start < range.start)..];
    let mut opened = later.iter().take_while(|heredoc| heredoc.opener.start < range.end);
    text[..range.start].trim_end_matches([' ', '\t']).ends_with('\n')
        && opened.all(|heredoc| heredoc.body.end <= range.end)
}
