//! Arrays: their names, bounds and declarations, and how the driver passes them.

use super::{Axis, Feature, Generator, Type, plus};

/// Which of the arrays of one type and shape is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// The only one written where iterations must be independent.
    A,
    /// May overlap `A`.
    B,
    C,
    /// Never written, and always finite.
    Input,
    /// Holds subscripts along an axis.
    Map(Axis),
    Temporary(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    ExplicitShape,
    AssumedSize,
    AssumedShape,
    Contiguous,
    Allocatable,
    ModuleAllocatable,
    Pointer,
    Target,
    Component,
    Local,
}

#[derive(Clone, Debug)]
pub struct Array {
    pub name: String,
    pub ty: Type,
    pub axes: Vec<Axis>,
    pub role: Role,
    pub form: Form,
    /// How many elements lie beyond each end of each axis.
    pub halo: i32,
    /// How many elements the first dimension has for each place on its axis.
    pub scale: i32,
    /// The actual argument's step in each dimension, if it is a section.
    steps: Vec<i32>,
    /// How far into its pool a pointer starts.
    shift: &'static str,
    /// The `data` directive's words on its values.
    values: String,
}

/// The lines that an array adds to each part of the file.
#[derive(Default)]
pub struct Plumbing {
    pub directives: Vec<String>,
    pub module: Vec<String>,
    pub declarations: Vec<String>,
    /// Dummy and actual arguments.
    pub arguments: Vec<(String, String)>,
    pub before_call: Vec<String>,
    pub after_call: Vec<String>,
}

const POOL_SPARE: i32 = 8;
const RECORD: &str = "type cell; integer :: tag; real(8) :: value; real(4) :: rest; end type";

impl Generator {
    /// The array is declared once `use_array` has seen it.
    pub(super) fn array(&self, ty: Type, axes: &[Axis], role: Role) -> Array {
        let stem = match role {
            Role::Map(axis) => format!("to{}", axis.extent()),
            Role::Temporary(depth) => format!("tmp{depth}"),
            Role::Input => "x".to_owned(),
            _ => format!("{role:?}").to_lowercase(),
        };
        let name = format!("{}{stem}_{}", ty.prefix(), shape_name(axes));
        let mut dice = self.data.about(&name);
        let form = if matches!(role, Role::Temporary(_)) { Form::Local } else { dice.weighted(&self.forms(ty, role)) };
        let plain = matches!(form, Form::Local | Form::Pointer | Form::Target);
        let far = if axes.len() == 1 && !plain { 2 } else { 0 };
        let halo = dice.weighted(&[
            (4, 0),
            (self.weight(Feature::Offsets, 3), 1),
            (self.weight(Feature::Offsets, 2), 2),
            (far, 9),
        ]);
        let scale = if !plain && self.style.has(Feature::Strides) { dice.pick(&[1, 1, 1, 1, 2, 2, 3, 4]) } else { 1 };
        let steps: &[i32] = if self.style.has(Feature::Strides) { &[1, 1, -1, 2, -2, 3] } else { &[1] };
        let values = match role {
            Role::Map(axis) => format!(" | 1, {}", axis.extent()),
            _ if !matches!(ty, Type::Real4 | Type::Real8) => String::new(),
            Role::A | Role::B | Role::C if self.style.has(Feature::NaNs) && dice.chance(60) => " | nans".to_owned(),
            _ if self.style.has(Feature::Locations) && dice.chance(60) => " | ties".to_owned(),
            _ => String::new(),
        };
        let steps = axes.iter().map(|_| dice.pick(steps)).collect();
        let shift = dice.pick(&["0", "1", "2", "mod(n+m, 4)"]);
        let halo = if form == Form::Local { 0 } else { halo };
        Array { name, ty, axes: axes.to_vec(), role, form, halo, scale, steps, shift, values }
    }

    fn forms(&self, ty: Type, role: Role) -> [(usize, Form); 9] {
        let overlapping =
            |weight| if matches!(role, Role::A | Role::B) { self.weight(Feature::Pointers, weight) } else { 0 };
        [
            (6, Form::ExplicitShape),
            (1, Form::AssumedSize),
            (self.weight(Feature::Descriptors, 12), Form::AssumedShape),
            (self.weight(Feature::Descriptors, 1), Form::Contiguous),
            (self.weight(Feature::Descriptors, 2), Form::Allocatable),
            (self.weight(Feature::Descriptors, 2), Form::ModuleAllocatable),
            (overlapping(60), Form::Pointer),
            (overlapping(20), Form::Target),
            (if ty == Type::Real8 { self.weight(Feature::Records, 8) } else { 0 }, Form::Component),
        ]
    }

    pub(super) fn use_array(&mut self, array: &Array) {
        self.used.arrays.entry(array.name.clone()).or_insert_with(|| array.clone());
    }
}

fn shape_name(axes: &[Axis]) -> String {
    axes.iter().map(|axis| if *axis == Axis::Flat { "flat" } else { axis.extent() }).collect()
}

impl Array {
    /// The array with subscripts, or whole.
    pub fn designator(&self, subscripts: Option<&[String]>) -> String {
        let subscripts = subscripts.map(|subscripts| format!("({})", subscripts.join(", "))).unwrap_or_default();
        format!("{}{subscripts}{}", self.name, if self.form == Form::Component { "%value" } else { "" })
    }

    pub fn plumb(&self, out: &mut Plumbing) {
        let (name, ty) = (&self.name, self.ty.declaration());
        let explicit = self.dims(|dim| format!("{}:{}", 1 - self.halo, self.reach(dim, self.halo)));
        let (assumed, deferred) = (self.dims(|_| format!("{}:", 1 - self.halo)), self.dims(|_| ":".to_owned()));
        let intent = if matches!(self.role, Role::Input | Role::Map(_)) { "intent(in)" } else { "intent(inout)" };
        let allocatable = format!("{ty}, allocatable :: {name}({deferred})");
        let (declaration, actual) = match self.form {
            Form::Local => return out.declarations.push(format!("{ty} :: {name}({explicit})")),
            Form::ModuleAllocatable => {
                self.copy_through_call(&explicit, out);
                return out.module.push(allocatable);
            }
            Form::ExplicitShape => (format!("{ty}, {intent} :: {name}({explicit})"), self.data(name, &explicit, out)),
            Form::AssumedSize => {
                let leading = explicit.rsplit_once(':').map_or("", |(leading, _)| leading);
                (format!("{ty}, {intent} :: {name}({leading}:*)"), self.data(name, &explicit, out))
            }
            Form::AssumedShape => (format!("{ty}, {intent} :: {name}({assumed})"), self.strided_actual(out)),
            Form::Contiguous => {
                (format!("{ty}, contiguous, {intent} :: {name}({assumed})"), self.data(name, &explicit, out))
            }
            Form::Target => (format!("{ty}, target :: {name}({assumed})"), self.pool_section(out)),
            Form::Allocatable => (allocatable, self.copy_through_call(&explicit, out)),
            Form::Component => {
                out.module.push(RECORD.to_owned());
                (format!("type(cell) :: {name}({explicit})"), self.copy_through_call(&explicit, out))
            }
            Form::Pointer => {
                let section = self.pool_section(out);
                out.before_call.push(format!("{name}({assumed}) => {section}"));
                (format!("{ty}, pointer :: {name}({deferred})"), name.clone())
            }
        };
        if matches!(self.form, Form::Allocatable | Form::Component | Form::Pointer) {
            out.directives.push(format!("declare {declaration}"));
        }
        out.declarations.push(declaration);
        out.arguments.push((name.clone(), actual));
    }

    fn dims(&self, dim: impl Fn(usize) -> String) -> String {
        (0..self.axes.len()).map(dim).collect::<Vec<_>>().join(", ")
    }

    /// The length of a dimension without its halo, plus `extra`.
    fn reach(&self, dim: usize, extra: i32) -> String {
        let extent = self.axes[dim].extent();
        if dim == 0 && self.scale > 1 { plus(&format!("{}*{extent}", self.scale), extra) } else { plus(extent, extra) }
    }

    fn data(&self, name: &str, dims: &str, out: &mut Plumbing) -> String {
        out.directives.push(format!("data {} :: {name}({dims}){}", self.ty.declaration(), self.values));
        name.to_owned()
    }

    fn copy_through_call(&self, dims: &str, out: &mut Plumbing) -> String {
        let (copy, whole) = (self.data(&format!("{}_data", self.name), dims, out), self.designator(None));
        out.before_call.push(format!("{whole} = {copy}"));
        out.after_call.push(format!("{copy} = {whole}"));
        self.name.clone()
    }

    /// A section whose first and last elements are those of its parent, so that both touch a guard page.
    fn strided_actual(&self, out: &mut Plumbing) -> String {
        let last = |dim: usize| match self.steps[dim].abs() {
            1 => self.reach(dim, 2 * self.halo),
            step => format!("{step}*({})+1", self.reach(dim, 2 * self.halo - 1)),
        };
        self.data(&self.name, &self.dims(last), out);
        format!("{}({})", self.name, self.dims(|dim| triplet("1", &last(dim), self.steps[dim])))
    }

    /// A section of the array that all overlapping arrays of this type and shape lie in.
    fn pool_section(&self, out: &mut Plumbing) -> String {
        let pool = format!("{}pool_{}", self.ty.prefix(), shape_name(&self.axes));
        let dims = self.dims(|dim| self.reach(dim, POOL_SPARE));
        out.directives.push(format!("data {}, target :: {pool}({dims})", self.ty.declaration()));
        let section = |dim: usize| {
            let shift = if dim + 1 == self.axes.len() || self.halo == 1 { self.shift } else { "0" };
            triplet(&plus(shift, 1), &format!("{shift}+{}", self.reach(dim, 2 * self.halo)), self.steps[dim].signum())
        };
        format!("{pool}({})", self.dims(section))
    }
}

/// From `low` to `high`, or back if the step is negative.
pub fn triplet(low: &str, high: &str, step: i32) -> String {
    match step {
        1 => format!("{low}:{high}"),
        ..=0 => format!("{high}:{low}:{step}"),
        _ => format!("{low}:{high}:{step}"),
    }
}
