//! A built-in function for one type, as a procedure of the loop IR.

use std::hash::{Hash, Hasher};
use std::rc::Rc;

use fhoist_dialects::loops::{
    Call, Expr, ExprKind, Lanes, Linkage, MathFunction, Op, Procedure, Reach, Scalar, Signature, StmtKind, Type,
};
use fhoist_frontend::Span;
use rustc_hash::FxHasher;

use super::functions::{self, Path, paths};
use super::kit::{Kit, Value};
use super::{PREFIX, coefficients, fuses};
use crate::Options;

/// To be raised when an algorithm changes, since the linker keeps one of the routines that have the same name.
const VERSION: u32 = 3;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Routine {
    /// It returns the value of each. They take the same arguments.
    pub functions: Vec<MathFunction>,
    pub ty: Type,
    pub role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Role {
    /// The common path, to be copied into its callers. It calls `Complete` if a lane is rare.
    Inlined,
    /// The same, to be called.
    Called,
    /// Both paths, and in each lane the result of the right one.
    Complete,
}

impl Routine {
    pub fn symbol(&self, options: &Options) -> Rc<str> {
        let (target, mut variant) = (&options.target, FxHasher::default());
        (VERSION, coefficients::TEXT, &target.cpu, &target.features, fuses(options), is_rough(options))
            .hash(&mut variant);
        let names = Vec::from_iter(self.functions.iter().map(<&str>::from)).join("_");
        let lanes = format!("{}{}", if self.ty.lanes.scalable { "nx" } else { "x" }, self.ty.lanes.count);
        let role = match self.role {
            Role::Inlined => ".inlined",
            Role::Called => "",
            Role::Complete => ".complete",
        };
        format!("{PREFIX}{names}.f{}{lanes}{role}.{:08x}", 8 * self.ty.scalar.bytes(), variant.finish() as u32).into()
    }

    pub fn signature(&self) -> Signature {
        Signature::direct(vec![self.ty; self.arguments()], vec![self.ty; self.functions.len()])
    }

    /// The routine that this one calls for rare arguments. One register's worth serves every fixed width.
    pub fn complete(&self, options: &Options) -> Self {
        let register = Lanes::fixed((options.target.vector_bytes() / self.ty.scalar.bytes()) as u16);
        let lanes = if self.ty.is_vector() && !self.ty.lanes.scalable { register } else { self.ty.lanes };
        Self { functions: self.functions.clone(), ty: self.ty.scalar.with(lanes), role: Role::Complete }
    }

    pub fn procedure(&self, options: &Options) -> Procedure {
        let mut kit = Kit::new(self.ty.lanes, fuses(options));
        kit.is_rough = is_rough(options);
        let arguments = Vec::from_iter((0..self.arguments()).map(|_| kit.variable(self.ty.scalar)));
        let results: Vec<_> = if self.role == Role::Complete {
            self.paths().map(|(common, general)| functions::complete(common, general, &arguments).expr()).collect()
        } else {
            kit.escape.replace(Some(kit.block(|| self.escape(&arguments, options))));
            self.paths().map(|(common, _)| common.write(&arguments).expr()).collect()
        };
        kit.push(StmtKind::Return(results));
        let symbol = self.symbol(options);
        Procedure {
            name: symbol.to_string(),
            symbol,
            linkage: if self.role == Role::Inlined { Linkage::Internal } else { Linkage::Hidden },
            span: Span::default(),
            signature: Rc::new(self.signature()),
            parameters: arguments.iter().map(|argument| argument.var).collect(),
            locals: kit.locals.take(),
            body: kit.body.take(),
        }
    }

    fn paths(&self) -> impl Iterator<Item = (Path, Path)> {
        self.functions.iter().map(|function| paths(*function).expect("the function is built in"))
    }

    fn arguments(&self) -> usize {
        self.functions[0].arguments()
    }

    /// Calls the complete routine for each register of the arguments, and returns its results.
    fn escape(&self, arguments: &[Value], options: &Options) {
        let (kit, complete) = (arguments[0].kit, self.complete(options));
        let (count, width) = (self.ty.lanes.count, complete.ty.lanes.count);
        let mut parts = vec![Vec::new(); self.functions.len()];
        for first in (0..count).step_by(width.into()) {
            let results = Vec::from_iter(parts.iter().map(|_| kit.locals.borrow_mut().new_var("part", complete.ty)));
            parts.iter_mut().zip(&results).for_each(|(list, var)| list.push(Expr::var(*var, complete.ty)));
            kit.push(StmtKind::Call(Box::new(Call {
                callee: Expr::new(Scalar::Ptr, ExprKind::Procedure(complete.symbol(options))),
                signature: Rc::new(complete.signature()),
                actuals: Vec::new(),
                arguments: arguments.iter().map(|argument| window(argument.expr(), first, width)).collect(),
                results,
                reads: Vec::new(),
                writes: Vec::new(),
                reach: Reach::Nothing,
            })));
        }
        let join = |mut list: Vec<Expr>| match list.len() as u16 {
            1 => list.remove(0),
            length => Expr::op(Op::Concat, self.ty.scalar.with(Lanes::fixed(length * width)), list),
        };
        kit.push(StmtKind::Return(parts.into_iter().map(|list| window(join(list), 0, count)).collect()));
    }
}

fn is_rough(options: &Options) -> bool {
    options.floats.approximate && options.floats.ignores_exceptions
}

/// `count` lanes from `first` on. The last lane repeats beyond the end.
fn window(vector: Expr, first: u16, count: u16) -> Expr {
    let lanes = vector.ty().lanes.count;
    if lanes == count && first == 0 {
        return vector;
    }
    let picks = (first..first + count).map(|lane| lane.min(lanes - 1)).collect();
    Expr::op(Op::Shuffle(picks), vector.scalar().with(Lanes::fixed(count)), [vector])
}
