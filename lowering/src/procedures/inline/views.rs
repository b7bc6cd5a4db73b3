//! Rewrites the accesses to a dummy onto the view of its actual argument.
//!
//! ```text
//! call f(a(1,1,k))         x(i,j)  =>  a(i,j,k)
//! call g(b(2:n:2,j))       y(i)    =>  b(2 + (i-1)*2, j)
//! ```

use std::rc::Rc;

use fhoist_dialects::loops::{Access, ArrayComponent, Dim, Expr, Scalar, Section, SectionAxis, Stmt, StmtKind};
use fhoist_dialects::loops::{Storage, View, visit_stmts_mut};

use crate::analysis::poly::Poly;
use crate::procedures::values::{Scene, Values};
use crate::transform::edit::replace_accesses;

/// A dummy's view, and a section with an axis for each of its dimensions.
pub struct Binding {
    dummy: Rc<View>,
    section: Section,
    /// For each axis, what is added to the dummy's subscript if its step is one.
    shifts: Vec<Option<i64>>,
    /// Whether the dummy may run past the end of the view's last dimension.
    pub may_overrun: bool,
}

pub struct Matcher<'a> {
    pub values: &'a mut Values,
    pub scene: Scene<'a>,
}

impl Binding {
    /// Absent if the dummy does not fit in one element.
    pub fn of_scalar(dummy: &Rc<View>, section: &Section) -> Option<Self> {
        let fits = dummy.element_bytes <= section.element_bytes;
        let section = Section { axes: Vec::new(), ..section.clone() };
        fits.then(|| Self { dummy: dummy.clone(), section, shifts: Vec::new(), may_overrun: false })
    }

    pub fn section(&self) -> &Section {
        &self.section
    }

    fn access(&self, access: &Access) -> Option<Access> {
        let (view, first) = (self.view(&access.view)?, &self.section.first);
        let inner = access.subscripts.len() - self.dummy.dims.len();
        let mut subscripts = [&access.subscripts[..inner], &first.subscripts].concat();
        for (at, axis) in self.section.axes.iter().enumerate() {
            let (own, start) = (&access.subscripts[inner + at], &first.subscripts[axis.dimension]);
            subscripts[inner + axis.dimension] = match self.shifts[at] {
                Some(0) => own.clone(),
                Some(shift) => own.convert(Scalar::I64) + shift,
                None => {
                    start.convert(Scalar::I64) + (own.convert(Scalar::I64) - &self.dummy.dims[at].lower) * &axis.step
                }
            };
        }
        let offset = access.offset + if inner == 0 { first.offset } else { 0 };
        Some(Access { view, subscripts, offset, ..access.clone() })
    }

    /// The caller's view for the dummy's, or for that of an array component of it.
    fn view(&self, view: &Rc<View>) -> Option<Rc<View>> {
        if view.object != self.dummy.object {
            return None;
        }
        let Some((records, component)) = view.parent() else {
            return (*view == self.dummy).then(|| self.section.first.view.clone());
        };
        let offset = component.offset + if records.components.is_empty() { self.section.first.offset } else { 0 };
        let records = self.view(&Rc::new(records))?;
        let innermost = ArrayComponent { offset, record_bytes: records.element_bytes, ..component };
        Some(Rc::new(View {
            base: records.base.offset(&Expr::index(offset)),
            dims: [&view.dims[..component.rank], &records.dims].concat(),
            components: [&[innermost], &records.components[..]].concat(),
            ..**view
        }))
    }

    /// A part of the dummy that the callee passes on.
    fn pass_on(&self, section: &mut Section) -> Option<()> {
        let inner = section.first.subscripts.len().checked_sub(self.dummy.dims.len())?;
        section.first = self.access(&section.first)?;
        for axis in section.axes.iter_mut().filter(|axis| axis.dimension >= inner) {
            let outer = &self.section.axes[axis.dimension - inner];
            (axis.dimension, axis.step) = (inner + outer.dimension, &axis.step * &outer.step);
        }
        Some(())
    }
}

pub fn rebind(block: &mut [Stmt], bindings: &[&Binding]) {
    if bindings.is_empty() {
        return;
    }
    replace_accesses(block, &|access| bindings.iter().find_map(|binding| binding.access(access)));
    visit_stmts_mut(block, &mut |stmt| {
        let StmtKind::Call(call) = &mut stmt.kind else { return };
        for section in call.actuals.iter_mut().filter_map(|actual| actual.section.as_mut()) {
            bindings.iter().find_map(|binding| binding.pass_on(section));
        }
    });
}

impl Matcher<'_> {
    /// For a dummy that takes its shape from a descriptor.
    pub fn described(&mut self, dummy: &Rc<View>, section: &Section) -> Option<Binding> {
        let agrees = dummy.dims.len() == section.axes.len() && dummy.element_bytes == section.element_bytes;
        agrees.then(|| self.binding(dummy, section.clone(), false))
    }

    /// For a dummy that declares its shape, where its elements provably are those of the section in their order.
    pub fn sequence(&mut self, dummy: &Rc<View>, passed: &Section, may_be_copied: bool) -> Option<Binding> {
        let (last, leading) = dummy.dims.split_last().filter(|_| dummy.element_bytes == passed.element_bytes)?;
        let is_element = passed.axes.is_empty();
        let mut section = if is_element { self.rest_of_array(passed, dummy.dims.len())? } else { passed.clone() };
        let is_same_rank = !is_element && section.axes.len() == dummy.dims.len();
        let final_axis = section.axes.get(leading.len())?.clone();
        section.axes.truncate(dummy.dims.len());
        for (dim, axis) in leading.iter().zip(&section.axes) {
            (self.excess(dim, axis)? == 0).then_some(())?;
        }
        let declared = last.extent.as_ref().map(|extent| self.values.extent(extent, self.scene).as_constant());
        // Old code declares `x(1)` for an array of any length.
        let is_sized = declared.is_some_and(|constant| constant.is_none_or(|extent| extent > 1));
        let excess = self.excess(last, &final_axis).filter(|_| is_sized);
        let fits = excess.is_some_and(|excess| excess <= 0);
        let view = &section.first.view;
        let is_outermost = final_axis.dimension + 1 == view.dims.len()
            && view.dims.len() > view.components.iter().map(|component| component.rank).sum()
            && (is_element || is_same_rank);
        // The standard lets a dummy have no more elements than the array that is passed for it.
        let is_promised = is_same_rank && excess.is_none() && (is_sized || may_be_copied);
        // Routines that walk on through a COMMON block see it as one row, not with the shape of its first array.
        let is_static = matches!(self.scene.facts.locals[view.object].storage, Storage::Global(_));
        let has_own_shape = is_static && is_sized && excess.is_none() && !leading.is_empty();
        let may_overrun = !fits && is_outermost && !has_own_shape;
        (fits || is_outermost || is_promised).then(|| self.binding(dummy, section, may_overrun))
    }

    /// By how much the dummy's extent is the greater, if that is a constant.
    fn excess(&mut self, dim: &Dim, axis: &SectionAxis) -> Option<i64> {
        let [own, passed] = [dim.extent.as_ref()?, axis.extent.as_ref()?].map(|e| self.values.extent(e, self.scene));
        (own - &passed).as_constant()
    }

    /// What an element starts, in the first `rank` dimensions of its view, if they are contiguous.
    fn rest_of_array(&mut self, element: &Section, rank: usize) -> Option<Section> {
        let (dims, subscripts) = (element.first.view.dims.get(..rank)?, &element.first.subscripts);
        let (mut stride, mut axes) = (Poly::from(element.element_bytes), Vec::new());
        for (dimension, (dim, subscript)) in dims.iter().zip(subscripts).enumerate() {
            let skipped = subscript.convert(Scalar::I64) - &dim.lower;
            let is_inner = dimension + 1 < rank;
            if self.values.sum(&dim.stride, self.scene) != stride
                || is_inner && self.values.sum(&skipped, self.scene) != Poly::default()
            {
                return None;
            }
            if is_inner {
                stride = stride * &self.values.sum(dim.extent.as_ref()?, self.scene);
            }
            let extent = dim.extent.as_ref().map(|extent| extent - skipped);
            axes.push(SectionAxis { dimension, step: Expr::index(1), extent });
        }
        Some(Section { axes, ..element.clone() })
    }

    fn binding(&mut self, dummy: &Rc<View>, section: Section, may_overrun: bool) -> Binding {
        let shift = |(dim, axis): (&Dim, &SectionAxis)| {
            let distance = section.first.subscripts[axis.dimension].convert(Scalar::I64) - &dim.lower;
            self.values.sum(&distance, self.scene).as_constant().filter(|_| axis.step.as_int() == Some(1))
        };
        let shifts = dummy.dims.iter().zip(&section.axes).map(shift).collect();
        Binding { dummy: dummy.clone(), section, shifts, may_overrun }
    }

    /// Whether the two lie in different slices of one array.
    pub fn are_apart(&mut self, a: &Section, b: &Section) -> bool {
        let is_fixed = |dimension| !a.axes.iter().chain(&b.axes).any(|axis| axis.dimension == dimension);
        let pairs = a.first.subscripts.iter().zip(&b.first.subscripts).enumerate();
        are_other_components(&a.first, &b.first)
            || a.first.view == b.first.view
                && pairs.filter(|(dimension, _)| is_fixed(*dimension)).any(|(_, (a, b))| {
                    let distance = self.values.sum(a, self.scene) - &self.values.sum(b, self.scene);
                    distance.as_constant().is_some_and(|distance| distance != 0)
                })
    }
}

/// Whether the two lie in different components of one array of records.
fn are_other_components(a: &Access, b: &Access) -> bool {
    let component = |access: &Access| match access.view.parent() {
        Some((records, component)) => (records, component.offset),
        None => (View::clone(&access.view), access.offset),
    };
    let [(ours, our_offset), (theirs, their_offset)] = [a, b].map(component);
    ours == theirs && our_offset != their_offset
}
