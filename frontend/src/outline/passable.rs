//! The kinds of variable that a call from the host is known to hand over unchanged. Nothing else is passed.
//!
//! The patterns here name every field and variant, so that a new one does not compile until it has been thought of.

use super::arguments::{Argument, Planner};
use super::call::travels_as_class;
use super::references::Reference;
use crate::typed::{
    Declared, Designator, Dummy, Indirection, Length, Selector, Shape, Storage, Subscript, Type, VarId, Variable,
};

/// Completes "`name` ".
type Refusal = &'static str;

/// gfortran either copies such an array for the call, or passes it with the wrong step.
const MAY_SKIP: Refusal = "may be a part of an array of records";

impl Planner<'_> {
    /// `references` are those to the argument.
    pub(super) fn check_passable(&self, argument: &Argument, references: &[&Reference]) -> Result<(), Refusal> {
        let part = &argument.part;
        let declared = part.declared(self.program);
        self.check_storage(part.base)?;
        check_shape(declared, argument.followed)?;
        let is_used_whole = references.iter().any(|reference| {
            !reference.path[part.components.len()..].iter().any(|step| matches!(step, Selector::Component(_)))
        });
        let Declared { ty, length, shape, indirection, polymorphic, contiguous: _, unsupported: _ } = declared;
        match ty {
            Type::Integer(_) | Type::Real(_) | Type::Complex(_) | Type::Logical(_) => Ok(()),
            Type::Character => check_string(length.as_ref(), *indirection),
            // The nest gets the data alone, without the dynamic type.
            Type::Record(_) if *polymorphic && is_used_whole => Err("is polymorphic"),
            Type::Record(_)
                if matches!(shape, Shape::AssumedSize { .. }) && travels_as_class(self.program, declared) =>
            {
                Err("has an assumed size and type-bound procedures")
            }
            Type::Record(_) => Ok(()),
            Type::Procedure(_) => Err("is a procedure argument or pointer"),
            Type::Opaque => Err("has a type that only the host knows"),
        }
    }

    fn check_storage(&self, id: VarId) -> Result<(), Refusal> {
        let Variable {
            storage,
            declared,
            // The host keeps the variable, and so all that these say.
            name: _,
            span: _,
            owner: _,
            module: _,
            initial: _,
            binding: _,
            private: _,
            thread_private: _,
            // These become `Argument::target`.
            target: _,
            captured: _,
        } = &self.program[id];
        match storage {
            Storage::Local | Storage::Saved | Storage::Module(_) | Storage::Group { .. } => Ok(()),
            Storage::Dummy(Dummy { optional: true, value: true, intent: _ }) => Err("is OPTIONAL and has VALUE"),
            Storage::Dummy(Dummy { optional: _, value: _, intent: _ }) => Ok(()),
            // gfortran builds it in the caller's section, and passes it on as if that were contiguous.
            Storage::Result if matches!(declared.shape, Shape::Explicit(_)) => Err("is an array-valued result"),
            Storage::Result => Ok(()),
            Storage::Associate => self.check_associate_name(id),
            Storage::Constant => Err("is a constant"),
        }
    }

    fn check_associate_name(&self, id: VarId) -> Result<(), Refusal> {
        let name = &self.program[id];
        let selector = self.selectors.get(&id).ok_or("stands for something that only the host knows")?;
        if name.declared.ty == Type::Character {
            return Err("is another name for a string");
        }
        match selector.as_designator() {
            Some(designator) => self.check_selector(designator),
            // It is the target of a function's result.
            None if name.target && selector.rank > 0 => Err(MAY_SKIP),
            None => Ok(()),
        }
    }

    fn check_selector(&self, selector: &Designator) -> Result<(), Refusal> {
        for step in &selector.path {
            match step {
                Selector::Subscripts(_) | Selector::Component(_) => {}
                Selector::Substring { .. } | Selector::RealPart | Selector::ImaginaryPart => {
                    return Err("is another name for a part of a value");
                }
            }
        }
        let entities = selector.entities(self.program);
        for (position, (declared, subscripts)) in entities.iter().enumerate() {
            let is_element = |list: &[Subscript]| list.iter().all(|item| matches!(item, Subscript::Index(_)));
            if declared.rank() > 0 && !subscripts.is_some_and(is_element) {
                (position + 1 == entities.len()).then_some(()).ok_or(MAY_SKIP)?;
                check_shape(declared, true)?;
            }
        }
        match self.program[selector.base].storage {
            Storage::Associate => self.check_associate_name(selector.base),
            _ => Ok(()),
        }
    }
}

/// `followed` is as in [`Argument`].
fn check_shape(declared: &Declared, followed: bool) -> Result<(), Refusal> {
    match (&declared.shape, declared.indirection) {
        (Shape::Scalar | Shape::Explicit(_) | Shape::AssumedSize { .. } | Shape::Assumed(_), _) => Ok(()),
        (Shape::Deferred(_), Indirection::Pointer) if followed && !declared.contiguous => Err(MAY_SKIP),
        (Shape::Deferred(_), Indirection::Pointer | Indirection::Allocatable | Indirection::Direct) => Ok(()),
    }
}

/// gfortran loses deferred lengths in many kinds of call, and the step of a pointer to substrings.
fn check_string(length: Option<&Length>, indirection: Indirection) -> Result<(), Refusal> {
    match (length, indirection) {
        (Some(Length::Explicit(_) | Length::Assumed), Indirection::Direct | Indirection::Allocatable) => Ok(()),
        (Some(Length::Deferred) | None, _) => Err("has a deferred length"),
        (_, Indirection::Pointer) => Err("is a pointer to a string"),
    }
}
