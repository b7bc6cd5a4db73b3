//! Math functions in a vector loop. One with no vector form is called for each active lane, through a buffer.

use std::rc::Rc;

use fhoist_dialects::loops::{
    Access, Comparison, Expr, Loop, MathFunction, Object, Op, Scalar, StmtKind, Storage, View,
};

use super::lane_count;
use super::widen::Widener;
use crate::backend::has_vector_math;
use crate::transform::edit::when;

/// SVE registers are at most this many times their least length.
const MAX_VSCALE: i64 = 16;

impl Widener<'_, '_> {
    pub fn math(&mut self, function: MathFunction, arguments: Vec<Expr>) -> Expr {
        let (ty, span) = (arguments[0].ty(), self.span);
        if has_vector_math(function, ty, self.cx.options) {
            let harmless: Vec<_> =
                arguments.iter().map(|argument| self.blend(argument, &Expr::real(ty.scalar, 1.0))).collect();
            return Expr::op(Op::Math(function), ty, harmless);
        }
        let lane = self.cx.new_var("lane", Scalar::I64);
        let index = self.cx.read(lane);
        let element = |view: &Rc<View>, scalar| Access::new(view.clone(), vec![index.clone()], scalar);
        let buffers: Vec<_> = arguments.into_iter().map(|argument| self.spill(argument)).collect();
        let loads: Vec<_> = buffers.iter().map(|buffer| Expr::load(element(buffer, ty.scalar))).collect();
        let call = StmtKind::Store(element(&buffers[0], ty.scalar), Expr::op(Op::Math(function), ty.scalar, loads));
        let is_active = self.mask.active.clone().map_or(Expr::bool(true), |active| {
            let flags = self.spill(active.convert(Scalar::I8));
            Expr::load(element(&flags, Scalar::I8)).compare(Comparison::Ne, &Expr::int(Scalar::I8, 0))
        });
        let mut each_lane =
            Loop::new(lane, Expr::index(0), lane_count(ty.lanes) - 1, when(is_active, vec![call.at(span)], span));
        each_lane.hints.scheduled = true;
        self.out.push(each_lane.at(span));
        self.bind("result", Expr::load(Access::new(buffers[0].clone(), vec![Expr::index(0)], ty)))
    }

    fn spill(&mut self, vector: Expr) -> Rc<View> {
        let (ty, size) = (vector.ty(), vector.scalar().bytes());
        let bytes = i64::from(ty.lanes.count) * size * if ty.lanes.scalable { MAX_VSCALE } else { 1 };
        let object = self
            .cx
            .facts
            .locals
            .new_object(Object::private("lanes", Storage::Stack { bytes: bytes as u64, align: 64 }));
        let view = Rc::new(View::packed(object, Expr::address(object), size, [(Expr::index(0), lane_count(ty.lanes))]));
        self.emit(StmtKind::Store(Access::new(view.clone(), vec![Expr::index(0)], ty), vector));
        view
    }
}
