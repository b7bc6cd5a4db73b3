//! What Fortran's rules say about overlap, as a tree of alias classes with one node for each object.
//!
//! LLVM's alias scopes would list every other object on each access; a tree stays linear. It describes one call of the
//! procedure, which is why LLVM must neither inline procedures nor turn recursion into loops.

use fhoist_dialects::fir::AliasClass;
use fhoist_dialects::loops::{Access, Procedure, Role, Scalar, Sharing, StmtKind, visit_exprs, visit_stmts};
use melior::ir::Attribute;

use super::Unit;
use crate::Level;

/// What the accesses to an object take it to hold.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Content {
    Unused,
    Only(Role, Scalar),
    Mixed,
}

/// The tag for the accesses to each object.
pub(super) fn tags<'c>(unit: &Unit<'_, 'c>, procedure: &Procedure) -> Vec<Option<Attribute<'c>>> {
    let objects = &procedure.locals.objects;
    if unit.options.level == Level::O0 {
        return vec![None; objects.len()];
    }
    let tag = |(index, content)| {
        let content = match content {
            Content::Only(Role::Data, _) if !unit.options.strict_aliasing => Content::Mixed,
            other => other,
        };
        Some(unit.builder.alias_tag(&class(index, objects[index].sharing, content)?))
    };
    contents(procedure).into_iter().enumerate().map(tag).collect()
}

fn class(index: usize, sharing: Sharing, content: Content) -> Option<AliasClass> {
    let (own, shared) = (format!("object {index}"), "targets".to_owned());
    let typed = |role, scalar| format!("{role:?} {scalar}").to_lowercase();
    Some(AliasClass(match (sharing, content) {
        (_, Content::Unused) => return None,
        (Sharing::Exclusive, _) => vec![own],
        (_, Content::Mixed) => vec![shared],
        (Sharing::Pointee, Content::Only(role, scalar)) => vec![shared, typed(role, scalar)],
        (Sharing::Target, Content::Only(role, scalar)) => vec![shared, typed(role, scalar), own],
    }))
}

fn contents(procedure: &Procedure) -> Vec<Content> {
    let mut contents = vec![Content::Unused; procedure.locals.objects.len()];
    let mut note = |access: &Access| {
        let (seen, now) = (&mut contents[access.object().0 as usize], Content::Only(access.role, access.ty.scalar));
        let agrees = access.role != Role::Bytes && [Content::Unused, now].contains(seen);
        *seen = if agrees { now } else { Content::Mixed };
    };
    visit_exprs(&procedure.body, &mut |expr| expr.as_load().into_iter().for_each(&mut note));
    visit_stmts(&procedure.body, &mut |stmt| {
        if let StmtKind::Store(access, _) = &stmt.kind {
            note(access);
        }
    });
    contents
}
