//! Gives the procedures that gain from wider vectors a version for each kind of processor.
//!
//! ```text
//! subroutine s      =>   s:  if (rank >= 1) s.avx2 else s.baseline
//! ```
//!
//! A procedure is optimized for the first kind beyond the baseline. If that leaves it without vectors, it runs anywhere
//! and gets no other version.

mod version;

use std::rc::Rc;

use fhoist_dialects::loops::{
    Access, Call, Comparison, Expr, ExprKind, Global, GlobalId, Linkage, Locals, Module, Object, Op, Procedure, Reach,
    Scalar, Stmt, StmtKind, Storage, View, any_stmt, visit_exprs,
};

pub(crate) use self::version::Version;
use crate::analysis::shape::{has_loop, is_loop, loops_in, size};
use crate::{Dispatch, Level, Options, Pass, Remark};

/// The `i32` that a constructor sets to the processor's rank. The number is that of the ranking.
pub(crate) const RANK: &str = "fhoist.processor.1";
/// The rank from which AVX-512 does not lower the clock.
const FAST_AVX512: i64 = 3;
/// A larger procedure gets no AVX-512 version unless it is asked for, since each version costs its time to compile.
const MAX_SIZE_FOR_AVX512: usize = 8000;

/// `optimize` runs the steps on loops. Its third argument says whether users are told what they do.
pub(crate) fn run<E>(
    module: &mut Module,
    options: &Options,
    optimize: &mut impl FnMut(&mut Module, &Options, bool) -> Result<Vec<Remark>, E>,
) -> Result<Vec<Remark>, E> {
    let wanted = Version::wanted(&options.target);
    let Some((&first, wider)) = wanted.split_first().filter(|_| options.level >= Level::O2) else {
        return optimize(module, options, true);
    };
    let originals = module.procedures.clone();
    let mut remarks = optimize(module, &first.options(options), true)?;
    let mut added = Vec::new();
    for (index, original) in originals.iter().enumerate() {
        if !gains(&module.procedures[index].body) {
            continue;
        }
        let is_chosen = options.target.dispatch != Dispatch::Auto || repays_avx512(&module.procedures[index], options);
        let mut versions = vec![as_version(module.procedures[index].clone(), first)];
        for &version in wider.iter().filter(|_| is_chosen).chain([&Version::Baseline]) {
            let others = std::mem::replace(&mut module.procedures, vec![original.clone()]);
            optimize(module, &version.options(options), false)?;
            let alone = std::mem::replace(&mut module.procedures, others);
            versions.extend(alone.into_iter().map(|procedure| as_version(procedure, version)));
        }
        remarks.push(remark(original, &versions));
        let rank = rank_global(module);
        module.procedures[index] = chooser(original, &versions, rank, &options.target.dispatch);
        added.extend(versions);
    }
    module.procedures.extend(added);
    Ok(remarks)
}

/// Whether it has vectors, or a loop that rounds, for which the baseline has no instruction.
fn gains(body: &[Stmt]) -> bool {
    let has = |block: &[Stmt], test: fn(&Expr) -> bool| {
        let mut found = false;
        visit_exprs(block, &mut |expr| found |= test(expr));
        found
    };
    let rounds = |expr: &Expr| matches!(expr.as_op(), Some((Op::Floor | Op::Ceil | Op::Trunc | Op::Round, _)));
    has(body, |expr| expr.ty().is_vector())
        || any_stmt(body, &mut |stmt| is_loop(stmt) && has(std::slice::from_ref(stmt), rounds))
}

/// Whether an inner loop waits for its arithmetic or its masks. One that only moves data gains little.
fn repays_avx512(with_avx2: &Procedure, options: &Options) -> bool {
    let is_busy = |body: &[Stmt]| {
        let (mut operations, mut loads) = (0, 0);
        visit_exprs(body, &mut |expr| match expr.kind() {
            _ if !expr.ty().is_vector() => {}
            ExprKind::Load(_) => loads += 1,
            ExprKind::Op(Op::Splat | Op::Concat, _) => {}
            ExprKind::Op(..) => operations += 1,
            _ => {}
        });
        operations > loads
    };
    options.level == Level::O3
        && size(&with_avx2.body) <= MAX_SIZE_FOR_AVX512
        && loops_in(&with_avx2.body).iter().any(|inner| !has_loop(&inner.body) && is_busy(&inner.body))
}

fn as_version(procedure: Procedure, version: Version) -> Procedure {
    let symbol = format!("{}.{}", procedure.symbol, version.name()).into();
    Procedure { symbol, linkage: Linkage::Internal, ..procedure }
}

fn remark(original: &Procedure, versions: &[Procedure]) -> Remark {
    let names = Vec::from_iter(versions.iter().map(|procedure| Version::of(procedure).name()));
    let message = format!("the processor chooses among versions at run time: {}", names.join(", "));
    Remark::applied(Pass::Version, original.span, message)
}

fn rank_global(module: &mut Module) -> GlobalId {
    let index = module.globals.iter().position(|global| &*global.symbol == RANK).unwrap_or_else(|| {
        let (symbol, linkage, initial, addresses) = (RANK.into(), Linkage::Imported, Vec::new(), Vec::new());
        module.globals.push(Global { symbol, linkage, bytes: 4, align: 4, constant: false, initial, addresses });
        module.globals.len() - 1
    });
    GlobalId(index as u32)
}

/// What takes the place of `original`. The versions need ever more of the processor, but the last is the baseline.
fn chooser(original: &Procedure, versions: &[Procedure], rank: GlobalId, dispatch: &Dispatch) -> Procedure {
    let (signature, span, mut locals) = (&original.signature, original.span, Locals::default());
    let parameters = Vec::from_iter(signature.parameters.iter().map(|each| locals.new_var("argument", each.ty)));
    let results = Vec::from_iter(signature.results.iter().map(|ty| locals.new_var("result", *ty)));
    let object = locals.new_object(Object::private("rank", Storage::Global(rank)));
    let view = View::packed(object, Expr::address(object), Scalar::I32.bytes(), []);
    let rank = Expr::load(Access::new(Rc::new(view), Vec::new(), Scalar::I32));
    let hand_over = |version: &Procedure| {
        let call = Call {
            callee: Expr::new(Scalar::Ptr, ExprKind::Procedure(version.symbol.clone())),
            signature: signature.clone(),
            arguments: parameters.iter().map(|var| locals.read(*var)).collect(),
            results: results.clone(),
            reads: Vec::new(),
            writes: Vec::new(),
            reach: Reach::Anything,
            actuals: Vec::new(),
        };
        let values = results.iter().map(|var| locals.read(*var)).collect();
        vec![StmtKind::Call(Box::new(call)).at(span), StmtKind::Return(values).at(span)]
    };
    let (baseline, better) = versions.split_last().expect("there is a baseline");
    let mut body = hand_over(baseline);
    for procedure in better {
        let least = match Version::of(procedure) {
            Version::Avx512 if *dispatch == Dispatch::Auto => FAST_AVX512,
            Version::Avx512 => 2,
            _ => 1,
        };
        let condition = rank.compare(Comparison::Ge, &Expr::int(Scalar::I32, least));
        body.insert(0, StmtKind::If { condition, then: hand_over(procedure), otherwise: Vec::new() }.at(span));
    }
    Procedure { parameters, locals, body, ..original.clone() }
}
