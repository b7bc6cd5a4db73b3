//! OpenMP directives, and DO CONCURRENT on threads.

mod atomic;
mod columns;
mod concurrent;
mod private;
mod region;

use super::stmt::{Refusal, Typed};
use super::{Analyzer, Result, error, unsupported};
use crate::Span;
use crate::ast::{self, ClauseKind, OpenMpKind};
use crate::typed::*;
pub use columns::divide_by_columns;
use private::{Privates, Sharing};
use region::Region;

/// What the clauses of a directive say.
#[derive(Default)]
struct Clauses {
    variables: Vec<(VarId, Sharing, Span)>,
    default: Option<ast::Sharing>,
    condition: Option<Expr>,
    threads: Option<Expr>,
    collapse: Option<usize>,
    schedule: Option<Schedule>,
    chunk: Option<Expr>,
    nowait: bool,
    simd: bool,
}

fn directive(construct: Construct, body: Block, header: Span) -> Stmt {
    Stmt { kind: StmtKind::OpenMp(Box::new(OpenMp { construct, body, header })), span: header }
}

fn is_simd(kind: &OpenMpKind) -> bool {
    matches!(kind, OpenMpKind::Do { simd: true } | OpenMpKind::ParallelDo { simd: true })
}

fn barrier(header: Span) -> Stmt {
    directive(Construct::Barrier, Block::new(), header)
}

impl<'a> Analyzer<'a> {
    pub(super) fn openmp(&mut self, source: &'a ast::OpenMp) -> Typed {
        let clauses = self.clauses(source);
        let outer = std::mem::replace(&mut self.body.in_region, true);
        let mut body = self.block(&source.body);
        self.body.in_region = outer;
        if let Some(first) = body.first_mut().filter(|_| is_simd(&source.kind))
            && let StmtKind::Loop(looped) = &mut first.kind
        {
            looped.directives.ivdep |= self.lanes_share_no_memory(&source.clauses);
        }
        match clauses.and_then(|clauses| self.construct(source, clauses, body.clone())) {
            Ok(statements) => Ok(StmtKind::Block { variables: Vec::new(), body: statements }),
            Err(failure) => Err(Refusal { failure, bodies: vec![body] }),
        }
    }

    fn clauses(&mut self, source: &'a ast::OpenMp) -> Result<Clauses> {
        let mut found = Clauses { simd: is_simd(&source.kind), ..Clauses::default() };
        for clause in &source.clauses {
            if !allows(&source.kind, &clause.kind) {
                return error(clause.span, "this clause does not belong on this directive");
            }
            match &clause.kind {
                ClauseKind::Private(names) => self.list(names, Sharing::Private, &mut found)?,
                ClauseKind::FirstPrivate(names) => self.list(names, Sharing::First, &mut found)?,
                ClauseKind::LastPrivate(names) => self.list(names, Sharing::Last, &mut found)?,
                ClauseKind::Shared(names) => self.list(names, Sharing::Shared, &mut found)?,
                ClauseKind::Reduction(operator, names) => {
                    for name in names {
                        let (op, variable) = self.reduction_variable(*operator, name)?;
                        found.variables.push((variable, Sharing::Reduction(op), name.span));
                    }
                }
                ClauseKind::Default(sharing) => found.default = Some(*sharing),
                ClauseKind::If(condition) => found.condition = Some(self.condition(condition)?),
                ClauseKind::NumThreads(threads) => found.threads = Some(self.scalar_integer(threads)?),
                ClauseKind::Collapse(depth) => match usize::try_from(self.constant_integer(depth)?) {
                    Ok(depth @ 1..) => found.collapse = Some(depth),
                    _ => return error(depth.span, "COLLAPSE needs a positive number"),
                },
                ClauseKind::Schedule(schedule, chunk) => {
                    found.schedule = Some(match schedule {
                        ast::Schedule::Static | ast::Schedule::Auto => Schedule::Static,
                        ast::Schedule::Dynamic => Schedule::Dynamic,
                        ast::Schedule::Guided => Schedule::Guided,
                        ast::Schedule::Runtime => Schedule::Runtime,
                    });
                    found.chunk = chunk.as_ref().map(|chunk| self.scalar_integer(chunk)).transpose()?;
                }
                ClauseKind::NoWait => found.nowait = true,
                ClauseKind::SafeLen(_) | ClauseKind::SimdLen(_) | ClauseKind::Aligned(_) => {}
                ClauseKind::Linear(..) => return unsupported(clause.span, "OpenMP clause LINEAR on threads"),
                ClauseKind::Other { name, .. } => {
                    return unsupported(
                        clause.span,
                        format!("this form of OpenMP clause {}", name.text.to_uppercase()),
                    );
                }
            }
        }
        Ok(found)
    }

    fn list(&mut self, names: &[ast::Name], sharing: Sharing, clauses: &mut Clauses) -> Result<()> {
        for name in names {
            // A shared variable needs no copy, so its storage may be of any kind.
            let listed = if sharing == Sharing::Shared {
                self.name(name)?.as_variable()
            } else {
                Some(self.named_variable(name)?.0)
            };
            clauses.variables.extend(listed.map(|variable| (variable, sharing, name.span)));
        }
        Ok(())
    }

    fn construct(&mut self, source: &ast::OpenMp, mut clauses: Clauses, body: Block) -> Result<Block> {
        let header = source.header;
        Region::of(&self.program, &body).require_closed()?;
        let listed: Vec<_> = clauses.variables.iter().map(|&(variable, ..)| variable).collect();
        let waits = !clauses.nowait
            && matches!(source.kind, OpenMpKind::Do { .. } | OpenMpKind::Workshare | OpenMpKind::Single);
        let plain = |construct, body| vec![directive(construct, body, header)];
        let mut statements = match &source.kind {
            OpenMpKind::Parallel => self.parallel(clauses, &listed, body, header)?,
            OpenMpKind::Do { .. } => self.worksharing_loop(&mut clauses, body, header)?,
            OpenMpKind::ParallelDo { simd } => {
                let keeps_last = *simd || clauses.variables.iter().any(|entry| entry.1 == Sharing::Last);
                clauses.schedule = clauses.schedule.or((!keeps_last).then_some(Schedule::Any));
                let looped = self.worksharing_loop(&mut clauses, body, header)?;
                self.parallel(clauses, &listed, looped, header)?
            }
            OpenMpKind::Workshare => plain(Construct::Workshare, body),
            OpenMpKind::ParallelWorkshare if clauses.variables.iter().any(|entry| entry.1 != Sharing::Shared) => {
                return unsupported(header, "PARALLEL WORKSHARE with private variables");
            }
            OpenMpKind::ParallelWorkshare => {
                self.parallel(clauses, &listed, plain(Construct::Workshare, body), header)?
            }
            OpenMpKind::Single => {
                let mut privates = self.privates(&clauses.variables, header)?;
                let body = self.with_copies(&mut privates, body);
                plain(Construct::Single, vec![privates.around(body)])
            }
            OpenMpKind::Master => plain(Construct::Master, body),
            OpenMpKind::Critical(name) => plain(Construct::Critical(name.as_ref().map(|name| name.text.clone())), body),
            OpenMpKind::Barrier => vec![barrier(header)],
            OpenMpKind::Atomic(kind) => vec![self.atomic(*kind, body, header)?],
        };
        statements.extend(waits.then(|| barrier(header)));
        Ok(statements)
    }

    /// `listed` are the variables in the directive's clauses, some of which a loop inside may have dealt with.
    fn parallel(&mut self, mut clauses: Clauses, listed: &[VarId], body: Block, header: Span) -> Result<Block> {
        let region = Region::of(&self.program, &body);
        for (variable, span) in region.free_variables().filter(|(variable, _)| !listed.contains(variable)) {
            let Variable { name, declared, storage, .. } = &self.program[variable];
            let sharing = match clauses.default {
                _ if self.program.is_thread_private(variable) => continue,
                _ if region.counters.contains(&variable) || self.body.temporaries.contains(&variable) => {
                    Sharing::Private
                }
                _ if self.body.simd_counters.contains(&variable) => continue,
                _ if matches!(storage, Storage::Constant | Storage::Associate) => continue,
                _ if matches!(declared.shape, Shape::AssumedSize { .. })
                    || matches!(declared.ty, Type::Procedure(_)) =>
                {
                    continue;
                }
                Some(ast::Sharing::Private) => Sharing::Private,
                Some(ast::Sharing::FirstPrivate) => Sharing::First,
                // Others may be here only because a private copy takes after them.
                Some(ast::Sharing::None) if *declared == Declared::scalar(declared.ty) => {
                    return error(span, format!("`{name}` is in no clause of a directive with DEFAULT(NONE)"));
                }
                _ => continue,
            };
            clauses.variables.push((variable, sharing, span));
        }
        let mut privates = self.privates(&clauses.variables, header)?;
        let body = self.with_copies(&mut privates, body);
        let construct = Construct::Parallel { condition: clauses.condition, threads: clauses.threads };
        Ok(vec![directive(construct, vec![privates.around(body)], header)])
    }

    /// Takes from `clauses` what concerns the loop.
    fn worksharing_loop(&mut self, clauses: &mut Clauses, body: Block, header: Span) -> Result<Block> {
        let depth = clauses.collapse.unwrap_or(1);
        let mut variables = std::mem::take(&mut clauses.variables);
        for counter in divided_counters(&body, depth, header)? {
            // SIMD leaves the counter with its final value.
            if clauses.simd && !variables.iter().any(|&(variable, ..)| variable == counter) {
                variables.push((counter, Sharing::Last, header));
                self.body.simd_counters.insert(counter);
            }
            variables.retain(|&(variable, sharing, _)| variable != counter || sharing == Sharing::Last);
            variables.push((counter, Sharing::Private, header));
        }
        let mut privates: Privates = self.privates(&variables, header)?;
        let body = self.with_copies(&mut privates, body);
        let (schedule, chunk) = (clauses.schedule.unwrap_or(Schedule::Static), clauses.chunk.take());
        let construct = Construct::Loop { depth, schedule, chunk, last: std::mem::take(&mut privates.last) };
        Ok(vec![privates.around(vec![directive(construct, body, header)])])
    }
}

fn divided_counters(body: &[Stmt], depth: usize, header: Span) -> Result<Vec<VarId>> {
    let mut counters = Vec::new();
    for looped in perfect_nest(body).take(depth) {
        let LoopControl::Counted(range) = &looped.control else { break };
        let mut is_rectangular = true;
        for bound in range.expressions() {
            bound.walk(&mut |part| is_rectangular &= part.as_variable().is_none_or(|used| !counters.contains(&used)));
        }
        let mut exits = false;
        looped
            .body
            .iter()
            .for_each(|nested| nested.walk(&mut |nested| exits |= nested.kind == StmtKind::Exit(looped.id)));
        if exits {
            return error(looped.header, "EXIT cannot leave a loop that threads share");
        }
        if is_rectangular {
            counters.push(range.counter);
        }
    }
    if counters.len() == depth {
        Ok(counters)
    } else {
        unsupported(header, "an OpenMP loop that is not a rectangular nest of counted loops")
    }
}

fn allows(directive: &OpenMpKind, clause: &ClauseKind) -> bool {
    let is_parallel =
        matches!(directive, OpenMpKind::Parallel | OpenMpKind::ParallelDo { .. } | OpenMpKind::ParallelWorkshare);
    let is_loop = matches!(directive, OpenMpKind::Do { .. } | OpenMpKind::ParallelDo { .. });
    match clause {
        ClauseKind::Private(_) | ClauseKind::FirstPrivate(_) => {
            is_parallel || is_loop || *directive == OpenMpKind::Single
        }
        ClauseKind::Reduction(..) => is_parallel || is_loop,
        ClauseKind::Shared(_) | ClauseKind::Default(_) | ClauseKind::NumThreads(_) => is_parallel,
        ClauseKind::If(_) => is_parallel || *directive == OpenMpKind::Do { simd: true },
        ClauseKind::NoWait | ClauseKind::Other { .. } => true,
        _ => is_loop,
    }
}
