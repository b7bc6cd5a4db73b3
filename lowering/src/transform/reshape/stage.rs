//! Copies the column that an iteration keeps coming back to into a private array, and back at the end. In lanes, each
//! element is then gathered once, and its other uses are whole vectors.
//!
//! ```text
//! do i                                        do i
//!   do k; t(k,i) = f(t(k-1,i))       =>         do k; own(k) = t(k,i)
//!   do k; t(k,i) = g(t(k+1,i))                  (the body, on own)
//!                                               do k; t(k,i) = own(k)
//! ```
//!
//! Only elements that the iteration surely touches are copied, so no other thread can be storing to them.

use std::rc::Rc;

use fhoist_dialects::loops::{Access, Comparison, Expr, Loop, Object, Role, Scalar, Stmt, StmtKind, Storage, View};
use fhoist_frontend::Span;

use super::privatize::Private;
use crate::Pass;
use crate::analysis::effects::Effects;
use crate::analysis::failure::messages_may_read;
use crate::analysis::obstacle::Obstacle;
use crate::analysis::poly::Poly;
use crate::analysis::shape::has_unit_step;
use crate::analysis::sites::{Site, sites_in};
use crate::transform::context::Context;
use crate::transform::edit::replace_accesses;

/// How often a WHILE loop is taken to run.
const WHILE_TRIPS: f64 = 4.0;

/// The elements of an array that differ in one subscript only.
struct Column<'a> {
    sites: Vec<&'a Site<'a>>,
    dim: usize,
}

/// The first and last subscript.
type Range = [Poly; 2];

/// A column that can be copied.
struct Copied {
    /// One of its elements.
    element: Access,
    dim: usize,
    range: Range,
    is_written: bool,
    trips: f64,
}

/// Stages the columns that gain by it, in a loop that has no jumps.
pub fn columns(outer: &mut Loop, private: &mut Private, span: Span, cx: &mut Context) {
    let (sites, effects) = (sites_in(&outer.body), Effects::of_loop(outer));
    let survey = Survey { outer, sites: &sites, effects: &effects, cx };
    let mut copied = Vec::new();
    for column in &survey.columns() {
        let cause = match survey.is_separate(column).then(|| survey.copy(column)) {
            None => "may be reached by another subscript or name",
            Some(None) => "has a column that an iteration may not read or write in full",
            Some(Some((copy, _))) if !survey.gains(column, &copy) => "is used too seldom to repay a copy",
            Some(Some((copy, tests))) => {
                private.tests.extend(tests);
                copied.push(copy);
                continue;
            }
        };
        private.refusals.push((Pass::Stage, Obstacle::Array(column.sites[0].access.object(), cause)));
    }
    for copy in copied {
        private.columns.push((copy.element.object(), apply(&copy, &mut outer.body, span, cx)));
    }
}

fn apply(copy: &Copied, body: &mut Vec<Stmt>, span: Span, cx: &mut Context) -> Rc<View> {
    let Copied { element, dim, range, .. } = copy;
    let name = cx.facts.locals[element.object()].name.clone();
    let object = cx.facts.locals.new_object(Object::private(name, Storage::Scratch));
    let [first, last] = range.clone().map(|end| end.to_expr());
    let bounds = [(first.clone(), (&last - &first + 1).max(&Expr::index(0)))];
    let view = Rc::new(View::packed(object, Expr::address(object), element.ty.bytes(), bounds));
    let own = |access: &Access| Access::new(view.clone(), vec![access.subscripts[*dim].clone()], access.ty);
    replace_accesses(body, &|access| is_in_column(access, element, *dim).then(|| own(access)));
    let mut copy_loop = |is_back: bool| {
        let (counter, mut shared) = (cx.new_var("k", Scalar::I64), element.clone());
        cx.trips.set(counter, copy.trips);
        shared.subscripts[*dim] = cx.read(counter);
        let (to, from) = if is_back { (shared.clone(), own(&shared)) } else { (own(&shared), shared) };
        Loop::new(counter, first.clone(), last.clone(), vec![StmtKind::Store(to, Expr::load(from)).at(span)]).at(span)
    };
    body.insert(0, copy_loop(false));
    body.extend(copy.is_written.then(|| copy_loop(true)));
    view
}

fn is_in_column(access: &Access, element: &Access, dim: usize) -> bool {
    let mut subscripts = access.subscripts.iter().zip(&element.subscripts).enumerate();
    (&access.view, access.offset, access.ty, access.role) == (&element.view, element.offset, element.ty, element.role)
        && subscripts.all(|(at, (ours, theirs))| at == dim || Poly::of(ours) == Poly::of(theirs))
}

struct Survey<'a, 'b> {
    outer: &'a Loop,
    sites: &'a [Site<'a>],
    effects: &'a Effects,
    cx: &'a Context<'b>,
}

impl<'a> Survey<'a, '_> {
    fn is_invariant(&self, expr: &Expr) -> bool {
        self.effects.is_invariant(expr, &self.cx.facts)
    }

    /// Whether only the outer counter changes the subscript.
    fn is_settled(&self, subscript: &Expr) -> bool {
        let is_known = |part: &Expr| part.as_var() == Some(self.outer.counter) || self.is_invariant(part);
        Poly::of(subscript).unknowns().all(is_known)
    }

    /// The columns whose elements lie far from those of the next iteration.
    fn columns(&self) -> Vec<Column<'a>> {
        let mut columns: Vec<Column> = Vec::new();
        for access in self.sites.iter().map(|site| site.access) {
            let mut moving = (0..access.subscripts.len()).filter(|&dim| !self.is_settled(&access.subscripts[dim]));
            let (Some(dim), None) = (moving.next(), moving.next()) else { continue };
            let is_spread = |(at, index): (usize, &Expr)| at != dim && at > 0 && index.mentions(self.outer.counter);
            if access.role == Role::Data
                && access.subscripts.iter().enumerate().any(is_spread)
                && access.view.operands().all(|operand| self.is_invariant(operand))
                && !columns.iter().any(|column| is_in_column(access, column.sites[0].access, column.dim))
            {
                let sites = self.sites.iter().filter(|site| is_in_column(site.access, access, dim)).collect();
                columns.push(Column { sites, dim });
            }
        }
        columns
    }

    /// Whether nothing else in an iteration reaches the column, where either of them is written.
    fn is_separate(&self, column: &Column) -> bool {
        let (element, facts) = (column.sites[0].access, &self.cx.facts);
        let is_written = column.sites.iter().any(|site| site.writes);
        let is_apart = |other: &Access| {
            if other.view != element.view {
                return other.object() != element.object() && !facts.may_alias(element, other);
            }
            let differs = |(at, (ours, theirs)): (usize, (&Expr, &Expr))| {
                at != column.dim && Poly::difference(ours, theirs).as_constant().is_some_and(|gap| gap != 0)
            };
            let is_other_field = other.ty == element.ty && (other.offset - element.offset).abs() >= element.ty.bytes();
            is_other_field || element.subscripts.iter().zip(&other.subscripts).enumerate().any(differs)
        };
        let mut others = self.sites.iter().filter(|site| !is_in_column(site.access, element, column.dim));
        others.all(|other| !(is_written || other.writes) || is_apart(other.access))
            && !(is_written && messages_may_read(&self.outer.body, element.object(), facts))
    }

    /// What to copy, with the tests which show that the iteration touches all of that and no more.
    fn copy(&self, column: &Column) -> Option<(Copied, Vec<Expr>)> {
        let is_written = column.sites.iter().any(|site| site.writes);
        let certain: Vec<_> =
            column.sites.iter().filter_map(|site| Some((*site, self.run(site, column.dim)?))).collect();
        // Memory that is never stored to may be read-only.
        if is_written && !certain.iter().any(|(site, _)| site.writes) {
            return None;
        }
        let (base, range) = certain.iter().find(|(site, _)| !site.loops.is_empty())?.clone();
        let (mut range, mut wanted) = (range.clone(), vec![range[1].clone() - &range[0]]);
        for (_, run) in certain.iter().chain(&certain) {
            widen(&mut range, run, &mut wanted);
        }
        wanted.extend(certain.iter().find(|(site, _)| site.writes).map(|(_, [first, last])| last.clone() - first));
        for site in &column.sites {
            wanted.extend(self.stays_within(site, column.dim, &range)?);
        }
        wanted.retain(|poly| poly.as_constant().is_none_or(|value| value < 0));
        if wanted.iter().any(|poly| poly.as_constant().is_some()) {
            return None;
        }
        let tests = wanted.iter().map(|poly| poly.to_expr().compare(Comparison::Ge, &Expr::index(0))).collect();
        let trips = self.cx.trips.length(base.loops[0]);
        Some((Copied { element: base.access.clone(), dim: column.dim, range, is_written, trips }, tests))
    }

    /// The consecutive subscripts that a site surely takes.
    fn run(&self, site: &Site, dim: usize) -> Option<Range> {
        let index = Poly::of(&site.access.subscripts[dim]);
        let is_plain = |inner: &Loop| {
            has_unit_step(inner)
                && [&inner.start, &inner.end].iter().all(|bound| self.is_invariant(bound))
                && index.linear_in(inner.counter).is_some_and(|(factor, _)| factor.abs() == 1)
        };
        let ends = match site.loops[..] {
            _ if !site.guards.is_empty() => return None,
            [] => [index.clone(), index.clone()],
            [inner] if is_plain(inner) => {
                let (factor, rest) = index.linear_in(inner.counter)?;
                let ends = if factor > 0 { [&inner.start, &inner.end] } else { [&inner.end, &inner.start] };
                ends.map(|end| rest.clone() + &(Poly::of(end) * &factor.into()))
            }
            _ => return None,
        };
        let is_known = ends.iter().flat_map(Poly::unknowns).all(|unknown| self.is_invariant(unknown));
        is_known.then_some(ends)
    }

    /// What must not be negative for the site's subscript to be in the range. Where its loops do not show that, the
    /// array's own bounds must, unless they are constants, which old code declares too large.
    fn stays_within(&self, site: &Site, dim: usize, [first, last]: &Range) -> Option<[Poly; 2]> {
        let (index, declared) = (Poly::of(&site.access.subscripts[dim]), &site.access.view.dims[dim]);
        let is_likely = |slack: &Poly| slack.as_constant().is_none_or(|slack| slack >= 0);
        let below = self.least(index.clone() - first, &site.loops).filter(is_likely);
        let above = self.least(last.clone() - &index, &site.loops).filter(is_likely);
        let is_leading = dim + 1 < site.access.subscripts.len();
        let declared_above = || {
            let extent = declared.extent.as_ref().filter(|_| is_leading)?;
            let slack = last.clone() - &Poly::of(&(&declared.lower + extent - 1));
            (extent.as_int().is_none() || slack.as_constant().is_some()).then_some(slack)
        };
        let declared_below = || is_leading.then(|| Poly::of(&declared.lower) - first);
        Some([below.or_else(declared_below)?, above.or_else(declared_above)?])
    }

    /// An invariant value that the polynomial does not go below in these loops.
    fn least(&self, poly: Poly, loops: &[&Loop]) -> Option<Poly> {
        poly.least_in(loops, Poly::of).filter(|least| least.unknowns().all(|unknown| self.is_invariant(unknown)))
    }

    /// Whether the column would be gathered and scattered more often than its copies take.
    fn gains(&self, column: &Column, copy: &Copied) -> bool {
        let mut distinct: Vec<&Site> = Vec::new();
        for site in &column.sites {
            let is_same =
                |other: &&Site| (other.access, other.run, other.writes) == (site.access, site.run, site.writes);
            if !distinct.iter().any(is_same) {
                distinct.push(site);
            }
        }
        let count = |site: &&Site| {
            let whiles = site.guards.iter().filter(|guard| guard.condition.is_none()).count();
            site.loops.iter().map(|inner| self.cx.trips.length(inner)).product::<f64>()
                * WHILE_TRIPS.powi(whiles as i32)
        };
        let copies = if copy.is_written { 2.0 } else { 1.0 };
        distinct.iter().map(count).sum::<f64>() > (copies + 0.75) * copy.trips
    }
}

/// Takes in a run that sticks out of the range by a constant, and notes what must not be negative to leave no gap.
fn widen([first, last]: &mut Range, [from, to]: &Range, wanted: &mut Vec<Poly>) {
    let sticks_out = |by: Poly| by.as_constant().is_some_and(|by| by > 0);
    let joins = [last.clone() + 1 - from, to.clone() + 1 - first, to.clone() - from];
    if joins.iter().any(|slack| slack.as_constant().is_some_and(|slack| slack < 0)) {
        return;
    }
    let (below, above) = (sticks_out(first.clone() - from), sticks_out(to.clone() - last));
    if below {
        *first = from.clone();
    }
    if above {
        *last = to.clone();
    }
    wanted.extend(joins.into_iter().filter(|_| below || above));
}
