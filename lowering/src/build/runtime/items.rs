//! The list of a READ or WRITE, as scalars and arrays of intrinsic types in memory.

use fhoist_dialects::loops::Claim;
use typed::{ArrayItem, LoopRange};

use super::*;

/// A READ or WRITE that has begun.
pub(super) trait Channel {
    /// A condition: an array with these strides can be handed over whole.
    fn takes_whole(&self, builder: &Builder, array: &Reference) -> Expr;

    fn transfer(&self, builder: &mut Builder, data: &Reference);

    /// A condition: the rest of the list is to be skipped.
    fn has_failed(&self, builder: &Builder) -> Expr;
}

struct List<'a> {
    io: &'a Io,
    channel: &'a dyn Channel,
    /// Skips the rest of the list.
    leave: StmtKind,
}

impl Builder<'_> {
    pub(super) fn transfer_list(&mut self, io: &Io, channel: &dyn Channel) {
        self.escapable(|b, leave| b.transfer_items(&List { io, channel, leave }, &io.items));
    }

    fn transfer_items(&mut self, list: &List, items: &[ArrayItem]) {
        for item in items {
            // An item may depend on what the one before has read, so each counts as a statement.
            self.at_statement(self.code.span, |b| match item {
                ArrayItem::Value(value) => {
                    let place = b.place(value);
                    b.transfer_place(list, place, value.ty);
                }
                ArrayItem::Loop { range, items } => b.implied_do(list, range, items),
            });
            if list.io.can_recover() {
                self.when(&list.channel.has_failed(self), |b| b.code.emit(list.leave.clone()));
            }
        }
    }

    fn implied_do(&mut self, list: &List, range: &LoopRange, items: &[ArrayItem]) {
        self.escapable(|b, leave| {
            b.counted_loop(range, Claim::Nothing, |b| b.transfer_items(&List { leave, ..*list }, items));
        });
        // The standard leaves the counter undefined, but programs use it to learn how much they have read.
        if list.io.can_recover() && self.file.host_library() == Abi::Flang {
            let counter = self.binding(range.counter).place;
            self.when(&list.channel.has_failed(self), |b| {
                let next = b.number(&range.step) + b.code.read(&counter).number();
                b.write(&counter, &next.into());
            });
        }
    }

    fn transfer_place(&mut self, list: &List, place: Place, ty: Type) {
        let is_input = list.io.action == IoAction::Read;
        match place.followed(self) {
            Place::Array(array) if is_input => self.nest(&array.extents, |b, at| {
                let element = array.place_at(b, at);
                b.transfer_place(list, element, ty);
            }),
            Place::Array(array) => {
                let stored = self.stored(&array);
                self.transfer_memory(list, &stored);
            }
            Place::Memory(data)
                if is_input || !data.axes.is_empty() || matches!(self.code.load(&data), Value::Memory(_)) =>
            {
                self.transfer_memory(list, &data);
            }
            // The library gets a copy, so that LLVM does not see the variable's address escape.
            number => {
                let copy = self.copy_of(&self.code.read(&number), ty);
                list.channel.transfer(self, &copy);
                if is_input {
                    self.write(&number, &self.code.load(&copy));
                }
            }
        }
    }

    fn transfer_memory(&mut self, list: &List, data: &Reference) {
        let data = self.code.freeze(data);
        let by_elements = |b: &mut Self| b.nest(&data.extents(), |b, at| b.transfer_memory(list, &data.at(at)));
        match data.element.ty {
            Type::Record(id) if data.axes.is_empty() => {
                for (index, component) in self.file.program[id].components.iter().enumerate() {
                    let place = self.component(&data, index);
                    self.transfer_place(list, place, component.declared.ty);
                }
            }
            Type::Record(_) => by_elements(self),
            _ if data.axes.is_empty() => list.channel.transfer(self, &data),
            _ => self.branch(&list.channel.takes_whole(self, &data), |b| list.channel.transfer(b, &data), by_elements),
        }
    }
}
