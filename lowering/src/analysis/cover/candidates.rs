//! The arrays that could be a loop's scratch space, by their form alone.

use std::rc::Rc;

use fhoist_dialects::loops::{Access, Loop, Role, View};
use rustc_hash::FxHashMap;

use crate::analysis::alias::Facts;
use crate::analysis::effects::Effects;
use crate::analysis::failure::messages_may_read;
use crate::analysis::shape::visit_accesses;

/// The arrays that the loop stores to at places that its counter does not choose, and reaches in only one way.
pub fn work_arrays(outer: &Loop, facts: &Facts) -> Vec<Rc<View>> {
    let (effects, mut accesses) = (Effects::of_loop(outer), FxHashMap::default());
    visit_accesses(&outer.body, &mut |access, writes| {
        let (_, moves) =
            accesses.entry((&access.view, access.offset, access.ty, access.role)).or_insert((access, false));
        *moves |= writes && access.moves_with(outer.counter);
    });
    let is_regular = |store: &Access| {
        let is_alike = |(other, moves): &(&Access, bool)| {
            let is_field =
                (0..store.view.element_bytes).contains(&other.offset) && other.offset % store.ty.bytes() == 0;
            (&other.view, other.ty, other.role) == (&store.view, store.ty, store.role) && is_field && !moves
        };
        let is_apart =
            |(other, _): &(&Access, bool)| other.object() != store.object() && !facts.may_alias(store, other);
        store.role == Role::Data
            && store.view.operands().all(|operand| effects.is_invariant(operand, facts))
            && accesses.values().all(|other| is_alike(other) || is_apart(other))
            && !messages_may_read(&outer.body, store.object(), facts)
    };
    let mut views: Vec<Rc<View>> = Vec::new();
    for store in &effects.stores {
        if !views.contains(&store.view) && is_regular(store) {
            views.push(store.view.clone());
        }
    }
    views
}
