//! DO loops, DO CONCURRENT and FORALL.

use super::{Typed, with_body};
use crate::Span;
use crate::ast::{self, ClauseKind, DoControl, LoopDirectiveKind, ReductionOperator};
use crate::sema::expr::{scalar, variable_expr};
use crate::sema::names::{Entity, ScopeKind};
use crate::sema::{Analyzer, Result, error, unsupported};
use crate::typed::*;

impl<'a> Analyzer<'a> {
    pub(super) fn do_construct(&mut self, construct: &'a ast::Do) -> Typed {
        let id = LoopId(self.body.loops);
        self.body.loops += 1;
        if let Some(enclosing) = self.body.constructs.last_mut() {
            enclosing.is_loop = Some(id);
        }
        let directives = self.directives(&construct.directives);
        let may_thread = self.options.threaded_do_concurrent && !self.body.in_region;
        let problems = self.body.unsupported.len();
        let statement = self.in_loop_scope(|this| {
            this.body.in_region |= matches!(construct.control, DoControl::Concurrent(..));
            let mut body = Block::new();
            let control = this.loop_control(&construct.control, &mut body);
            body.extend(this.block(&construct.body));
            let header = construct.header;
            with_body(control, body, |control, body| {
                StmtKind::Loop(Box::new(Loop { id, control, directives, body, header }))
            })
        })?;
        if may_thread && self.body.unsupported.len() == problems {
            Ok(self.threaded(statement)?)
        } else {
            Ok(statement)
        }
    }

    /// Forgets afterwards the counters and names that `work` brings in.
    pub(super) fn in_loop_scope<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let (counters, pure, in_region) = (self.body.counters.len(), self.body.pure, self.body.in_region);
        let result = self.in_new_scope(ScopeKind::Construct, work);
        self.body.counters.truncate(counters);
        (self.body.pure, self.body.in_region) = (pure, in_region);
        result
    }

    /// `prologue` receives the statements that open each iteration.
    fn loop_control(&mut self, control: &'a DoControl, prologue: &mut Block) -> Result<LoopControl> {
        Ok(match control {
            DoControl::Forever => LoopControl::Forever,
            DoControl::While(condition) => LoopControl::While(self.condition(condition)?),
            DoControl::Counted(control) => LoopControl::Counted(self.counted_range(control)?),
            DoControl::Concurrent(header, specs) => {
                let space = self.index_space(header);
                let mut locality = Locality::default();
                specs.iter().try_for_each(|spec| self.locality(spec, &mut locality, prologue))?;
                LoopControl::Concurrent { space: space?, locality }
            }
        })
    }

    /// A range whose counter is the user's variable, which nothing may change until the loop's scope ends.
    pub(super) fn counted_range(&mut self, control: &'a ast::Counter) -> Result<LoopRange> {
        let (counter, expr) = self.named_variable(&control.variable)?;
        self.require_scalar(&expr)?;
        self.require_definable(&expr, false)?;
        self.body.counters.push(counter);
        let [start, end, step] = self.range_values(control, expr.ty)?;
        Ok(LoopRange { counter, start, end, step })
    }

    fn range_values(&mut self, control: &'a ast::Counter, ty: Type) -> Result<[Expr; 3]> {
        let span = control.variable.span;
        match ty {
            Type::Integer(_) => {}
            Type::Real(_) => return unsupported(span, "a real DO variable"),
            _ => return error(span, format!("a loop counts with an integer, not {}", self.type_name(ty))),
        }
        let mut value = |expr: &'a ast::Expr| {
            self.value_for(ty, expr).and_then(|value| self.require_scalar(&value).map(|()| value))
        };
        let (start, end) = (value(&control.start)?, value(&control.end)?);
        let step = control.step.as_ref().map_or(Ok(scalar(Value::Integer(1), ty, span)), value)?;
        if step.as_integer() == Some(0) { error(step.span, "the step is zero") } else { Ok([start, end, step]) }
    }

    /// A range whose counter is a new variable of the current scope.
    pub(in crate::sema) fn construct_range(
        &mut self,
        control: &'a ast::Counter,
        spec: Option<&'a ast::TypeSpec>,
    ) -> Result<LoopRange> {
        let range = self.unbound_range(control, spec);
        self.bind_counter(control, range)
    }

    fn unbound_range(&mut self, control: &'a ast::Counter, spec: Option<&'a ast::TypeSpec>) -> Result<LoopRange> {
        let declared = match spec {
            Some(spec) => self.type_spec(spec, None)?,
            None => self.scalar_like_name(&control.variable)?,
        };
        let [start, end, step] = self.range_values(control, declared.ty)?;
        Ok(LoopRange { counter: self.temporary(&control.variable, declared), start, end, step })
    }

    fn bind_counter(&mut self, control: &ast::Counter, range: Result<LoopRange>) -> Result<LoopRange> {
        let range = range.map_err(|failure| self.settle(failure));
        self.bind(&control.variable, range.as_ref().map(|range| Entity::Variable(range.counter)).map_err(Clone::clone));
        range
    }

    fn index_space(&mut self, header: &'a ast::ConcurrentHeader) -> Result<IndexSpace> {
        let ranges: Vec<_> =
            header.counters.iter().map(|control| self.unbound_range(control, header.type_spec.as_ref())).collect();
        let ranges: Vec<_> =
            header.counters.iter().zip(ranges).map(|(control, range)| self.bind_counter(control, range)).collect();
        let ranges: Vec<_> = ranges.into_iter().collect::<Result<_>>()?;
        self.body.counters.extend(ranges.iter().map(|range| range.counter));
        self.body.pure = true;
        Ok(IndexSpace { ranges, mask: header.mask.as_ref().map(|mask| self.condition(mask)).transpose()? })
    }

    fn locality(&mut self, spec: &'a ast::Locality, locality: &mut Locality, prologue: &mut Block) -> Result<()> {
        match spec {
            ast::Locality::Local(names) | ast::Locality::LocalInit(names) => {
                for name in names {
                    let (outer, value) = self.named_variable(name)?;
                    let local = self.variable_like(name, outer)?;
                    self.bind(name, Ok(Entity::Variable(local)));
                    locality.locals.push(local);
                    if matches!(spec, ast::Locality::LocalInit(_)) {
                        prologue.push(self.copy_of(variable_expr(&self.program, local, name.span), value));
                    }
                }
            }
            ast::Locality::Reduce(operator, names) => {
                for name in names {
                    locality.reductions.push(self.reduction_variable(*operator, name)?);
                }
            }
            ast::Locality::Shared(names) => names.iter().try_for_each(|name| self.named_variable(name).map(drop))?,
            ast::Locality::DefaultNone => {}
        }
        Ok(())
    }

    /// Gives a whole variable the value of another of its type and shape; a pointer takes the other's target.
    pub(in crate::sema) fn copy_of(&self, target: Expr, value: Expr) -> Stmt {
        let span = target.span;
        let kind = match target.indirection(&self.program) {
            Indirection::Pointer => StmtKind::PointerAssign {
                pointer: Box::new(target),
                bounds: PointerBounds::OfTarget,
                value: Box::new(value),
            },
            held => {
                StmtKind::Assign(Box::new(Assignment { target, value, reallocate: held == Indirection::Allocatable }))
            }
        };
        Stmt { kind, span }
    }

    /// USE may have given one intrinsic the name of another.
    fn require_usual_meaning(&mut self, operator: ReductionOperator, span: Span) -> Result<()> {
        let text = match operator {
            ReductionOperator::Max => "max",
            ReductionOperator::Min => "min",
            ReductionOperator::Iand => "iand",
            ReductionOperator::Ior => "ior",
            ReductionOperator::Ieor => "ieor",
            _ => return Ok(()),
        };
        let symbol = self.lookup(&ast::Name { text: text.to_owned(), span })?;
        match symbol.map(|symbol| self.resolve(symbol)) {
            Some(Ok(Entity::Intrinsic(meant))) if &*meant != text => unsupported(span, "a renamed reduction"),
            _ => Ok(()),
        }
    }

    pub(in crate::sema) fn reduction_variable(
        &mut self,
        operator: ReductionOperator,
        name: &ast::Name,
    ) -> Result<(ReductionOp, VarId)> {
        self.require_usual_meaning(operator, name.span)?;
        let (variable, expr) = self.named_variable(name)?;
        self.require_definable(&expr, false)?;
        let (is_integer, is_logical) = (matches!(expr.ty, Type::Integer(_)), matches!(expr.ty, Type::Logical(_)));
        let is_ordered = is_integer || matches!(expr.ty, Type::Real(_));
        let (op, applies) = match operator {
            ReductionOperator::Add => (ReductionOp::Add, expr.ty.is_numeric()),
            ReductionOperator::Multiply => (ReductionOp::Multiply, expr.ty.is_numeric()),
            ReductionOperator::Max => (ReductionOp::Max, is_ordered),
            ReductionOperator::Min => (ReductionOp::Min, is_ordered),
            ReductionOperator::And => (ReductionOp::And, is_logical),
            ReductionOperator::Or => (ReductionOp::Or, is_logical),
            ReductionOperator::Equivalent => (ReductionOp::Eqv, is_logical),
            ReductionOperator::NotEquivalent => (ReductionOp::Neqv, is_logical),
            ReductionOperator::Iand => (ReductionOp::Iand, is_integer),
            ReductionOperator::Ior => (ReductionOp::Ior, is_integer),
            ReductionOperator::Ieor => (ReductionOp::Ieor, is_integer),
        };
        match expr.ty {
            _ if applies => Ok((op, variable)),
            Type::Record(_) | Type::Character => unsupported(name.span, "a user-defined reduction"),
            ty => error(name.span, format!("this reduction does not apply to {}", self.type_name(ty))),
        }
    }

    pub(super) fn forall(&mut self, construct: &'a ast::Forall) -> Typed {
        self.in_loop_scope(|this| {
            let space = this.index_space(&construct.header);
            with_body(space, this.masked_block(&construct.body), |space, body| StmtKind::Forall {
                space: Box::new(space),
                body,
            })
        })
    }

    fn directives(&mut self, given: &'a [ast::LoopDirective]) -> Directives {
        let mut directives = Directives::default();
        for directive in given {
            match &directive.kind {
                LoopDirectiveKind::Ivdep => directives.ivdep = true,
                LoopDirectiveKind::NoVector => directives.vectorize = Some(false),
                LoopDirectiveKind::Simd { clauses, .. } => directives.ivdep |= self.lanes_share_no_memory(clauses),
            }
        }
        directives
    }

    /// A SIMD loop may always run in order. It promises independent iterations only if no clause limits that
    /// promise, or asks for copies of variables that live in memory.
    pub(in crate::sema) fn lanes_share_no_memory(&mut self, clauses: &'a [ast::Clause]) -> bool {
        clauses.iter().all(|clause| match &clause.kind {
            ClauseKind::Private(names)
            | ClauseKind::LastPrivate(names)
            | ClauseKind::Linear(names, _)
            | ClauseKind::Reduction(_, names) => self.variables_named(names).into_iter().all(|id| {
                let Variable { declared, storage, target, captured, .. } = &self.program[id];
                let is_plain = *declared == Declared::scalar(declared.ty) && declared.ty.kind().is_some();
                is_plain && *storage == Storage::Local && !target && !captured
            }),
            ClauseKind::SafeLen(_) | ClauseKind::If(_) | ClauseKind::Other { .. } => false,
            _ => true,
        })
    }
}
