//! Storage: layouts, references to memory, descriptors, variables and temporaries.

mod class;
mod describe;
mod designator;
mod handle;
mod image;
mod layout;
mod objects;
mod place;
mod record;
mod reference;
mod resizable;
mod statics;
mod temporary;
mod variable;

pub(super) use class::DynamicType;
pub(super) use handle::{Handle, HandleLength, format_of};
pub(super) use layout::{Layouts, scalar_of};
pub(super) use objects::Objects;
pub(super) use place::{Binding, Element, Place, Value, null, stored_form, working_form};
pub(super) use reference::{Axis, Pick, Reference, Selection, product};
pub(super) use resizable::{LowerBounds, Resizable, find_resizable};
pub(super) use statics::Statics;
