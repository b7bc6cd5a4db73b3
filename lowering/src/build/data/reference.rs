//! References to scalars and array sections in memory.

use std::rc::Rc;

use fhoist_dialects::loops::{Access, ArrayComponent, Dim, Role, View};

use crate::build::*;

/// A regular part of a view. Sections keep their parent's view, which is what dependence analysis compares.
#[derive(Clone)]
pub struct Reference {
    pub view: Rc<View>,
    /// One for each dimension of the view.
    pub picks: Vec<Pick>,
    /// Bytes into the view's element. It is a constant except in a substring.
    pub offset: Expr,
    pub axes: Vec<Axis>,
    pub element: Element,
    /// The elements are known to follow each other in array element order.
    pub packed: bool,
    /// The sum of the offsets of the components that lead here, which tells apart the descriptors in one object.
    pub member: i64,
    /// Present for a polymorphic scalar.
    pub dynamic: Option<DynamicType>,
}

#[derive(Clone)]
pub enum Pick {
    At(Expr),
    Along { axis: usize, first: Expr, step: Expr },
}

/// A dimension as the program sees it.
#[derive(Clone, PartialEq)]
pub struct Axis {
    pub lower: Expr,
    /// Absent in the last dimension of an assumed-size array.
    pub extent: Option<Expr>,
}

#[derive(Clone)]
pub enum Selection {
    Subscript(Expr),
    /// Counted from zero.
    Position(Expr),
    /// `first` is a subscript.
    Range {
        first: Expr,
        step: Expr,
        extent: Expr,
    },
    Whole,
}

pub fn product(factors: &[Expr]) -> Expr {
    factors.iter().fold(Expr::index(1), |product, factor| product * factor)
}

impl Axis {
    pub fn from_one(extent: &Expr) -> Self {
        Self { lower: Expr::index(1), extent: Some(extent.clone()) }
    }

    /// Zero where it is unknown, which a valid program cannot observe.
    pub fn length(&self) -> Expr {
        self.extent.clone().unwrap_or_else(|| Expr::index(0))
    }

    pub fn upper(&self) -> Expr {
        &self.lower - 1 + self.length()
    }
}

impl Reference {
    /// All of a view.
    pub fn whole(view: View, element: Element, packed: bool) -> Self {
        let along = |(axis, dim): (usize, &Dim)| Pick::Along { axis, first: dim.lower.clone(), step: Expr::index(1) };
        let picks = view.dims.iter().enumerate().map(along).collect();
        let axes = view.dims.iter().map(|dim| Axis { lower: dim.lower.clone(), extent: dim.extent.clone() }).collect();
        Self { view: Rc::new(view), picks, offset: Expr::index(0), axes, element, packed, member: 0, dynamic: None }
    }

    pub fn object(&self) -> ObjectId {
        self.view.object
    }

    pub fn extents(&self) -> Vec<Expr> {
        self.axes.iter().map(Axis::length).collect()
    }

    pub fn size(&self) -> Expr {
        product(&self.extents())
    }

    /// The length of a string.
    pub fn length(&self) -> Expr {
        self.element.length.clone().expect("a string has a length")
    }

    /// Applies the selections to the leading axes.
    pub fn select(&self, selections: &[Selection]) -> Self {
        let selection = |axis: usize| selections.get(axis).unwrap_or(&Selection::Whole);
        let mut axes = Vec::new();
        let mut renumbered = Vec::new();
        for (number, axis) in self.axes.iter().enumerate() {
            renumbered.push(axes.len());
            match selection(number) {
                Selection::Range { extent, .. } => axes.push(Axis::from_one(extent)),
                Selection::Whole => axes.push(axis.clone()),
                Selection::Subscript(_) | Selection::Position(_) => {}
            }
        }
        let pick = |pick: &Pick| {
            let Pick::Along { axis, first, step } = pick else { return pick.clone() };
            let (lower, axis, chosen) = (&self.axes[*axis].lower, renumbered[*axis], selection(*axis));
            match chosen {
                Selection::Subscript(subscript) => Pick::At(translate(subscript, lower, first, step)),
                Selection::Position(position) => Pick::At(first + position * step),
                Selection::Range { first: start, step: by, .. } => {
                    Pick::Along { axis, first: translate(start, lower, first, step), step: step * by }
                }
                Selection::Whole => Pick::Along { axis, first: first.clone(), step: step.clone() },
            }
        };
        let packed = axes.is_empty() || self.packed && is_simply_contiguous((0..self.axes.len()).map(selection));
        Self { picks: self.picks.iter().map(pick).collect(), axes, packed, ..self.clone() }
    }

    /// The element at these positions, counted from zero.
    pub fn at(&self, positions: &[Expr]) -> Self {
        self.select(&positions.iter().cloned().map(Selection::Position).collect::<Vec<_>>())
    }

    pub fn with_lower_bounds(mut self, lowers: impl IntoIterator<Item = Expr>) -> Self {
        self.axes.iter_mut().zip(lowers).for_each(|(axis, lower)| axis.lower = lower);
        self
    }

    pub fn counted_from_one(self) -> Self {
        self.with_lower_bounds(std::iter::repeat(Expr::index(1)))
    }

    pub fn transposed(mut self) -> Self {
        self.axes.reverse();
        for pick in &mut self.picks {
            if let Pick::Along { axis, .. } = pick {
                *axis = self.axes.len() - 1 - *axis;
            }
        }
        Self { packed: false, ..self }.counted_from_one()
    }

    /// A part of each element: a substring, a complex part or a component.
    pub fn part(&self, offset: &Expr, element: Element) -> Self {
        Self { offset: &self.offset + offset, element, packed: self.axes.is_empty(), dynamic: None, ..self.clone() }
    }

    /// Makes each element the first of an array with these dimensions, whose axes come first.
    pub fn with_inner_dimensions(&self, element_bytes: i64, dims: Vec<Dim>) -> Self {
        let offset = self.offset.as_int().expect("a component has a constant offset");
        let innermost = ArrayComponent { rank: dims.len(), offset, record_bytes: self.view.element_bytes };
        let components = [&[innermost], &self.view.components[..]].concat();
        let view =
            View { object: self.object(), base: self.view.base.offset(&self.offset), element_bytes, dims, components };
        let mut inner = Self::whole(view, self.element.clone(), self.axes.is_empty());
        let added = inner.axes.len();
        Rc::make_mut(&mut inner.view).dims.extend(self.view.dims.iter().cloned());
        inner.axes.extend(self.axes.iter().cloned());
        inner.picks.extend(self.picks.iter().cloned().map(|pick| match pick {
            Pick::Along { axis, first, step } => Pick::Along { axis: axis + added, first, step },
            fixed => fixed,
        }));
        Self { member: self.member, ..inner }
    }

    fn first_subscripts(&self) -> impl Iterator<Item = &Expr> {
        self.picks.iter().map(|(Pick::At(first) | Pick::Along { first, .. })| first)
    }

    /// That of the first element.
    pub fn address(&self) -> Expr {
        let term = |(subscript, dim): (&Expr, &Dim)| (subscript.convert(Scalar::I64) - &dim.lower) * &dim.stride;
        let terms = self.first_subscripts().zip(&self.view.dims).map(term);
        self.view.base.offset(&terms.fold(self.offset.clone(), |sum, term| sum + term))
    }

    /// The axes, with their strides in bytes.
    pub fn dims(&self) -> Vec<Dim> {
        let unset =
            |axis: &Axis| Dim { lower: axis.lower.clone(), extent: axis.extent.clone(), stride: Expr::index(0) };
        let mut dims: Vec<_> = self.axes.iter().map(unset).collect();
        for (pick, dim) in self.picks.iter().zip(&self.view.dims) {
            if let Pick::Along { axis, step, .. } = pick {
                dims[*axis].stride = step * &dim.stride;
            }
        }
        dims
    }

    /// The scalar `offset` bytes into the first element.
    pub fn access(&self, offset: i64, scalar: Scalar, role: Role) -> Access {
        let (view, subscripts, start) = match self.offset.as_int() {
            Some(start) => (self.view.clone(), self.first_subscripts().cloned().collect(), start),
            None => (Rc::new(View::packed(self.object(), self.address(), scalar.bytes(), [])), Vec::new(), 0),
        };
        Access { offset: start + offset, role, ..Access::new(view, subscripts, scalar) }
    }

    /// A condition: the elements follow each other in array element order.
    pub fn is_contiguous(&self, element_bytes: &Expr) -> Expr {
        if self.packed {
            return Expr::bool(true);
        }
        let mut expected = element_bytes.clone();
        let mut holds = Expr::bool(true);
        for (dim, extent) in self.dims().iter().zip(self.extents()) {
            holds = holds.and(&dim.stride.compare(Eq, &expected).or(&extent.compare(Le, &Expr::index(1))));
            expected = expected * extent;
        }
        holds
    }

    /// This reference with `change` applied to each of its expressions.
    pub fn map(&self, mut change: &mut dyn FnMut(&Expr) -> Expr) -> Self {
        let view = Rc::new(self.view.map(&mut change));
        let pick = |pick: &Pick| match pick {
            Pick::At(subscript) => Pick::At(change(subscript)),
            Pick::Along { axis, first, step } => Pick::Along { axis: *axis, first: change(first), step: change(step) },
        };
        let picks = self.picks.iter().map(pick).collect();
        let axis = |axis: &Axis| Axis { lower: change(&axis.lower), extent: axis.extent.as_ref().map(&mut change) };
        let axes = self.axes.iter().map(axis).collect();
        let element = Element { ty: self.element.ty, length: self.element.length.as_ref().map(&mut change) };
        let dynamic = match &self.dynamic {
            Some(DynamicType::Table(table)) => Some(DynamicType::Table(change(table))),
            known => known.clone(),
        };
        Self { view, picks, offset: change(&self.offset), axes, element, dynamic, ..*self }
    }

    pub fn in_object(mut self, object: ObjectId) -> Self {
        Rc::make_mut(&mut self.view).object = object;
        self
    }
}

/// The view's subscript for a subscript of an axis. Where they are the same, it keeps its kind.
fn translate(subscript: &Expr, lower: &Expr, first: &Expr, step: &Expr) -> Expr {
    match (step.as_int(), first.as_int(), lower.as_int()) {
        (Some(1), ..) if first == lower => subscript.clone(),
        (Some(1), Some(first), Some(lower)) if first.checked_sub(lower).is_some() => {
            subscript.convert(Scalar::I64) + (first - lower)
        }
        _ => first + (subscript.convert(Scalar::I64) - lower) * step,
    }
}

/// Whole dimensions, then at most one range with a step of one, then single subscripts.
fn is_simply_contiguous<'a>(selections: impl Iterator<Item = &'a Selection>) -> bool {
    let mut rest = selections.skip_while(|selection| matches!(selection, Selection::Whole)).peekable();
    rest.next_if(|selection| matches!(selection, Selection::Range { step, .. } if step.as_int() == Some(1)));
    rest.all(|selection| matches!(selection, Selection::Subscript(_) | Selection::Position(_)))
}

impl Code<'_> {
    /// The dimensions of a contiguous array.
    pub fn packed_dims(&mut self, element: &Element, axes: &[Axis]) -> Vec<Dim> {
        let mut next = self.file.layouts.element_bytes(element);
        let dim = |axis: &Axis| {
            let stride = self.pin_as("stride", &next);
            next = &stride * axis.length();
            Dim { lower: axis.lower.clone(), extent: axis.extent.clone(), stride }
        };
        axes.iter().map(dim).collect()
    }

    pub fn packed(&mut self, object: ObjectId, base: Expr, element: Element, axes: &[Axis]) -> Reference {
        let dims = self.packed_dims(&element, axes);
        Reference { packed: true, ..self.file.strided(object, base, element, dims) }
    }

    /// The storage from the first element of `reference` on, seen as another contiguous array.
    pub fn overlay(&mut self, reference: &Reference, element: Element, axes: &[Axis]) -> Reference {
        let base = self.pin(&reference.address());
        Reference { member: reference.member, ..self.packed(reference.object(), base, element, axes) }
    }

    /// A reference that goes on naming the same storage when variables and pointers change. The bounds of an
    /// allocatable cannot change while a part of it has another name, so its view stays the same.
    pub fn freeze(&mut self, reference: &Reference) -> Reference {
        let mut pinned: FxHashMap<Expr, Expr> = FxHashMap::default();
        reference.map(&mut |expr| {
            expr.replace(&mut |inner| {
                let changes = match inner.kind() {
                    ExprKind::Var(_) => true,
                    ExprKind::Load(load) => {
                        let stays = self.objects.is_allocatable_descriptor(load, reference.object());
                        !(stays || self.locals[load.object()].read_only && load.subscripts.is_empty())
                    }
                    _ => false,
                };
                changes.then(|| pinned.entry(inner.clone()).or_insert_with(|| self.pin(inner)).clone())
            })
        })
    }
}

impl File<'_> {
    /// The size that a view records for these elements: one byte where it is not constant.
    pub fn view_bytes(&self, element: &Element) -> i64 {
        self.layouts.element_bytes(element).as_int().unwrap_or(1).max(1)
    }

    pub fn strided(&self, object: ObjectId, base: Expr, element: Element, dims: Vec<Dim>) -> Reference {
        let scalar = dims.is_empty();
        Reference::whole(
            View { object, base, element_bytes: self.view_bytes(&element), dims, components: Vec::new() },
            element,
            scalar,
        )
    }
}
