//! Execution of statements.

use super::access::Footprint;
use super::value::JUNK;
use super::{Fault, Machine, Trap, Value, lane};
use crate::loops::{Call, Expr, LabelId, Loop, ObjectId, Procedure, Stmt, StmtKind, Storage};

pub(super) enum Flow {
    Next,
    Goto(LabelId),
    Return(Vec<Value>),
}

/// One call of a procedure.
pub(super) struct Frame<'m, 'a> {
    pub machine: &'m mut Machine<'a>,
    pub procedure: &'a Procedure,
    pub vars: Vec<Value>,
    /// Where each object starts; null if it is indirect, or scratch that is not reserved.
    pub objects: Vec<u64>,
    /// One for each enclosing loop that is hinted to be parallel.
    pub footprints: Vec<Footprint>,
}

impl<'m, 'a> Frame<'m, 'a> {
    pub fn run(
        machine: &'m mut Machine<'a>,
        procedure: &'a Procedure,
        globals: &[u64],
        arguments: Vec<Value>,
    ) -> Result<Flow, Trap> {
        let mut frame = Self { machine, procedure, vars: Vec::new(), objects: Vec::new(), footprints: Vec::new() };
        frame.enter(globals, arguments)?;
        let flow = frame.block(&procedure.body)?;
        for (id, object) in procedure.locals.objects.iter().enumerate() {
            if matches!(object.storage, Storage::Stack { .. } | Storage::Scratch) {
                frame.release(ObjectId(id as u32))?;
            }
        }
        Ok(flow)
    }

    fn enter(&mut self, globals: &[u64], arguments: Vec<Value>) -> Result<(), Fault> {
        for var in &self.procedure.locals.vars {
            self.vars.push(Value::from_fn(self.lanes(var.ty), |_| Ok(lane::normalize(var.ty.scalar, JUNK)))?);
        }
        for (var, argument) in self.procedure.parameters.iter().zip(arguments) {
            self.vars[var.0 as usize] = argument;
        }
        for object in &self.procedure.locals.objects {
            self.objects.push(match object.storage {
                Storage::Stack { bytes, .. } => self.machine.memory.allocate(bytes)?,
                Storage::Global(global) => globals[global.0 as usize],
                Storage::Indirect | Storage::Scratch => 0,
            });
        }
        Ok(())
    }

    fn block(&mut self, block: &[Stmt]) -> Result<Flow, Trap> {
        let mut next = 0;
        while let Some(stmt) = block.get(next) {
            match self.stmt(stmt).map_err(|trap| self.placed(trap, stmt))? {
                Flow::Next => next += 1,
                Flow::Goto(label) => match block.iter().position(|stmt| stmt.kind == StmtKind::Label(label)) {
                    Some(position) => next = position,
                    None => return Ok(Flow::Goto(label)),
                },
                flow @ Flow::Return(_) => return Ok(flow),
            }
        }
        Ok(Flow::Next)
    }

    fn placed(&self, mut trap: Trap, stmt: &Stmt) -> Trap {
        trap.place.get_or_insert_with(|| {
            let text = self.procedure.locals.dump_block(std::slice::from_ref(stmt));
            format!("{}, at `{}`", self.procedure.name, text.lines().next().unwrap_or_default())
        });
        trap
    }

    fn stmt(&mut self, stmt: &Stmt) -> Result<Flow, Trap> {
        self.burn()?;
        match &stmt.kind {
            StmtKind::Assign(var, value) => self.vars[var.0 as usize] = self.evaluate(value)?,
            StmtKind::Store(access, value) => self.evaluate(value).and_then(|value| self.store(access, &value))?,
            StmtKind::If { condition, then, otherwise } => {
                let taken = if self.integer(condition)? != 0 { then } else { otherwise };
                return self.block(taken);
            }
            StmtKind::Loop(inner) => return self.counted_loop(inner),
            StmtKind::While { head, condition, body } => return self.while_loop(head, condition, body),
            StmtKind::Label(_) | StmtKind::Prefetch(_) | StmtKind::StoreFence => {}
            StmtKind::Goto(label) => return Ok(Flow::Goto(*label)),
            StmtKind::Call(call) => self.call(call)?,
            StmtKind::Reserve(object, bytes) => {
                let bytes = self.integer(bytes)?;
                self.release(*object)?;
                self.objects[object.0 as usize] = self.machine.memory.allocate(bytes as u64)?;
            }
            StmtKind::Release(object) => self.release(*object)?,
            StmtKind::Return(values) => return Ok(Flow::Return(self.values(values)?)),
            StmtKind::Unreachable => return Err(Fault::Unreachable.into()),
        }
        Ok(Flow::Next)
    }

    fn counted_loop(&mut self, inner: &Loop) -> Result<Flow, Trap> {
        let (start, end, step) =
            (self.exact(&inner.start, 0)?, self.exact(&inner.end, 0)?, self.exact(&inner.step, 0)?);
        if step <= 0 {
            return Err(Fault::BrokenRule("a loop's step is not positive").into());
        }
        let enclosing = self.footprints.len();
        self.footprints.extend(inner.hints.parallel.then(Footprint::default));
        let mut flow = Flow::Next;
        for counter in (start..=end).step_by(step as usize) {
            self.burn()?;
            if inner.hints.source_type.is_some_and(|scalar| scalar.wrap(counter) != counter) {
                return Err(Fault::BrokenRule("a counter does not fit its DO variable").into());
            }
            if let Some(footprint) = self.footprints.get_mut(enclosing) {
                footprint.iteration = counter;
            }
            self.vars[inner.counter.0 as usize] = Value::Scalar(counter as u64);
            flow = self.block(&inner.body)?;
            if !matches!(flow, Flow::Next) {
                break;
            }
        }
        self.footprints.truncate(enclosing);
        Ok(flow)
    }

    fn while_loop(&mut self, head: &[Stmt], condition: &Expr, body: &[Stmt]) -> Result<Flow, Trap> {
        loop {
            self.burn()?;
            let flow = self.block(head)?;
            if !matches!(flow, Flow::Next) || self.integer(condition)? == 0 {
                return Ok(flow);
            }
            let flow = self.block(body)?;
            if !matches!(flow, Flow::Next) {
                return Ok(flow);
            }
        }
    }

    fn call(&mut self, call: &Call) -> Result<(), Trap> {
        let callee = self.evaluate(&call.callee)?.bits();
        let symbol = self.machine.symbols.get(&callee).ok_or(Fault::NoStorage)?.clone();
        let arguments = self.values(&call.arguments)?;
        let results = self.machine.call(&symbol, &arguments)?;
        if results.len() < call.results.len() {
            return Err(Fault::BrokenRule("a callee gives too few results").into());
        }
        call.results.iter().zip(results).for_each(|(var, result)| self.vars[var.0 as usize] = result);
        Ok(())
    }

    fn values(&mut self, exprs: &[Expr]) -> Result<Vec<Value>, Fault> {
        exprs.iter().map(|expr| self.evaluate(expr)).collect()
    }

    fn release(&mut self, object: ObjectId) -> Result<(), Fault> {
        match std::mem::take(&mut self.objects[object.0 as usize]) {
            0 => Ok(()),
            address => self.machine.memory.free(address).map(drop),
        }
    }

    fn burn(&mut self) -> Result<(), Fault> {
        let fuel = &mut self.machine.settings.fuel;
        *fuel = fuel.checked_sub(1).ok_or(Fault::Exhausted)?;
        Ok(())
    }
}
