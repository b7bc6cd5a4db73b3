//! Designators: subscripts, sections, components and substrings.

use typed::{Designator, Selector, Subscript};

use crate::build::*;

/// The vector subscripts of a designator, each with the axis that it stands in for.
type Vectors = Vec<(usize, Array)>;

fn is_one_number(program: &typed::Program, designator: &Designator) -> bool {
    let is_scalar = |(declared, subscripts): &(&typed::Declared, Option<&[Subscript]>)| {
        subscripts.map_or(declared.rank() == 0, |list| list.iter().all(|item| matches!(item, Subscript::Index(_))))
    };
    let entities = designator.entities(program);
    let is_number = entities.last().is_some_and(|(last, _)| !matches!(last.ty, Type::Character | Type::Record(_)));
    is_number && entities.iter().all(is_scalar)
}

impl Builder<'_> {
    pub fn designator(&mut self, designator: &Designator) -> Place {
        let program = self.file.program;
        let mut name = &program[designator.base].name;
        let mut place = self.binding(designator.base).place;
        let mut vectors = Vectors::new();
        let mut is_whole = true;
        let is_lasting = !is_one_number(program, designator);
        for selector in &designator.path {
            let reference = match (place.followed(self), selector) {
                (Place::Memory(reference), _) => reference,
                (complex, _) => return complex_part(complex, selector),
            };
            is_whole = reference.axes.is_empty();
            place = match selector {
                Selector::Subscripts(subscripts) => {
                    Place::Memory(self.section(&reference, subscripts, name, is_lasting, &mut vectors))
                }
                Selector::Component(index) => {
                    if let Type::Record(id) = reference.element.ty {
                        name = &program[id].components[*index].name;
                    }
                    self.component(&reference, *index)
                }
                Selector::Substring { start, end } => {
                    Place::Memory(self.substring(&reference, start.as_deref(), end.as_deref(), name))
                }
                Selector::RealPart | Selector::ImaginaryPart => {
                    let kind = reference.element.ty.kind().expect("it is complex");
                    let offset = if *selector == Selector::RealPart { 0 } else { kind.into() };
                    Place::Memory(reference.part(&Expr::index(offset), Type::Real(kind).into()))
                }
            };
        }
        match place {
            Place::Memory(reference) if !vectors.is_empty() => Place::Array(self.code.gathered(reference, vectors)),
            Place::Memory(reference) if !is_whole => Place::Memory(reference.counted_from_one()),
            place => place,
        }
    }

    /// If the reference `is_lasting`, stores may come before its last use, and must not change its subscripts.
    fn section(
        &mut self,
        array: &Reference,
        subscripts: &[Subscript],
        name: &str,
        is_lasting: bool,
        vectors: &mut Vectors,
    ) -> Reference {
        let mut selections = Vec::new();
        let mut kept = 0;
        for (number, (subscript, axis)) in subscripts.iter().zip(&array.axes).enumerate() {
            let bounds = CheckedBounds { name: name.to_owned(), dimension: number + 1, axis: axis.clone() };
            selections.push(match subscript {
                Subscript::Index(index) => {
                    let index = self.number(index);
                    let index = if is_lasting { self.code.hold(&index) } else { index };
                    self.check_subscript(&bounds, &index, &Expr::bool(true));
                    Selection::Subscript(index)
                }
                Subscript::Triplet { lower: None, upper: None, stride: None } => Selection::Whole,
                Subscript::Triplet { lower, upper, stride } => self.triplet(&bounds, [lower, upper, stride]),
                Subscript::Vector(indices) => {
                    vectors.push((kept, self.vector_subscript(indices, bounds)));
                    Selection::Whole
                }
            });
            kept += usize::from(!matches!(subscript, Subscript::Index(_)));
        }
        array.select(&selections)
    }

    fn triplet(&mut self, bounds: &CheckedBounds, parts: [&Option<typed::Expr>; 3]) -> Selection {
        let mut defaults = [bounds.axis.lower.clone(), bounds.axis.upper(), Expr::index(1)].into_iter();
        let [first, last, step] = parts.map(|part| {
            let default = defaults.next().expect("there is one for each part");
            part.as_ref().map_or(default, |part| {
                let value = self.index(part);
                self.code.hold(&value)
            })
        });
        let extent = self.code.trip_count(&first, &last, &step);
        if self.file.options.check_bounds {
            let selects = extent.compare(Gt, &Expr::index(0));
            self.check_subscript(bounds, &first, &selects);
            self.check_subscript(bounds, &(&first + (&extent - 1) * &step), &selects);
        }
        Selection::Range { first, step, extent }
    }

    fn vector_subscript(&mut self, indices: &typed::Expr, bounds: CheckedBounds) -> Array {
        let indices = self.reusable_array(indices);
        Array::computed(indices.element.clone(), indices.extents.clone(), move |b, at| {
            let index = indices.at(b, at).number();
            b.check_subscript(&bounds, &index, &Expr::bool(true));
            index.into()
        })
    }

    fn substring(
        &mut self,
        text: &Reference,
        start: Option<&typed::Expr>,
        end: Option<&typed::Expr>,
        name: &str,
    ) -> Reference {
        let mut bound = |given: Option<&typed::Expr>, default: Expr| {
            let value = given.map_or(default, |given| self.index(given));
            self.code.hold(&value)
        };
        let (start, end) = (bound(start, Expr::index(1)), bound(end, text.length()));
        let bounds = CheckedBounds { name: name.to_owned(), dimension: 0, axis: Axis::from_one(&text.length()) };
        for position in [&start, &end] {
            self.check_subscript(&bounds, position, &start.compare(Le, &end));
        }
        let length = if start.as_int() == Some(1) { end } else { self.code.difference(&end, &start) + 1 };
        text.part(&(start - 1), Element::text(length.max(&Expr::index(0))))
    }

    /// Under `-fcheck=bounds`, stops the program if `applies` holds and the subscript is out of bounds.
    fn check_subscript(&mut self, bounds: &CheckedBounds, subscript: &Expr, applies: &Expr) {
        if !self.file.options.check_bounds {
            return;
        }
        let CheckedBounds { name, dimension, axis } = bounds;
        let subscript = self.code.share(&subscript.convert(Scalar::I64));
        let mut outside = subscript.compare(Lt, &axis.lower);
        let mut values = vec![subscript.clone(), axis.lower.clone()];
        if axis.extent.is_some() {
            outside = outside.or(&subscript.compare(Gt, &axis.upper()));
            values.push(axis.upper());
        }
        let upper = if axis.extent.is_some() { "%ld" } else { "*" };
        let what = match dimension {
            0 => format!("position %ld of string '{name}'"),
            _ => format!("subscript %ld in dimension {dimension} of array '{name}'"),
        };
        self.when(&applies.and(&outside), |b| b.stop(&format!("{what} is outside its bounds %ld:{upper}"), &values));
    }
}

impl Code<'_> {
    fn gathered(&mut self, reference: Reference, vectors: Vectors) -> Array {
        let mut extents = reference.extents();
        for (axis, indices) in &vectors {
            extents[*axis] = indices.extents[0].clone();
        }
        let extents = extents.iter().map(|extent| self.hold(extent)).collect();
        Array::located(reference.element.clone(), extents, move |b, at| {
            let mut selections: Vec<_> = at.iter().cloned().map(Selection::Position).collect();
            for (axis, indices) in &vectors {
                selections[*axis] = Selection::Subscript(indices.at(b, &at[*axis..=*axis]).number());
            }
            reference.select(&selections)
        })
    }
}

/// What a subscript is checked against.
struct CheckedBounds {
    name: String,
    /// Counted from one; zero for a substring.
    dimension: usize,
    axis: Axis,
}

fn complex_part(complex: Place, selector: &Selector) -> Place {
    let part =
        |value: Value| Value::Number(value.parts().swap_remove(usize::from(*selector == Selector::ImaginaryPart)));
    match complex {
        Place::Variables(value) => Place::Variables(part(value)),
        Place::Value(value) => Place::Value(part(value)),
        _ => unreachable!("only a complex number has parts without being in memory"),
    }
}
