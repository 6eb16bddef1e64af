//! From matches to edits. An edit reaches past its match where it has to: over whole lines that open heredocs, whose
//! bodies may have to move, and back to the start of a line, where comments that lost their place can go.

use std::ops::Range;

use super::Match;
use super::fragment::Fragment;
use super::render::Renderer;
use crate::{Problem, Source};

/// The text of one edit.
pub(super) struct Cluster {
    pub extent: Range<usize>,
    /// The indexes of its matches.
    pub matches: Range<usize>,
    pub fragment: Fragment,
}

pub(super) fn clusters(renderer: &Renderer) -> Result<Vec<Cluster>, Problem> {
    let mut extents: Vec<(Range<usize>, Range<usize>, bool)> = Vec::new();
    for (index, found) in renderer.matches.iter().enumerate() {
        if let Some((_, indexes, _)) =
            extents.last_mut().filter(|last| renderer.matches[last.1.start].range.end >= found.range.end)
        {
            indexes.end = index + 1;
            continue;
        }
        let mut hoists = !renderer.rule.keeps_lines && renderer.rule.may_displace_comments(renderer.source, found);
        let (mut extent, mut indexes) = (with_heredocs(renderer.source, &found.range), index..index + 1);
        loop {
            if hoists {
                extent.start = comment_line(renderer.source, extent.start);
            }
            let Some((earlier, first, also)) = extents.pop_if(|last| last.0.end > extent.start) else { break };
            extent = with_heredocs(renderer.source, &(earlier.start.min(extent.start)..earlier.end.max(extent.end)));
            (indexes.start, hoists) = (first.start, hoists || also);
        }
        extents.push((extent, indexes, hoists));
    }
    let mut size = 0;
    let rendered = extents.into_iter().map(|(extent, matches, _)| {
        let cluster = render(renderer, extent, matches)?;
        size += cluster.fragment.text.len();
        if size > crate::limits::MAX_BYTES { Err(crate::limits::too_large(cluster.extent)) } else { Ok(cluster) }
    });
    rendered.collect()
}

impl super::PatternRule {
    fn may_displace_comments(&self, source: &Source, found: &Match) -> bool {
        let adds_comments = match &self.action {
            crate::rules::Action::Replace(template) => !template.code.comments.is_empty(),
            crate::rules::Action::Ruby(script) => script.code.replace("#{", "").contains('#'),
        };
        adds_comments || source.comments(found.range.clone()).next().is_some()
    }
}

/// A range, widened to whole lines and their heredocs' bodies if any of those lines opens one.
fn with_heredocs(source: &Source, range: &Range<usize>) -> Range<usize> {
    let (heredocs, lines) = (&source.scan.heredocs, source.lines());
    let start = lines.content(lines.index(range.start)).start;
    let last_line = lines.index(range.end - 1);
    let end = if last_line + 1 < lines.count() { lines.content(last_line + 1).start } else { source.text().len() };
    let from = heredocs.partition_point(|heredoc| heredoc.opener.start < start);
    let opened = &heredocs[from..heredocs.partition_point(|heredoc| heredoc.opener.start < end)];
    // Of the heredocs that a line opens, the last has the last body.
    opened.last().map_or(range.clone(), |last| start..last.body.end.max(end))
}

/// The nearest start of a line, at or before an offset, where a comment can be put.
fn comment_line(source: &Source, offset: usize) -> usize {
    let (lines, text) = (source.lines(), source.text());
    let starts = (0..=lines.index(offset)).rev().map(|index| lines.content(index).start);
    let mut fit = starts.filter(|&start| {
        let is_continued = text[..start].trim_end_matches(['\r', '\n']).ends_with('\\');
        let is_in_text = start > 0 && source.scan.region_at(start - 1).is_some() && !is_after_heredoc(source, start);
        !is_continued && !is_in_text && source.is_code(start)
    });
    fit.next().unwrap_or(lines.content(0).start)
}

fn is_after_heredoc(source: &Source, offset: usize) -> bool {
    source.scan.region_at(offset - 1).is_some_and(|region| region.kind == crate::scan::RegionKind::Closer)
}

fn render(renderer: &Renderer, mut extent: Range<usize>, matches: Range<usize>) -> Result<Cluster, Problem> {
    let (source, text) = (renderer.source, renderer.source.text());
    let mut fragment = Fragment::default();
    renderer.copy(&mut fragment, extent.clone(), matches.start)?;
    let mut fragment = fragment.settle_heredocs(source.newline());

    let signatures = &source.scan.signatures;
    let later = &signatures[signatures.partition_point(|signature| signature.keyword < extent.start)..];
    let annotations = later.iter().take_while(|signature| signature.keyword < extent.end).flat_map(|signature| {
        signature.parameters.iter().filter_map(|parameter| parameter.annotation.as_ref()).chain(&signature.returns)
    });
    let marks = annotations
        .map(|annotation| annotation.range.end - 1..annotation.range.end)
        .filter(|mark| mark.end <= extent.end);
    if let Some(lost) = fragment.omits(marks).into_iter().next() {
        return Err(Problem::new(lost, "this rewrite would drop a type annotation")
            .help("run the rule after typed_params and typed_returns, or add `# vernacular:disable`"));
    }

    let displaced =
        if renderer.rule.keeps_lines { Vec::new() } else { fragment.omits(source.comments(extent.clone())) };
    let mut comments: Vec<_> = displaced.into_iter().map(|comment| text[comment].to_string()).collect();
    comments.append(&mut fragment.comments);
    let match_start = renderer.matches[matches.start].range.start;
    let ends_line = source.is_line_end(extent.end) && source.is_code(extent.end) && !text[..extent.end].ends_with('\n');
    match comments.as_slice() {
        [] if fragment.text.trim().is_empty()
            && ends_line
            && text[..extent.start].ends_with(source.indentation(match_start)) =>
        {
            // A statement that is deleted takes its line with it.
            let line = source.lines().index(extent.start);
            let start = source.lines().content(line).start;
            if start + source.indentation(match_start).len() == match_start {
                extent = start..text[extent.end..].find('\n').map_or(text.len(), |at| extent.end + at + 1);
                fragment = Fragment::default();
            }
        }
        [] => {}
        [only] if ends_line && only.starts_with('#') && !fragment.text.contains('\n') => {
            fragment.text += &format!(" {only}")
        }
        _ => {
            let indentation =
                |comment: &str| if comment.starts_with('#') { source.indentation(extent.start) } else { "" };
            let lines = comments.iter().map(|comment| format!("{}{comment}{}", indentation(comment), source.newline()));
            let mut hoisted = Fragment::new(lines.collect::<String>());
            if comment_line(source, extent.start) != extent.start {
                return Err(Problem::new(extent, "a comment in the replacement has no place here").help("leave it out"));
            }
            hoisted.append(fragment);
            fragment = hoisted;
        }
    }
    Ok(Cluster { extent, matches, fragment })
}
