//! The inquiry functions.

use typed::Inquiry;

use crate::build::array::choose;
use crate::build::*;

fn axes_of(place: &Place) -> Vec<Axis> {
    match place {
        Place::Memory(reference) => reference.axes.clone(),
        Place::Array(array) => array.axes(),
        _ => Vec::new(),
    }
}

fn is_empty(axis: &Axis) -> Expr {
    axis.extent.as_ref().map_or_else(|| Expr::bool(false), |extent| extent.compare(Eq, &Expr::index(0)))
}

impl Builder<'_> {
    pub(super) fn inquiry(&mut self, inquiry: Inquiry, arguments: &[typed::Expr], ty: Type) -> Expr {
        let subject = &arguments[0];
        if inquiry == Inquiry::Present {
            return self.presence(subject);
        }
        let place = self.place(subject);
        match inquiry {
            Inquiry::Allocated | Inquiry::Associated => self.is_associated(place, subject.ty, arguments.get(1)),
            Inquiry::TypeIs(_) | Inquiry::ClassIs(_) => {
                let object = self.in_memory(place, subject.ty);
                self.type_test(inquiry, &object)
            }
            Inquiry::Len => {
                self.code.element_of(&place, subject.ty).length.expect("it is a string").convert(scalar_of(ty))
            }
            Inquiry::IsContiguous => match place.followed(self) {
                Place::Memory(array) => array.is_contiguous(&self.file.layouts.element_bytes(&array.element)),
                _ => Expr::bool(false),
            },
            Inquiry::Address => {
                let address = match subject.ty {
                    Type::Procedure(_) => self.code.read(&place).number(),
                    ty => self.in_memory(place, ty).address(),
                };
                Expr::op(Op::Bitcast, Scalar::I64, [address])
            }
            _ => {
                let axes = axes_of(&place.followed(self));
                self.bound(inquiry, &axes, arguments.get(1)).convert(scalar_of(ty))
            }
        }
    }

    fn bound(&mut self, inquiry: Inquiry, axes: &[Axis], dim: Option<&typed::Expr>) -> Expr {
        let answer = |axis: &Axis| match inquiry {
            Inquiry::Lbound => is_empty(axis).select(&Expr::index(1), &axis.lower),
            Inquiry::Ubound if axis.lower.as_int() != Some(1) => is_empty(axis).select(&Expr::index(0), &axis.upper()),
            _ => axis.length(),
        };
        let answers: Vec<_> = axes.iter().map(answer).collect();
        match dim {
            Some(dim) => choose(&self.axis_number(dim), &answers),
            None => product(&answers),
        }
    }

    fn is_associated(&mut self, pointer: Place, ty: Type, target: Option<&typed::Expr>) -> Expr {
        let is_procedure = matches!(ty, Type::Procedure(_));
        let associated = if is_procedure {
            self.code.read(&pointer).number().compare(Ne, &null())
        } else {
            self.code.has_value(&pointer)
        };
        let Some(target) = target else { return associated };
        let present = self.presence(target);
        let same = self.value_if(&associated.and(&present), &associated, |b| {
            let target = b.place(target);
            if is_procedure {
                return b.code.read(&pointer).number().compare(Eq, &b.code.read(&target).number());
            }
            match (pointer.followed(b), target.followed(b)) {
                (Place::Memory(pointer), Place::Memory(target)) => b.code.is_same_storage(&pointer, &target),
                _ => Expr::bool(false),
            }
        });
        self.code.pin(&same)
    }
}

impl Code<'_> {
    /// Storage of no size is never the same.
    fn is_same_storage(&self, first: &Reference, second: &Reference) -> Expr {
        let (zero, one) = (Expr::index(0), Expr::index(1));
        let mut same = first.address().compare(Eq, &second.address());
        if let (Some(length), Some(other)) = (&first.element.length, &second.element.length) {
            same = same.and(&length.compare(Eq, other)).and(&length.compare(Gt, &zero));
        }
        let extents = first.extents().into_iter().zip(second.extents());
        for ((extent, other), (dim, other_dim)) in extents.zip(first.dims().into_iter().zip(second.dims())) {
            let in_step = dim.stride.compare(Eq, &other_dim.stride).or(&extent.compare(Eq, &one));
            same = same.and(&extent.compare(Eq, &other)).and(&extent.compare(Gt, &zero)).and(&in_step);
        }
        same
    }
}
