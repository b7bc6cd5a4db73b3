//! References to array elements and sections, always in bounds.

use super::array::{Array, Form, Role, triplet};
use super::{Axis, Feature, Generator, Index, Lifetime, Runner, Type, plus};

impl Index {
    pub(super) fn is_section(&self) -> bool {
        matches!(self.runner, Runner::Section(_))
    }

    pub(super) fn first(&self, offset: i32) -> String {
        (1 + self.margins[0] + offset).to_string()
    }

    pub(super) fn last(&self, offset: i32) -> String {
        plus(self.axis.extent(), offset - self.margins[1])
    }

    /// The subscript `scale * index + offset`.
    pub(super) fn subscript(&self, scale: i32, offset: i32) -> String {
        let scaled = |text: &str| plus(&if scale == 1 { text.to_owned() } else { format!("{scale}*({text})") }, offset);
        match &self.runner {
            Runner::Variable(name) => scaled(name),
            Runner::Section(step) if scale == 1 => triplet(&self.first(offset), &self.last(offset), *step),
            Runner::Section(step) => triplet(&scaled(&self.first(0)), &scaled(&self.last(0)), scale * step),
        }
    }
}

pub(super) fn axes_of(indices: &[Index]) -> Vec<Axis> {
    indices.iter().map(|index| index.axis).collect()
}

impl Generator {
    /// An element to read, or a section in an array expression.
    pub(super) fn load(&mut self, ty: Type) -> String {
        if let Some(temporary) = self.temporary_reference(ty) {
            return temporary;
        }
        let written = self.serial_weight(Feature::Dependences, 4);
        let role = self.dice.weighted(&[(4, Role::Input), (2, Role::C), (written, Role::A), (written / 2, Role::B)]);
        self.reference(ty, role, 35)
    }

    /// An element or a section to assign to.
    pub(super) fn target(&mut self, ty: Type) -> String {
        if self.scope.independent {
            return self.exact_reference(ty, Role::A, &self.all_indices());
        }
        let role = self.dice.weighted(&[(4, Role::A), (3, Role::B), (1, Role::C)]);
        self.reference(ty, role, if self.style.has(Feature::Reductions) { 30 } else { 10 })
    }

    /// The indices in the order that most arrays have them, so that references meet in the same arrays.
    pub(super) fn all_indices(&self) -> Vec<Index> {
        let mut indices = self.scope.indices.clone();
        indices.sort_by_key(|index| index.axis);
        indices
    }

    /// `odd` is the percentage of references whose dimensions are not simply those of all the loops.
    pub(super) fn reference(&mut self, ty: Type, role: Role, odd: usize) -> String {
        let mut indices = self.all_indices();
        let in_array_expression = indices.iter().any(Index::is_section);
        if self.dice.chance(odd) {
            indices.retain(|index| index.is_section() || self.dice.chance(60));
            if !in_array_expression && self.dice.chance(30) {
                self.dice.shuffle(&mut indices);
            }
        }
        if indices.is_empty() || indices.len() < 3 && self.dice.chance(odd / 3) {
            self.add_constant_index(ty, role, &mut indices);
        }
        let array = self.array(ty, &axes_of(&indices), role);
        self.varied_reference(&array, &indices)
    }

    /// Adds a dimension whose subscript does not vary, such as the first row.
    fn add_constant_index(&mut self, ty: Type, role: Role, indices: &mut Vec<Index>) {
        let short = self.weight(Feature::FixedAxes, 6);
        let axis = self.dice.weighted(&[(3, Axis::N), (2, Axis::M), (short, Axis::Three)]);
        let with = |axis: Axis, place: &str| {
            let mut extended = indices.clone();
            let index = Index { axis, margins: [0, 0], runner: Runner::Variable(place.to_owned()) };
            extended.insert(indices.partition_point(|index| index.axis < axis), index);
            extended
        };
        let extended = with(axis, self.dice.pick(&["1", axis.extent(), if axis.is_fixed() { "2" } else { "1" }]));
        if axis.is_fixed() || self.scope.indices.iter().any(|index| index.axis == axis && !index.is_section()) {
            *indices = extended;
        } else if let Array { halo: 1.., scale: 1, .. } = self.array(ty, &axes_of(&extended), role) {
            // The axis may be empty, and then the element lies in the halo.
            *indices = extended;
            indices
                .iter_mut()
                .filter(|index| !self.scope.indices.contains(index))
                .for_each(|index| index.margins = [-1, -1]);
        } else if indices.is_empty() {
            *indices = with(Axis::Three, "2");
        }
    }

    pub(super) fn exact_reference(&mut self, ty: Type, role: Role, indices: &[Index]) -> String {
        let array = self.array(ty, &axes_of(indices), role);
        self.shifted_reference(&array, indices, &[])
    }

    /// Missing offsets are zero. The caller sees to it that the margins allow the others.
    pub(super) fn shifted_reference(&mut self, array: &Array, indices: &[Index], offsets: &[i32]) -> String {
        let subscript = |(dim, index): (usize, &Index)| {
            let scale = if dim == 0 { array.scale } else { 1 };
            index.subscript(scale, scale * offsets.get(dim).unwrap_or(&0))
        };
        self.use_array(array);
        array.designator(Some(&indices.iter().enumerate().map(subscript).collect::<Vec<_>>()))
    }

    fn temporary_reference(&mut self, ty: Type) -> Option<String> {
        let array = self.scope.temporaries.iter().rfind(|array| array.ty == ty)?.clone();
        let mut free = self.scope.indices.clone();
        let take = |axis: &Axis| free.iter().rposition(|index| index.axis == *axis).map(|place| free.remove(place));
        let indices: Vec<_> = array.axes.iter().map(take).collect::<Option<_>>()?;
        let conforms = self
            .scope
            .indices
            .iter()
            .filter(|index| index.is_section())
            .eq(indices.iter().filter(|index| index.is_section()));
        (conforms && !self.dice.chance(45)).then(|| self.varied_reference(&array, &indices))
    }

    fn varied_reference(&mut self, array: &Array, indices: &[Index]) -> String {
        self.use_array(array);
        let is_whole = |index: &Index| index.runner == Runner::Section(1) && index.margins == [0, 0];
        if (array.halo, array.scale) == (0, 1)
            && array.form != Form::AssumedSize
            && indices.iter().all(is_whole)
            && !self.dice.chance(30)
        {
            return array.designator(None);
        }
        let subscript = |(dim, index): (usize, &Index)| match array.scale {
            2.. if dim == 0 => index.subscript(array.scale, -(self.dice.below(array.scale as usize) as i32)),
            _ => self.subscript(index, array.halo),
        };
        array.designator(Some(&indices.iter().enumerate().map(subscript).collect::<Vec<_>>()))
    }

    fn subscript(&mut self, index: &Index, halo: i32) -> String {
        let slack = index.margins.map(|margin| margin + halo);
        if let Runner::Variable(name) = &index.runner
            && index.margins[0] >= 0
            && let Some(odd) = self.odd_subscript(index, name, slack)
        {
            return odd;
        }
        let offset = if self.maybe(Feature::Offsets, 45) {
            self.dice.pick(&[-1, 1, -1, 1, -1, 1, -2, 2, -3, 4, -4, -7, -8, 9])
        } else {
            0
        };
        let step = if index.is_section() && self.maybe(Feature::Steps, 12) { -1 } else { 1 };
        let runner =
            if let Runner::Section(own) = index.runner { Runner::Section(own * step) } else { index.runner.clone() };
        Index { runner, ..index.clone() }.subscript(1, offset.clamp(-slack[0], slack[1]))
    }

    /// A subscript on the same axis that is not the index plus a constant.
    fn odd_subscript(&mut self, index: &Index, name: &str, slack: [i32; 2]) -> Option<String> {
        let extent = index.axis.extent();
        if let Some(follower) = self.scope.followers.iter().rfind(|follower| follower.axis == index.axis)
            && self.dice.chance(40)
        {
            return Some(follower.subscript(1, 0));
        }
        if self.maybe(Feature::Indirection, 20) {
            let loops: Vec<_> = self.scope.indices.iter().filter(|index| !index.is_section()).cloned().collect();
            let along = if loops.is_empty() { index.clone() } else { self.dice.pick(&loops) };
            return Some(self.exact_reference(Type::Integer, Role::Map(index.axis), &[along]));
        }
        if !self.maybe(Feature::OddSubscripts, 25) {
            return None;
        }
        Some(match self.dice.below(8) {
            0 => format!("({name}+1)/2"),
            1 => format!("min(int({name})+1, {extent})"),
            2 => format!("max(int({name})-2, 1)"),
            3 => format!("mod(int({name}), {extent})+1"),
            4 | 5 if slack[0] > 0 && slack[1] > 0 => {
                format!("{name}+{}", self.scalar("gap", Type::Integer, Lifetime::Argument))
            }
            _ => format!("{extent}+1-{name}"),
        })
    }
}
