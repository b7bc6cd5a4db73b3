//! Checks that a procedure keeps the rules of the loop IR: types, lanes, labels and counters.

mod operation;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    Access, Call, Expr, ExprKind, LabelId, Loop, Object, ObjectId, Procedure, Scalar, Stmt, StmtKind, Storage, Type,
    VarId, visit_stmts,
};

type Verdict = Result<(), String>;

/// Finds the first broken rule, and quotes the statement that breaks it.
pub fn verify(procedure: &Procedure) -> Result<(), String> {
    let mut counters = FxHashSet::default();
    visit_stmts(&procedure.body, &mut |stmt| counters.extend(stmt.as_loop().map(|inner| inner.counter)));
    let mut verifier = Verifier { procedure, counters, open_counters: Default::default(), labels: Default::default() };
    let declared = procedure.signature.parameters.iter().map(|parameter| parameter.ty);
    verifier.targets(&procedure.parameters, declared.collect(), "parameters")?;
    verifier.block(&procedure.body)?;
    require(!falls_through(&procedure.body), "control can run off the end")
}

struct Verifier<'a> {
    procedure: &'a Procedure,
    counters: FxHashSet<VarId>,
    open_counters: FxHashSet<VarId>,
    /// How many of the enclosing statement lists hold each label.
    labels: FxHashMap<LabelId, usize>,
}

impl Verifier<'_> {
    fn block(&mut self, block: &[Stmt]) -> Verdict {
        let mut held = FxHashSet::default();
        for stmt in block {
            if let StmtKind::Label(label) = stmt.kind {
                require(label.0 < self.procedure.locals.labels, "a label is not declared")?;
                require(held.insert(label), "a statement list holds a label twice")?;
                *self.labels.entry(label).or_default() += 1;
            }
        }
        block.iter().try_for_each(|stmt| self.nested(stmt))?;
        held.into_iter().for_each(|label| *self.labels.entry(label).or_default() -= 1);
        Ok(())
    }

    fn nested(&mut self, stmt: &Stmt) -> Verdict {
        self.stmt(stmt).map_err(|fault| {
            let text = self.procedure.locals.dump_block(std::slice::from_ref(stmt));
            format!("{fault}, in `{}`", text.lines().next().unwrap_or_default())
        })?;
        let Some(inner) = stmt.as_loop() else { return stmt.blocks().try_for_each(|block| self.block(block)) };
        self.open_counters.insert(inner.counter);
        self.block(&inner.body)?;
        self.open_counters.remove(&inner.counter);
        Ok(())
    }

    fn stmt(&self, stmt: &Stmt) -> Verdict {
        let mut verdict = Ok(());
        stmt.for_each_operand(&mut |operand| operand.visit(&mut |expr| self.keep_first(&mut verdict, expr)));
        verdict?;
        match &stmt.kind {
            StmtKind::Assign(var, value) => expect(value, self.assignable(*var)?, "the value"),
            StmtKind::Store(access, value) => self.access(access).and_then(|()| expect(value, access.ty, "the value")),
            StmtKind::If { condition, .. } | StmtKind::While { condition, .. } => {
                expect(condition, Scalar::Bool, "the condition")
            }
            StmtKind::Loop(inner) => self.loop_header(inner),
            StmtKind::Goto(label) => {
                require(self.labels.get(label).is_some_and(|lists| *lists > 0), "no enclosing list holds the label")
            }
            StmtKind::Call(call) => self.call(call),
            StmtKind::Reserve(object, bytes) => {
                self.scratch(*object).and_then(|()| expect(bytes, Scalar::I64, "the size"))
            }
            StmtKind::Release(object) => self.scratch(*object),
            StmtKind::Return(values) => {
                let types = values.iter().map(Expr::ty);
                require(types.eq(self.procedure.signature.results.iter().copied()), "the results break the signature")
            }
            StmtKind::Prefetch(access) => {
                self.access(access).and_then(|()| require(!access.is_gather(), "a prefetch has several addresses"))
            }
            StmtKind::Label(_) | StmtKind::StoreFence | StmtKind::Unreachable => Ok(()),
        }
    }

    fn keep_first(&self, verdict: &mut Verdict, expr: &Expr) {
        if verdict.is_ok() {
            *verdict = self.node(expr).map_err(|fault| format!("{fault}: `{}`", self.procedure.locals.dump(expr)));
        }
    }

    fn loop_header(&self, inner: &Loop) -> Verdict {
        require(self.var(inner.counter)? == Scalar::I64.into(), "the counter is not an i64")?;
        require(!self.open_counters.contains(&inner.counter), "an enclosing loop has the same counter")?;
        require(inner.step.as_int().is_none_or(i64::is_positive), "the step is not positive")?;
        [&inner.start, &inner.end, &inner.step].into_iter().try_for_each(|bound| expect(bound, Scalar::I64, "a bound"))
    }

    fn call(&self, call: &Call) -> Verdict {
        expect(&call.callee, Scalar::Ptr, "the callee")?;
        let declared = call.signature.parameters.iter().map(|parameter| parameter.ty);
        require(declared.eq(call.arguments.iter().map(Expr::ty)), "the arguments break the signature")?;
        self.targets(&call.results, call.signature.results.clone(), "results")?;
        call.reads.iter().chain(&call.writes).try_for_each(|object| self.object(*object).map(drop))
    }

    fn targets(&self, vars: &[VarId], declared: Vec<Type>, what: &str) -> Verdict {
        let types: Vec<_> = vars.iter().map(|var| self.assignable(*var)).collect::<Result<_, _>>()?;
        require(types == declared, &format!("the {what} break the signature"))
    }

    /// Checks an expression against its operands, but not the operands themselves.
    fn node(&self, expr: &Expr) -> Verdict {
        let ty = expr.ty();
        require(ty.lanes.count > 0, "a vector has no lanes")?;
        match expr.kind() {
            ExprKind::Int(value) => {
                let fits = if ty.scalar == Scalar::Ptr { *value == 0 } else { ty.scalar.wrap(*value) == *value };
                require(fits && !ty.is_vector() && !ty.scalar.is_real(), "a constant does not fit its type")
            }
            ExprKind::Real(_) => require(ty.scalar.is_real() && !ty.is_vector(), "a constant does not fit its type"),
            ExprKind::Var(var) => {
                let in_scope = !self.counters.contains(var) || self.open_counters.contains(var);
                require(in_scope, "a counter is read outside its loop")?;
                expect(expr, self.var(*var)?, "a variable's use")
            }
            ExprKind::Address(object) => {
                require(self.object(*object)?.storage != Storage::Indirect, "an indirect object has no known address")?;
                expect(expr, Scalar::Ptr, "an address")
            }
            ExprKind::Procedure(_) => expect(expr, Scalar::Ptr, "an address"),
            ExprKind::Load(access) => self.access(access).and_then(|()| expect(expr, access.ty, "a load")),
            ExprKind::Op(op, operands) if operation::is_well_typed(op, ty, operands) => Ok(()),
            ExprKind::Op(op, operands) => {
                let types: Vec<_> = operands.iter().map(|operand| operand.ty().to_string()).collect();
                Err(format!("{op:?} cannot make {ty} from ({})", types.join(", ")))
            }
        }
    }

    fn access(&self, access: &Access) -> Verdict {
        let (view, lanes) = (&access.view, access.ty.lanes);
        self.object(view.object)?;
        expect(&view.base, Scalar::Ptr, "a view's base")?;
        view.operands().skip(1).try_for_each(|operand| expect(operand, Scalar::I64, "a view's bound or stride"))?;
        require(view.dims.iter().rev().skip(1).all(|dim| dim.extent.is_some()), "an inner dimension has no extent")?;
        require(access.subscripts.len() == view.dims.len(), "the subscripts do not match the view's rank")?;
        require(access.ty.scalar != Scalar::Bool, "a condition is in memory")?;
        for ty in access.subscripts.iter().map(Expr::ty) {
            require(ty.scalar.is_integer(), "a subscript is not an integer")?;
            require(!ty.is_vector() || ty.lanes == lanes, "a subscript has other lanes than its access")?;
        }
        let is_plain = access.mask.is_none() && !access.is_gather();
        require(is_plain || !access.streams, "a masked or scattered store streams")?;
        let Some(mask) = &access.mask else { return Ok(()) };
        require(access.ty.is_vector(), "a scalar access has a mask")?;
        expect(mask, Scalar::Bool.with(lanes), "the mask")
    }

    fn var(&self, var: VarId) -> Result<Type, String> {
        let found = self.procedure.locals.vars.get(var.0 as usize);
        found.map(|var| var.ty).ok_or_else(|| "a variable is not declared".to_owned())
    }

    fn assignable(&self, var: VarId) -> Result<Type, String> {
        require(!self.counters.contains(&var), "a counter is assigned")?;
        self.var(var)
    }

    fn object(&self, object: ObjectId) -> Result<&Object, String> {
        self.procedure.locals.objects.get(object.0 as usize).ok_or_else(|| "an object is not declared".to_owned())
    }

    fn scratch(&self, object: ObjectId) -> Verdict {
        require(self.object(object)?.storage == Storage::Scratch, "the object is not scratch")
    }
}

/// Only the last statement counts, so a list with dead code at its end is taken to fall through.
fn falls_through(block: &[Stmt]) -> bool {
    match block.last().map(|stmt| &stmt.kind) {
        Some(StmtKind::Return(_) | StmtKind::Unreachable | StmtKind::Goto(_)) => false,
        Some(StmtKind::If { then, otherwise, .. }) => falls_through(then) || falls_through(otherwise),
        Some(StmtKind::While { condition, .. }) => condition.as_int() != Some(1),
        _ => true,
    }
}

fn require(holds: bool, fault: &str) -> Verdict {
    if holds { Ok(()) } else { Err(fault.to_owned()) }
}

fn expect(expr: &Expr, ty: impl Into<Type>, what: &str) -> Verdict {
    let ty = ty.into();
    if expr.ty() == ty { Ok(()) } else { Err(format!("{what} is {}, not {ty}", expr.ty())) }
}
