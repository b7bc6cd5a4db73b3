//! COMMON and EQUIVALENCE as offsets into groups of bytes. Both hosts pad as C does.

use std::collections::{HashMap, HashSet};

use crate::sema::names::{Entity, ScopeKind};
use crate::sema::{Analyzer, Failure, Result, error, unsupported};
use crate::typed::*;
use crate::{Span, ast};

/// Pairs of variables, with how far the second starts after the first.
type Links = HashMap<VarId, Vec<(VarId, i64)>>;

impl<'a> Analyzer<'a> {
    /// Size and alignment in bytes, where they are constant and no host has a say in them.
    pub(in crate::sema) fn size_of(&self, declared: &Declared) -> Option<(u64, u64)> {
        declared.shape.constant_bounds().filter(|_| declared.indirection == Indirection::Direct)?;
        let (size, alignment) = self.element_size(declared.ty, declared.constant_length())?;
        Some((size.saturating_mul(declared.element_count()), alignment))
    }

    pub(in crate::sema) fn element_size(&self, ty: Type, length: Option<i64>) -> Option<(u64, u64)> {
        match ty {
            Type::Integer(kind) | Type::Real(kind) | Type::Logical(kind) => Some((kind.into(), kind.into())),
            Type::Complex(kind) => Some((2 * u64::from(kind), kind.into())),
            Type::Character => Some((length? as u64, 1)),
            Type::Record(record) => {
                let mut components = self.program[record].components.iter();
                let (end, alignment) = components.try_fold((0u64, 1), |(end, widest), component| {
                    let (size, alignment) = self.size_of(&component.declared)?;
                    Some((end.checked_next_multiple_of(alignment)?.checked_add(size)?, alignment.max(widest)))
                })?;
                Some((end.checked_next_multiple_of(alignment)?, alignment))
            }
            Type::Procedure(_) | Type::Opaque => None,
        }
    }

    pub(in crate::sema) fn lay_out_shared_storage(&mut self) {
        let mut blocks: Vec<(&str, Span, Vec<&ast::Name>)> = Vec::new();
        for block in std::mem::take(&mut self.current_mut().commons) {
            let Some(first) = block.members.first() else { continue };
            let (name, span) = block.name.as_ref().map_or(("", first.span), |name| (name.text.as_str(), name.span));
            let members = block.members.iter().map(|member| &member.name);
            match blocks.iter_mut().find(|known| known.0 == name) {
                Some(known) => known.2.extend(members),
                None => blocks.push((name, span, members.collect())),
            }
        }
        let mut commons = Vec::new();
        for (name, span, members) in blocks {
            let members: Vec<_> = members.into_iter().filter_map(|member| self.storage_variable(member)).collect();
            match self.lay_out_common(name, span, &members) {
                Ok((group, padded)) => commons.push((group, members, padded)),
                Err(failure) => self.spoil_on_failure(Err(failure), &members),
            }
        }
        let equivalenced = self.lay_out_equivalences();
        for (group, members, padded) in commons {
            // gfortran aligns all the variables of an EQUIVALENCE in turn, which moves the rest of the block.
            let moves = |member: &&VarId| padded.contains(member) || self.program[**member].declared.ty == Type::Opaque;
            if let Some(&member) = members.iter().filter(|member| equivalenced.contains(member)).find(moves) {
                let is_in_block = |id: &&VarId| matches!(self.program[**id].storage, Storage::Group { group: own, .. } if own == group);
                let all: Vec<_> = members.iter().chain(equivalenced.iter().filter(is_in_block)).copied().collect();
                let failure =
                    unsupported(self.program[member].span, "EQUIVALENCE to a member of COMMON that is padded");
                self.spoil_on_failure(failure, &all);
            }
        }
    }

    fn storage_variable(&mut self, name: &ast::Name) -> Option<VarId> {
        match self.entity(name).ok()? {
            Entity::Variable(variable) => Some(variable),
            _ => {
                self.report_error(name.span, format!("`{}` is not a variable", name.text));
                None
            }
        }
    }

    /// Variables that share storage with one of unknown layout have no known layout either.
    fn spoil_on_failure(&mut self, outcome: Result<()>, members: &[VarId]) {
        if let Err(Ok(opaque)) = outcome.map_err(|failure| self.opaque(failure)) {
            members.iter().for_each(|&member| self.program[member].declared = opaque.clone());
        }
    }

    fn member_size(&self, member: VarId) -> Result<(u64, u64)> {
        let Variable { name, span, declared, storage, .. } = &self.program[member];
        if matches!(storage, Storage::Dummy(_) | Storage::Result | Storage::Constant) {
            return error(*span, format!("`{name}` cannot share storage with other variables"));
        }
        match (self.size_of(declared), &declared.unsupported) {
            (_, Some(construct)) => unsupported(*span, construct),
            (Some(size), None) => Ok(size),
            (None, None) => unsupported(*span, "a pointer or an automatic object in COMMON or EQUIVALENCE"),
        }
    }

    /// Also returns the members that have padding before them.
    fn lay_out_common(&mut self, name: &'a str, span: Span, members: &[VarId]) -> Result<(GroupId, Vec<VarId>)> {
        let bind = self.current().common_bindings.get(name).copied();
        let binding = bind.map(|bind| self.binding_label(name, bind)).transpose()?.flatten();
        let key = binding.as_ref().map_or_else(|| name.to_owned(), |label| format!("bind {label}"));
        let known = self.commons.get(&key).copied();
        let group = known.unwrap_or_else(|| self.new_group(GroupKind::Common { name: name.to_owned(), binding }, span));
        self.commons.insert(key, group);
        let (mut end, mut padded) = (0u64, Vec::new());
        for &member in members {
            let (size, alignment) = self.member_size(member)?;
            let offset = end.next_multiple_of(alignment);
            if matches!(self.program[member].storage, Storage::Group { .. }) && !self.current().imported {
                return error(span, format!("`{}` is in COMMON twice", self.program[member].name));
            }
            self.place(member, group, offset)?;
            padded.extend((offset > end).then_some(member));
            end = offset + size;
        }
        Ok((group, padded))
    }

    fn new_group(&mut self, kind: GroupKind, span: Span) -> GroupId {
        self.program.groups.push(StorageGroup { kind, size: 0, alignment: 1, thread_private: false, span });
        GroupId(self.program.groups.len() as u32 - 1)
    }

    fn place(&mut self, member: VarId, id: GroupId, offset: u64) -> Result<()> {
        let (size, alignment) = self.member_size(member)?;
        let span = self.program[member].span;
        if !offset.is_multiple_of(alignment) {
            return unsupported(span, "EQUIVALENCE that misaligns a variable");
        }
        let Some(end) = offset.checked_add(size).filter(|end| end >> 62 == 0) else {
            return error(span, "the shared storage is too large for any machine");
        };
        self.program[member].storage = Storage::Group { group: id, offset };
        let thread_private = self.program[member].thread_private;
        let group = &mut self.program[id];
        group.thread_private |= thread_private;
        group.alignment = group.alignment.max(alignment);
        group.size = group.size.max(end).next_multiple_of(group.alignment);
        Ok(())
    }

    /// Returns the variables that they name.
    fn lay_out_equivalences(&mut self) -> HashSet<VarId> {
        let (mut links, mut order, mut spoiled) = (Links::new(), Vec::new(), HashMap::new());
        for set in std::mem::take(&mut self.current_mut().equivalences) {
            let mut first = None;
            for object in set {
                let Some(variable) = base_name(object).and_then(|name| self.storage_variable(name)) else { continue };
                let offset = self.byte_offset(object).unwrap_or_else(|failure| {
                    spoiled.insert(variable, failure);
                    0
                });
                let (anchor, anchor_offset) = *first.get_or_insert((variable, offset));
                links.entry(anchor).or_default().push((variable, anchor_offset - offset));
                links.entry(variable).or_default().push((anchor, offset - anchor_offset));
                order.push((variable, object.span));
            }
        }
        let mut done = HashSet::new();
        for (start, span) in order {
            if !done.contains(&start) {
                let (starts, consistent) = connected(&links, start);
                let members: Vec<_> = starts.iter().map(|&(member, _)| member).collect();
                let outcome = match members.iter().find_map(|member| spoiled.remove(member)) {
                    Some(failure) => Err(failure),
                    None if consistent => self.place_equivalenced(&starts, span),
                    None => error(span, "these EQUIVALENCE statements contradict each other"),
                };
                self.spoil_on_failure(outcome, &members);
                done.extend(members);
            }
        }
        done
    }

    fn place_equivalenced(&mut self, starts: &[(VarId, i64)], span: Span) -> Result<()> {
        let mut in_common = starts.iter().filter_map(|&(member, start)| match self.program[member].storage {
            Storage::Group { group, offset } => Some((group, offset as i64 - start)),
            _ => None,
        });
        let common = in_common.next();
        if in_common.any(|other| Some(other) != common) {
            return error(span, "this EQUIVALENCE contradicts the layout of COMMON");
        }
        let (group, shift) = common.unwrap_or_else(|| {
            let saved = starts.iter().any(|&(member, _)| self.program[member].storage == Storage::Saved);
            let owner = self.current().owner.filter(|_| self.current().kind != ScopeKind::Module);
            let kind = owner.map_or(GroupKind::Module, |owner| GroupKind::Local { owner, saved });
            (self.new_group(kind, span), -starts.iter().map(|&(_, start)| start).min().unwrap_or_default())
        });
        starts.iter().try_for_each(|&(member, start)| match u64::try_from(start + shift) {
            Ok(offset) => self.place(member, group, offset),
            Err(_) => error(span, "this EQUIVALENCE reaches before the start of COMMON"),
        })
    }

    /// How far into its variable an equivalence object starts.
    fn byte_offset(&mut self, object: &'a ast::Expr) -> Result<i64> {
        let expr = self.variable(object)?;
        let Some(designator) = expr.as_designator() else { return Err(Failure::Reported) };
        self.member_size(designator.base)?;
        let declared = &self.program[designator.base].declared;
        let element = self.element_size(declared.ty, declared.constant_length()).map_or(0, |(size, _)| size as i64);
        let bounds = declared.shape.constant_bounds().unwrap_or_default();
        let offset = designator.path.iter().try_fold(0i64, |offset, selector| match selector {
            Selector::Subscripts(subscripts) => subscripts
                .iter()
                .zip(&bounds)
                .try_rfold(0i64, |outer, (subscript, &(lower, upper))| {
                    let Subscript::Index(index) = subscript else { return None };
                    outer.checked_mul(upper - lower + 1)?.checked_add(index.as_integer()?.checked_sub(lower)?)
                })?
                .checked_mul(element),
            Selector::Substring { start: Some(start), .. } => offset.checked_add(start.as_integer()?.checked_sub(1)?),
            Selector::Substring { start: None, .. } => Some(offset),
            _ => None,
        });
        let offset = offset.filter(|offset| offset.unsigned_abs() >> 40 == 0);
        offset.map_or_else(|| error(object.span, "EQUIVALENCE needs constant subscripts"), Ok)
    }
}

fn base_name(object: &ast::Expr) -> Option<&ast::Name> {
    match &object.kind {
        ast::ExprKind::Name(name) => Some(name),
        ast::ExprKind::Apply { base, .. } | ast::ExprKind::Component { base, .. } => base_name(base),
        _ => None,
    }
}

/// Where each variable linked to `first` starts relative to it, and whether all links agree.
fn connected(links: &Links, first: VarId) -> (Vec<(VarId, i64)>, bool) {
    let (mut found, mut starts) = (vec![(first, 0)], HashMap::from([(first, 0)]));
    let (mut next, mut consistent) = (0, true);
    while let Some(&(variable, start)) = found.get(next) {
        for &(other, distance) in &links[&variable] {
            let known = *starts.entry(other).or_insert_with(|| {
                found.push((other, start + distance));
                start + distance
            });
            consistent &= known == start + distance;
        }
        next += 1;
    }
    (found, consistent)
}
