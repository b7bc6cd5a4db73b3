//! What a call can name of a variable.

use crate::typed::{Declared, Program, Selector, Type, VarId};

/// A variable, or a component reached from it through scalars.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Part {
    pub base: VarId,
    pub components: Vec<usize>,
}

impl Part {
    /// The declarations of the variable and of each component.
    pub fn declarations<'a>(&self, program: &'a Program) -> Vec<&'a Declared> {
        let mut declarations = vec![&program[self.base].declared];
        for &index in &self.components {
            if let Type::Record(record) = declarations[declarations.len() - 1].ty {
                declarations.push(&program[record].components[index].declared);
            }
        }
        declarations
    }

    pub fn declared<'a>(&self, program: &'a Program) -> &'a Declared {
        self.declarations(program)[self.components.len()]
    }

    /// The names that spell it. An inherited component is named without its parent, which may be abstract.
    pub fn names<'a>(&self, program: &'a Program) -> Vec<&'a str> {
        let mut names = vec![program[self.base].name.as_str()];
        for (position, (&index, outer)) in self.components.iter().zip(self.declarations(program)).enumerate() {
            let Type::Record(record) = outer.ty else { continue };
            if !(program[record].extends && index == 0 && position + 1 < self.components.len()) {
                names.push(&program[record].components[index].name);
            }
        }
        names
    }

    pub fn starts(&self, base: VarId, path: &[Selector]) -> bool {
        let wanted = self.components.iter().map(|&index| Selector::Component(index));
        self.base == base && path.get(..self.components.len()).is_some_and(|start| wanted.eq(start.iter().cloned()))
    }

    pub fn prefix(&self, length: usize) -> Self {
        Self { base: self.base, components: self.components[..length].to_vec() }
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.base == other.base && self.components.iter().zip(&other.components).all(|(a, b)| a == b)
    }
}

/// In bytes, for an intrinsic type with constant bounds and length.
pub fn constant_size(declared: &Declared) -> Option<u64> {
    let element = match declared.ty {
        Type::Integer(kind) | Type::Real(kind) | Type::Logical(kind) => kind.into(),
        Type::Complex(kind) => 2 * u64::from(kind),
        Type::Character => declared.constant_length()?.try_into().ok()?,
        Type::Record(_) | Type::Procedure(_) | Type::Opaque => return None,
    };
    let extent = |&(lower, upper): &(i64, i64)| if upper < lower { 0 } else { upper.abs_diff(lower).saturating_add(1) };
    Some(declared.shape.constant_bounds()?.iter().map(extent).fold(element, u64::saturating_mul))
}
