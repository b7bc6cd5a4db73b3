//! The compiler's side of `fhoist bisect`: it follows the plan of one build, and says what each file holds.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use fhoist_dialects::loops::{Stmt, StmtKind, any_stmt};
use fhoist_frontend::Span;
use fhoist_lowering::{Outcome, Pass};
use serde::{Deserialize, Serialize};

use crate::cli::Fallback;
use crate::compile::Unit;
use crate::settings::Settings;
use crate::{Error, files};

/// It names the folder that holds the two files below.
pub const VARIABLE: &str = "FHOIST_BISECT";
pub const PLAN: &str = "plan.json";
/// Each compilation appends a [`Survey`].
pub const SURVEYS: &str = "surveys.json";

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Plan {
    /// Only the first build looks into the files.
    pub is_first: bool,
    /// The host compiles these whole.
    pub host_files: Vec<String>,
    /// The file to which the rest applies.
    pub suspect: String,
    pub host_nests: Vec<Nest>,
    pub disabled: Vec<String>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Survey {
    pub file: String,
    /// Whether fhoist compiled any of it.
    pub has_code: bool,
    pub nests: Vec<Nest>,
    /// The transforms that changed it.
    pub passes: BTreeSet<String>,
}

/// An innermost loop, or an array statement.
#[derive(Clone, Serialize, Deserialize)]
pub struct Nest {
    /// The number of a file that the compilation reads, and a byte in it.
    pub start: (u32, u32),
    pub place: String,
    /// That of the outermost loop around it.
    pub outer_place: String,
}

/// The folder and the plan, if this is a build of `fhoist bisect`.
fn plan() -> Result<Option<(PathBuf, Plan)>, Error> {
    let Some(folder) = std::env::var_os(VARIABLE).filter(|folder| !folder.is_empty()).map(PathBuf::from) else {
        return Ok(None);
    };
    let plan = serde_json::from_slice(&files::read(&folder.join(PLAN))?)
        .map_err(|cause| Error::Input(format!("{VARIABLE} does not name a plan of `fhoist bisect`: {cause}")))?;
    Ok(Some((folder, plan)))
}

/// The settings for one source file.
pub fn follow_plan<'a>(source: &Path, settings: &'a Settings) -> Result<Cow<'a, Settings>, Error> {
    let Some((folder, plan)) = plan()? else { return Ok(Cow::Borrowed(settings)) };
    let (file, mut settings) = (files::full_name(source), Settings { fallback: Fallback::Auto, ..settings.clone() });
    let mut survey = Survey { file: file.clone(), ..Survey::default() };
    if plan.is_first {
        survey.fill(source, &settings);
    }
    files::append_json(&folder.join(SURVEYS), &survey)?;
    if plan.host_files.contains(&file) {
        settings.host_only.push("fhoist bisect".into());
    } else if plan.suspect == file {
        settings.kept_places = plan.host_nests.iter().map(|nest| nest.start).collect();
        settings.options.disabled.extend(plan.disabled.iter().filter_map(|name| name.parse::<Pass>().ok()));
    }
    Ok(Cow::Owned(settings))
}

impl Survey {
    fn fill(&mut self, source: &Path, settings: &Settings) {
        let Ok(mut unit) = Unit::read_with_fallback(source, settings) else { return };
        (self.has_code, self.nests) = (!unit.module.procedures.is_empty(), nests(&unit));
        if unit.optimize(settings).is_ok() {
            let applied = unit.remarks.iter().filter(|remark| remark.outcome == Outcome::Applied);
            self.passes = applied.map(|remark| remark.pass.to_string()).collect();
        }
    }
}

fn nests(unit: &Unit) -> Vec<Nest> {
    fn collect(block: &[Stmt], around: &[Span], found: &mut BTreeMap<Span, Vec<Span>>) {
        let is_loop = |stmt: &Stmt| matches!(stmt.kind, StmtKind::Loop(_) | StmtKind::While { .. });
        for stmt in block {
            let around = [around, is_loop(stmt).then_some(stmt.span).as_slice()].concat();
            if !is_loop(stmt) || stmt.blocks().any(|body| any_stmt(body, &mut |inner| is_loop(inner))) {
                stmt.blocks().for_each(|body| collect(body, &around, found));
            } else if found.get(&stmt.span).is_none_or(|known| known.len() > around.len()) {
                // An inlined copy lies in its caller's loops as well.
                found.insert(stmt.span, around);
            }
        }
    }
    let mut found = BTreeMap::new();
    unit.module.procedures.iter().for_each(|procedure| collect(&procedure.body, &[], &mut found));
    let place = |span| {
        let place = unit.sources.locate_original(span);
        format!("{}:{}", place.path.display(), place.line)
    };
    let nest = |(span, around): (Span, Vec<Span>)| Nest {
        start: (span.file.0, span.start),
        place: place(span),
        outer_place: place(around[0]),
    };
    found.into_iter().map(nest).collect()
}
