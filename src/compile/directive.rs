//! `!fhoist$ host`, the comment that leaves the next statement to the host.

use fhoist_frontend::ast::Statement;
use fhoist_frontend::outline::Obstacle;
use fhoist_frontend::{Analyzed, FileId};

use crate::settings::Settings;

pub const DIRECTIVE: &str = "!fhoist$ host";

/// One obstacle for each statement that the directive or `fhoist bisect` keeps from fhoist, and for those inside it.
pub fn kept_statements(file: &Analyzed, settings: &Settings) -> Vec<Obstacle> {
    let files = Vec::from_iter(file.sources.inclusions().map(|(included, _)| included).chain([file.file]));
    let comments =
        Vec::from_iter(files.iter().flat_map(|&id| directives(file.sources.bytes(id)).map(move |at| (id, at))));
    if comments.is_empty() && settings.kept_places.is_empty() {
        return Vec::new();
    }
    let all = with_inner(file.syntax.scopes().into_iter().flat_map(|scope| &scope.body));
    let in_file = |id: FileId| all.iter().copied().filter(move |statement| statement.span.file == id);
    let following =
        |&(id, at): &(FileId, u32)| in_file(id).filter(|next| next.span.start > at).min_by_key(|next| next.span.start);
    let holding = |&(id, at): &(u32, u32)| {
        let holders = in_file(FileId(id)).filter(|holder| (holder.span.start..holder.span.end).contains(&at));
        holders.max_by_key(|holder| holder.span.start)
    };
    let kept = comments.iter().filter_map(following).chain(settings.kept_places.iter().filter_map(holding));
    with_inner(kept)
        .into_iter()
        .map(|statement| Obstacle::new(statement.span, format!("`{DIRECTIVE}` asks for that")))
        .collect()
}

fn with_inner<'a>(statements: impl Iterator<Item = &'a Statement>) -> Vec<&'a Statement> {
    let (mut all, mut next) = (Vec::from_iter(statements), 0);
    while let Some(&statement) = all.get(next) {
        all.extend(statement.blocks().into_iter().flatten());
        next += 1;
    }
    all
}

/// The offsets of the lines that hold the directive. In fixed form, `C` or `*` may stand for the `!`.
fn directives(text: &[u8]) -> impl Iterator<Item = u32> {
    let mut end = 0;
    text.split_inclusive(|&byte| byte == b'\n').filter_map(move |line| {
        end += line.len();
        let comment = match (line, line.trim_ascii_start()) {
            ([b'c' | b'C' | b'*', rest @ ..], _) | (_, [b'!', rest @ ..]) => rest,
            _ => return None,
        };
        let (sentinel, word) = comment.split_at_checked("fhoist$".len())?;
        let word = word.split(|&byte| byte == b'!').next()?.trim_ascii();
        (sentinel.eq_ignore_ascii_case(b"fhoist$") && word.eq_ignore_ascii_case(b"host"))
            .then_some((end - line.len()) as u32)
    })
}
