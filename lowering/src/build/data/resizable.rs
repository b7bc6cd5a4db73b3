//! Local allocatable arrays that never need a descriptor. Each is a scratch object with its bounds in variables, so
//! later passes can shrink or remove it like any temporary.

use fhoist_dialects::loops::{self, Dim, Object};
use typed::{Shape, Storage, VarId};

use crate::build::code::id_of;
use crate::build::survey::{all_variables, visit_calls, visit_statements};
use crate::build::*;

#[derive(Clone)]
pub struct Resizable {
    /// A variable.
    pub allocated: Expr,
    /// Its bounds and strides are variables or constants.
    pub data: Reference,
}

/// The lower bounds that every allocation gives an array.
#[derive(Clone, Default, PartialEq)]
pub enum LowerBounds {
    #[default]
    NeverSet,
    Constant(Vec<i64>),
    Varying,
}

impl LowerBounds {
    fn meet(&mut self, lowers: Option<Vec<i64>>) {
        let new = lowers.map_or(Self::Varying, Self::Constant);
        *self = if *self == Self::NeverSet || *self == new { new } else { Self::Varying };
    }
}

/// What LBOUND gives for a value that is not empty, if that is known.
fn lower_bounds_of(program: &typed::Program, value: &typed::Expr) -> Option<Vec<i64>> {
    let ones = Some(vec![1; value.rank.into()]);
    match &value.kind {
        typed::ExprKind::Convert(operand) => {
            lower_bounds_of(program, operand).filter(|lowers| Some(lowers) == ones.as_ref())
        }
        typed::ExprKind::Designator(designator) => {
            match (designator.path.last(), &program[designator.base].declared.shape) {
                (Some(typed::Selector::Subscripts(_)), _) => ones,
                (None, Shape::Explicit(bounds)) => bounds.iter().map(|bounds| bounds.lower.as_integer()).collect(),
                (None, Shape::Assumed(lowers)) => lowers.iter().map(typed::Expr::as_integer).collect(),
                _ => None,
            }
        }
        typed::ExprKind::Call(call) => {
            let result = &program[program[call.interface].result?];
            ones.filter(|_| result.declared.indirection != Indirection::Pointer)
        }
        _ => ones,
    }
}

/// Finds the allocatables of a procedure that can be resizable arrays.
pub fn find_resizable(program: &typed::Program, body: &typed::Body) -> FxHashMap<VarId, LowerBounds> {
    let is_candidate = |&id: &VarId| {
        let typed::Variable { declared, storage, target, captured, .. } = &program[id];
        let is_array = declared.rank() > 0 && (declared.ty.is_numeric() || matches!(declared.ty, Type::Logical(_)));
        is_array
            && declared.indirection == Indirection::Allocatable
            && *storage == Storage::Local
            && !target
            && !captured
    };
    let mut found: FxHashMap<_, LowerBounds> =
        all_variables(body).into_iter().filter(is_candidate).map(|id| (id, LowerBounds::NeverSet)).collect();
    let mut described: Vec<&typed::Expr> = Vec::new();
    let mut has_threads = false;
    let mut note = |object: &typed::Expr, lowers: Option<Vec<i64>>| {
        object.as_variable().and_then(|id| found.get_mut(&id)).into_iter().for_each(|known| known.meet(lowers.clone()));
    };
    visit_statements(body, &mut |stmt| match &stmt.kind {
        typed::StmtKind::Assign(assignment) if assignment.reallocate && assignment.value.rank > 0 => {
            note(&assignment.target, lower_bounds_of(program, &assignment.value));
        }
        typed::StmtKind::Allocate(allocate) => {
            for (object, bounds) in &allocate.objects {
                described.extend(allocate.status.stat.as_ref().map(|_| object));
                match allocate.source.as_ref().or(allocate.mold.as_ref()).filter(|_| bounds.is_empty()) {
                    Some(model) => note(object, lower_bounds_of(program, model)),
                    None => note(object, bounds.iter().map(|bounds| bounds.lower.as_integer()).collect()),
                }
            }
        }
        typed::StmtKind::Deallocate { objects, status } if status.stat.is_some() => described.extend(objects),
        typed::StmtKind::MoveAlloc { from, to } => described.extend([&**from, &**to]),
        typed::StmtKind::OpenMp(_) => has_threads = true,
        _ => {}
    });
    visit_calls(program, body, &mut |call| {
        let pairs = program[call.interface].dummies.iter().zip(&call.arguments);
        described.extend(
            pairs
                .filter(|(dummy, _)| format_of(&program[**dummy].declared).is_some())
                .filter_map(|(_, actual)| actual.as_ref()),
        );
    });
    for id in described.into_iter().filter_map(typed::Expr::as_variable) {
        found.remove(&id);
    }
    if has_threads { FxHashMap::default() } else { found }
}

impl Builder<'_> {
    /// One that is not allocated, and is released when the scope ends.
    pub(super) fn new_resizable(&mut self, id: VarId, lowers: &LowerBounds) -> Resizable {
        let variable = &self.file.program[id];
        let element = Element::from(variable.declared.ty);
        let object = self.code.locals.new_object(Object::private(variable.name.as_str(), loops::Storage::Scratch));
        self.note_reach(id, object);
        self.defer(move |b| b.code.emit(StmtKind::Release(object)));
        let bytes = self.file.layouts.element_bytes(&element);
        let mut bound = |what: &str, first: Expr| {
            let bound = self.code.variable_with(&format!("{}.{what}", variable.name), &first);
            self.code.unsettled.insert(id_of(&bound));
            bound
        };
        let allocated = bound("allocated", Expr::bool(false));
        let dim = |axis: usize| Dim {
            lower: if let LowerBounds::Constant(lowers) = lowers {
                Expr::index(lowers[axis])
            } else {
                bound("lower", Expr::index(1))
            },
            extent: Some(bound("extent", Expr::index(0))),
            stride: if axis == 0 { bytes.clone() } else { bound("stride", Expr::index(0)) },
        };
        let dims = (0..variable.declared.rank().into()).map(dim).collect();
        Resizable {
            allocated,
            data: Reference { packed: true, ..self.file.strided(object, Expr::address(object), element, dims) },
        }
    }
}

impl Code<'_> {
    /// Gives it these bounds and undefined content.
    pub fn resize(&mut self, array: &Resizable, axes: &[Axis]) {
        let pinned: Vec<_> = axes.iter().map(|axis| [self.pin(&axis.lower), self.pin(&axis.length())]).collect();
        let mut bytes = self.file.layouts.element_bytes(&array.data.element);
        for (dim, [lower, extent]) in array.data.view.dims.iter().zip(pinned) {
            let fields = [(Some(&dim.lower), &lower), (dim.extent.as_ref(), &extent), (Some(&dim.stride), &bytes)];
            for (field, value) in fields {
                field.filter(|field| field.as_var().is_some()).into_iter().for_each(|field| self.set(field, value));
            }
            bytes = bytes * extent;
        }
        self.emit(StmtKind::Reserve(array.data.object(), bytes));
        self.set(&array.allocated, &Expr::bool(true));
    }

    pub fn release(&mut self, array: &Resizable) {
        self.emit(StmtKind::Release(array.data.object()));
        self.set(&array.allocated, &Expr::bool(false));
    }
}
