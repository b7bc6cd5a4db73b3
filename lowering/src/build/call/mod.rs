//! Calls: their conventions, both of their sides, host association, inlining, and the C library.

mod actual;
mod associate;
mod association;
mod convention;
mod dispatch;
mod entry;
mod host;
mod inline;
mod invoke;
mod library;

use typed::{Call, Callee, Intent, Label};

use self::actual::Usage;
use self::convention::attributes;
pub(super) use self::host::HostLink;
pub(super) use self::inline::choose_inlined;
pub(super) use self::library::touching;
use crate::build::array::{Cost, common_extents};
use crate::build::stmt::Jump;
use crate::build::survey::direct_callee;
use crate::build::*;

/// An actual argument.
#[derive(Clone)]
struct Actual {
    place: Place,
    ty: Type,
    /// A condition, which is false for an absent optional dummy that is passed on.
    present: Expr,
}

/// What is called.
#[derive(Clone)]
struct Target {
    interface: ProcId,
    /// Absent for a direct call.
    address: Option<Expr>,
    /// The procedures that `address` is likely to be.
    likely: Vec<ProcId>,
    /// The call names alternate returns.
    branches: bool,
    /// Where an array result goes, if not to a temporary.
    destination: Option<Reference>,
    span: Span,
}

/// A call of an elemental procedure with array arguments.
#[derive(Clone)]
pub(super) struct ElementalCall {
    target: Target,
    /// An array argument comes with its elements.
    actuals: Vec<Option<(Actual, Option<Array>)>>,
    pub extents: Vec<Expr>,
}

impl ElementalCall {
    pub fn give(&mut self, argument: usize, elements: Array) {
        let actual = Actual { place: Place::Null, ty: elements.element.ty, present: Expr::bool(true) };
        self.actuals[argument] = Some((actual, Some(elements)));
    }

    /// Calls the procedure for one position.
    pub fn at(&self, builder: &mut Builder, at: &[Expr]) -> Option<Place> {
        let mut element = |(actual, array): &(Actual, Option<Array>)| match array {
            Some(array) => Actual { place: array.place_at(builder, at), ..actual.clone() },
            None => actual.clone(),
        };
        let actuals: Vec<_> = self.actuals.iter().map(|actual| actual.as_ref().map(&mut element)).collect();
        builder.call(&self.target, &actuals)
    }
}

impl Builder<'_> {
    fn target(&mut self, call: &Call) -> Target {
        let interface = direct_callee(call).unwrap_or(call.interface);
        let mut target = Target {
            interface,
            address: None,
            likely: Vec::new(),
            branches: false,
            destination: None,
            span: self.code.span,
        };
        match &call.callee {
            Callee::Direct(_) => {}
            Callee::Indirect(designator) => {
                let place = self.designator(designator);
                target.address = Some(self.code.pin(&self.code.read(&place).number()));
            }
            Callee::Bound(dispatch) => self.resolve_dispatch(dispatch, &mut target),
        }
        target
    }

    fn actuals(&mut self, call: &Call) -> Vec<Option<Actual>> {
        let actual = |(index, expr): (usize, &Option<typed::Expr>)| self.actual(call, index, expr.as_ref()?);
        call.arguments.iter().enumerate().map(actual).collect()
    }

    /// `None` if it is certainly absent.
    fn actual(&mut self, call: &Call, index: usize, expr: &typed::Expr) -> Option<Actual> {
        let (program, callee) = (self.file.program, &self.file.program[call.interface]);
        let first_new = self.code.next_object();
        // A value is taken now, before the callee or another argument can change what it comes from.
        let place = match self.place(expr) {
            place if self.file.is_elemental_over_arrays(call) && expr.rank > 0 => place,
            Place::Value(number @ (Value::Number(_) | Value::Complex(..))) => {
                Place::Value(self.code.pin_value(&number))
            }
            Place::Array(array) => Place::Memory(self.stored(&array).counted_from_one()),
            place => place,
        };
        let place = match place.clone().followed(self) {
            // TRIM, TRANSPOSE and RESHAPE leave the data where it is.
            Place::Memory(data)
                if matches!(expr.kind, typed::ExprKind::ArrayFunction(..))
                    && !(callee.pure && callee.result.is_some())
                    && self.code.is_shared(data.object(), first_new)
                    && !self.code.locals[data.object()].read_only =>
            {
                Place::Memory(self.materialize(&Array::stored(data)))
            }
            _ => place,
        };
        let mut present = Expr::bool(true);
        if let Some(dummy) =
            callee.dummies.get(index).map(|&id| &program[id]).filter(|dummy| attributes(dummy).optional)
        {
            present = self.presence(expr);
            // So is a null pointer or an unallocated allocatable absent, unless the dummy is one too.
            if dummy.declared.indirection == Indirection::Direct {
                present = self.value_if(&present, &Expr::bool(false), |b| match expr.ty {
                    Type::Procedure(_) if !matches!(expr.kind, typed::ExprKind::Procedure(_)) => {
                        b.code.read(&place).number().compare(Ne, &null())
                    }
                    _ => b.code.has_value(&place),
                });
            }
        }
        (present.as_int() != Some(0)).then(|| Actual { place, ty: expr.ty, present: self.code.pin(&present) })
    }

    /// Returns the result of a function, or the number of an alternate return.
    fn call(&mut self, target: &Target, actuals: &[Option<Actual>]) -> Option<Place> {
        if !target.likely.is_empty() {
            return self.dispatch(target, actuals);
        }
        let reason = self.file.survey.inlined.get(&target.interface).filter(|_| target.address.is_none());
        self.at_span(target.span, |b| match reason {
            Some(reason) if !b.declines_inlining(target.interface, actuals) => b.inline(target, reason, actuals),
            _ => b.invoke(target, actuals),
        })
    }

    /// The value of a function that is assigned to `destination`, or `None` if the function stores it there itself.
    pub fn array_function_into(&mut self, call: &Call, expr: &typed::Expr, destination: &Reference) -> Option<Place> {
        let (program, callee) = (self.file.program, &self.file.program[call.interface]);
        let result_id = callee.result.expect("it is a function");
        let result = &program[result_id].declared;
        let is_plain = result.rank() > 0 && result.indirection == Indirection::Direct && result.ty.is_numeric();
        let options = self.file.options;
        if !is_plain || program[result_id].target || options.check_bounds || options.always_copy {
            return Some(self.place(expr));
        }
        let (mut target, actuals) = (self.target(call), self.actuals(call));
        let holders: Vec<_> = self.code.objects.lineage(destination.object()).collect();
        let is_holder = |object| holders.contains(self.code.objects.originals.get(&object).unwrap_or(&object));
        let is_passed = |actual: &Actual| matches!(actual.place.clone().followed(self), Place::Memory(data) if is_holder(data.object()));
        let is_unreachable = !matches!(callee.linkage, typed::Linkage::Internal { .. })
            && holders.iter().all(|&holder| !self.code.locals[holder].visible_to_calls)
            && !actuals.iter().flatten().any(is_passed);
        // gfortran's descriptor has strides, but its functions ignore them when they pass their result on.
        let takes_strides = self.file.survey.inlined.contains_key(&target.interface)
            && target.address.is_none()
            && !self.file.observes_contiguity(result_id)
            && !self.declines_inlining(target.interface, &actuals);
        if is_unreachable && (destination.packed || takes_strides) {
            target.destination = Some(self.code.freeze(destination));
        }
        self.call(&target, &actuals).filter(|_| target.destination.is_none())
    }

    pub fn elemental_call(&mut self, call: &Call) -> ElementalCall {
        let (target, actuals) = (self.target(call), self.actuals(call));
        let (program, interface) = (self.file.program, &self.file.program[call.interface]);
        let prepare = |((actual, expr), &dummy): ((Option<Actual>, &Option<typed::Expr>), &typed::VarId)| {
            let (mut actual, expr) = (actual?, expr.as_ref()?);
            if expr.rank > 0 {
                let mut array = None;
                self.provided(&actual.present, |b| array = Some(b.array_of(actual.place.clone(), actual.ty)));
                return Some((actual, array));
            }
            // An input is read before any element is stored.
            if actual.present.as_int() == Some(1) && Usage::of(Some(&program[dummy]), false).intent == Intent::In {
                actual.place = Place::Value(self.array_of(actual.place, actual.ty).at(self, &[]));
            }
            Some((actual, None))
        };
        let actuals: Vec<_> = actuals.into_iter().zip(&call.arguments).zip(&interface.dummies).map(prepare).collect();
        let arrays = actuals
            .iter()
            .flatten()
            .filter_map(|(actual, array)| Some((actual.present.as_int().is_none(), array.as_ref()?)));
        let mut arrays: Vec<_> = arrays.collect();
        arrays.sort_by_key(|(may_be_absent, _)| *may_be_absent);
        let extents = common_extents(arrays.iter().map(|(_, array)| &array.extents[..]));
        ElementalCall { target, actuals, extents }
    }

    /// Like `elemental_call`, but an input expression that reads an output is evaluated beforehand.
    pub fn elemental_subroutine(&mut self, call: &Call) -> ElementalCall {
        let mut prepared = self.elemental_call(call);
        let program = self.file.program;
        let mut outputs = Vec::new();
        for (actual, &dummy) in prepared.actuals.iter().zip(&program[call.interface].dummies) {
            if let Some((_, Some(Array { source: Source::Stored(output), .. }))) = actual
                && Usage::of(Some(&program[dummy]), false).intent != Intent::In
            {
                outputs.push(output.object());
            }
        }
        for (actual, expr) in prepared.actuals.iter_mut().zip(&call.arguments) {
            if let (Some((_, Some(array))), Some(expr)) = (actual, expr)
                && (expr.as_designator().is_none() || matches!(array.source, Source::Located(_)))
                && outputs.iter().any(|&output| self.depends_on(array, output))
            {
                *array = Array::stored(self.materialize(array));
            }
        }
        prepared
    }

    pub fn function_reference(&mut self, call: &Call, expr: &typed::Expr) -> Place {
        if !self.file.is_elemental_over_arrays(call) {
            let (target, actuals) = (self.target(call), self.actuals(call));
            return match self.call(&target, &actuals).expect("a function has a result") {
                Place::Handle(handle) if handle.format.indirection == Indirection::Pointer => Place::Handle(handle),
                Place::Variables(value) => Place::Value(value),
                result => match result.followed(self) {
                    Place::Memory(reference) => Place::Memory(reference.counted_from_one()),
                    value => value,
                },
            };
        }
        let call = self.elemental_call(call);
        let interface = &self.file.program[call.target.interface];
        let whole: Vec<_> = call.actuals.iter().map(|actual| Some(actual.as_ref()?.0.clone())).collect();
        let (element, _) = self.result_shape(call.target.interface, &whole);
        let arrays = call.actuals.iter().flatten().filter_map(|(_, array)| array.as_ref());
        let cost =
            arrays.map(|array| array.cost).fold(if interface.pure { Cost::High } else { Cost::Forbidden }, Cost::max);
        let recipe = {
            let call = call.clone();
            move |b: &mut Builder, at: &[Expr]| {
                let result = call.at(b, at).expect("a function has a result");
                b.code.read(&result)
            }
        };
        Place::Array(Array::computed(Element { ty: expr.ty, ..element }, call.extents, recipe).costing(cost))
    }

    pub fn call_statement(&mut self, call: &Call, alternate_returns: &[Label]) {
        if self.file.is_elemental_over_arrays(call) {
            let call = self.elemental_subroutine(call);
            return self.nest(&call.extents, |b, at| drop(call.at(b, at)));
        }
        let target = Target { branches: !alternate_returns.is_empty(), ..self.target(call) };
        let actuals = self.actuals(call);
        let Some(chosen) = self.call(&target, &actuals) else { return };
        let chosen = self.code.read(&chosen).number();
        for (label, number) in alternate_returns.iter().zip(1..) {
            self.when(&chosen.compare(Eq, &Expr::number(chosen.ty(), number)), |b| b.jump(Jump::Label(*label)));
        }
    }
}

impl File<'_> {
    fn is_elemental_over_arrays(&self, call: &Call) -> bool {
        self.program[call.interface].elemental && call.arguments.iter().flatten().any(|actual| actual.rank > 0)
    }
}
