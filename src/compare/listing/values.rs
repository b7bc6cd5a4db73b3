//! Finds the index arithmetic of a loop: the scalar integer operations that its addresses are computed from.

use std::collections::{HashMap, HashSet};

use super::{Instruction, Loop};

/// An instruction's part in the flow of values.
#[derive(Debug, Default)]
pub(super) struct Value {
    pub result: Option<String>,
    pub operands: Vec<String>,
    pub role: Role,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Role {
    /// Its operands are no part of an address that uses its result, as with a load.
    #[default]
    Opaque,
    /// It forms an address, usually within the addressing mode of its user.
    Address,
    /// It hands its operands to another block.
    Merge,
    /// It is not scalar index arithmetic, but its operands may be.
    Transparent,
    Integer(Arithmetic),
    /// Index arithmetic whatever uses it.
    Index,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arithmetic {
    Subtraction,
    Extension,
    Truncation,
    Other,
}

impl Loop<'_> {
    /// The vector subtractions that are blended with the sum of the same operands, as in a complex product. Each such
    /// pair is one operation, in the source and in the machine.
    pub fn blended_subtractions(&self) -> Vec<&Instruction> {
        let named = |name| self.instructions().filter(move |instruction| instruction.text.contains(name));
        let blends: HashSet<_> = named("= shufflevector ").map(|blend| &blend.value.operands[..]).collect();
        let sums: HashMap<_, _> = named("= fadd ").map(|sum| (&sum.value.operands, &sum.value.result)).collect();
        let is_blended = |difference: &Value| {
            let pair = [sums.get(&difference.operands)?.as_ref()?.clone(), difference.result.clone()?];
            Some(blends.contains(&pair[..]) || blends.contains(&[pair[1].clone(), pair[0].clone()][..]))
        };
        named("= fsub ").filter(|difference| is_blended(&difference.value) == Some(true)).collect()
    }

    /// For each of `instructions()`, the index arithmetic that it is. The steps of the loop's counters are not.
    pub fn index_arithmetic(&self) -> Vec<Option<Arithmetic>> {
        let values: Vec<&Value> = self.instructions().map(|instruction| &instruction.value).collect();
        let definitions: HashMap<&str, usize> =
            values.iter().zip(0..).filter_map(|(value, index)| Some((value.result.as_deref()?, index))).collect();
        let with_role = |roles: &'static [Role]| values.iter().filter(move |value| roles.contains(&value.role));

        let mut feeds_address = vec![false; values.len()];
        let mut pending: Vec<_> = with_role(&[Role::Address, Role::Index]).flat_map(|value| &value.operands).collect();
        while let Some(operand) = pending.pop() {
            let Some(&index) = definitions.get(&**operand) else { continue };
            let is_new = !std::mem::replace(&mut feeds_address[index], true);
            if is_new && matches!(values[index].role, Role::Transparent | Role::Integer(_)) {
                pending.extend(&values[index].operands);
            }
        }

        let carried = self.carried_values();
        let classify = |(value, feeds_address): (&&Value, bool)| match value.role {
            Role::Index => Some(Arithmetic::Other),
            Role::Integer(kind) if feeds_address && !carried.contains(value.result.as_deref()?) => Some(kind),
            _ => None,
        };
        values.iter().zip(feeds_address).map(classify).collect()
    }

    /// What one iteration hands to the next: through the header's phis, or as the arguments of a back edge.
    fn carried_values(&self) -> HashSet<&str> {
        let merges = self.header().instructions.iter().chain(self.back_edges());
        let merges = merges.filter(|instruction: &&Instruction| instruction.value.role == Role::Merge);
        merges.flat_map(|instruction| &instruction.value.operands).map(String::as_str).collect()
    }
}

impl Value {
    /// Reads `%result = operation … %operand …`, which LLVM IR and MLIR share.
    pub fn parse(text: &str, role: Role) -> Self {
        let mut names = names(text, '%').map(String::from);
        let result = text.starts_with('%').then(|| names.next()).flatten();
        Self { result, operands: names.collect(), role }
    }
}

/// The names in `text` that follow a sigil.
pub(super) fn names(text: &str, sigil: char) -> impl Iterator<Item = &str> {
    text.split(sigil).skip(1).map(leading_name)
}

pub(super) fn leading_name(text: &str) -> &str {
    match text.strip_prefix('"') {
        Some(quoted) => quoted.split('"').next(),
        None => text.split(|c: char| !c.is_ascii_alphanumeric() && !"._-$".contains(c)).next(),
    }
    .unwrap_or_default()
}

/// The name of the operation, and what follows it.
pub(super) fn operation(text: &str) -> (&str, &str) {
    let rest = if text.starts_with('%') { text.split_once(" = ").map_or(text, |(_, rest)| rest) } else { text };
    let name = leading_name(rest);
    (name, rest.trim_start_matches('"')[name.len()..].trim_start_matches('"'))
}
