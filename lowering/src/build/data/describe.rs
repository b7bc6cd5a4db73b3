//! Tells a debugger where the source's variables are, and what their types are. It adds no code.

use std::collections::BTreeSet;
use std::rc::Rc;

use fhoist_dialects::loops::{
    self, Access, Dim, Holder, Home, NumberClass, Quantity, SourceDim, SourceRecord, SourceScope, SourceType,
    SourceVariable, View, count_assignments,
};
use typed::{Declared, GroupKind, Length, RecordId, Storage, VarId};

use crate::abi::ModuleEntity;
use crate::build::*;

/// A field of the entity that is being described.
fn field(offset: i64, scalar: Scalar) -> Expr {
    let view = View::packed(ObjectId(0), null(), scalar.bytes(), []);
    Expr::load(Access { offset, ..Access::new(Rc::new(view), Vec::new(), scalar) })
}

impl Builder<'_> {
    /// The variables of the modules that this file defines.
    pub fn describe_modules(&mut self) {
        let program = self.file.program;
        for id in program.variable_ids() {
            if let Some(module) = program[id].module.filter(|&module| self.file.defines(module))
                && let Some(variable) = self.describe_static(id)
            {
                self.output.module.source.module_variables.push((program[module].name.as_str().into(), variable));
            }
        }
    }

    /// For a procedure whose code is complete.
    pub fn describe_scope(&mut self, id: ProcId, code: &[Stmt]) -> SourceScope {
        let (program, procedure) = (self.file.program, &self.file.program[id]);
        let body = procedure.body.as_ref().expect("only a procedure with a body is defined");
        let host = if let typed::Linkage::Internal { host } = procedure.linkage { host } else { id };
        let module = if let typed::Linkage::Module(module) = program[host].linkage { Some(module) } else { None };
        let bound = BTreeSet::from_iter(self.bindings.keys().copied());
        let assignments = Assignments(count_assignments(code));
        // Those of its constructs and of its host follow its own, which hide them.
        let others = bound.iter().filter(|&&other| [Some(id), Some(host)].contains(&program[other].owner));
        let (mut names, mut variables) = (FxHashSet::default(), Vec::new());
        for &own in body.variables.iter().chain(others) {
            let name = &program[own].name;
            if name.starts_with(|first: char| first.is_ascii_alphabetic()) && names.insert(name) {
                let argument = procedure.dummies.iter().position(|&dummy| dummy == own).map(|at| at + 1);
                let variable = self.describe_static(own).or_else(|| self.describe_local(own, &assignments));
                variables.extend(variable.map(|variable| SourceVariable { argument, ..variable }));
            }
        }
        let used = bound.iter().filter_map(|&other| program[other].module).filter(|&used| Some(used) != module);
        let uses = BTreeSet::from_iter(used.map(|used| program[used].name.as_str()));
        let result = procedure.result.map(|result| &program[result].declared);
        let result = result.filter(|declared| declared.rank() == 0 && format_of(declared).is_none());
        SourceScope {
            module: module.map(|module| program[module].name.as_str().into()),
            uses: uses.into_iter().map(Into::into).collect(),
            result: result.and_then(|declared| number_type(declared.ty)),
            variables,
            start: body.statements.first().map_or(body.end, |first| first.span),
        }
    }

    /// One whose storage is never used is in no global, and is left out later.
    fn describe_static(&mut self, id: VarId) -> Option<SourceVariable> {
        let (program, variable) = (self.file.program, &self.file.program[id]);
        if !self.file.is_static(id) || variable.declared.unsupported.is_some() || program.placed_by_host(id).is_some() {
            return None;
        }
        let own = |entity| Home::Static {
            symbol: self.file.variable_symbol(id, entity).0.into(),
            offset: 0,
            common_block: None,
        };
        let home = match variable.storage {
            Storage::Group { group, offset } => {
                let common_block = match &program[group].kind {
                    GroupKind::Common { name, .. } if name.is_empty() => Some(self.file.group_symbol(group).into()),
                    GroupKind::Common { name, .. } => Some(name.as_str().into()),
                    _ => None,
                };
                Home::Static { symbol: self.file.group_symbol(group).into(), offset: offset as i64, common_block }
            }
            _ => own(ModuleEntity::Variable),
        };
        let has_length =
            variable.declared.length == Some(Length::Deferred) && self.file.abi.conventions().separate_lengths;
        let length = has_length.then(|| Quantity::Held(own(ModuleEntity::Length)));
        let ty = self.declared_type(&variable.declared, length)?;
        Some(self.file.source_variable(id, ty, home))
    }

    fn describe_local(&mut self, id: VarId, assignments: &Assignments) -> Option<SourceVariable> {
        let declared = &self.file.program[id].declared;
        let (ty, home) = match self.bindings.get(&id)?.place.clone() {
            Place::Variables(value) | Place::Value(value @ Value::Number(_)) => {
                let parts = value.parts();
                let ty = match self.element_type(declared.ty, Quantity::Unknown)? {
                    // A condition takes one byte.
                    SourceType::Number { class, kind, .. } if parts[0].scalar() == Scalar::Bool => {
                        SourceType::Number { class, kind, bytes: 1 }
                    }
                    other => other,
                };
                (ty, assignments.home_of(&parts))
            }
            Place::Memory(data) => (self.reference_type(&data, assignments)?, self.home_at(&data.address())),
            Place::Resizable(array) => (self.reference_type(&array.data, assignments)?, Home::Unknown),
            Place::Handle(handle) => {
                let length = match &handle.length {
                    HandleLength::Fixed(length) => length.as_ref().map(|length| assignments.quantity(length)),
                    HandleLength::Beside(cell) => Some(Quantity::Held(self.home_at(&cell.address()))),
                    HandleLength::InDescriptor => None,
                };
                (self.declared_type(declared, length)?, self.home_at(&handle.cell.address()))
            }
            _ => return None,
        };
        Some(self.file.source_variable(id, ty, home))
    }

    fn home_at(&self, address: &Expr) -> Home {
        let (mut base, mut offset) = (address, 0);
        while let Some((Op::Offset, [inner, bytes])) = base.as_op() {
            let Some(bytes) = bytes.as_int() else { return Home::Unknown };
            (base, offset) = (inner, offset + bytes);
        }
        match base.kind() {
            ExprKind::Var(var) => Home::Pointed(*var, offset),
            ExprKind::Address(object) => match self.code.locals[*object].storage {
                loops::Storage::Global(global) => {
                    Home::Static { symbol: self.output.module[global].symbol.clone(), offset, common_block: None }
                }
                storage => Home::Object(*object, storage, offset),
            },
            _ => Home::Unknown,
        }
    }

    fn reference_type(&mut self, data: &Reference, assignments: &Assignments) -> Option<SourceType> {
        let quantity = |expr: Option<&Expr>| expr.map_or(Quantity::Unknown, |expr| assignments.quantity(expr));
        let element = self.element_type(data.element.ty, quantity(data.element.length.as_ref()))?;
        let dim = |dim: &Dim| SourceDim {
            lower: quantity(Some(&dim.lower)),
            extent: quantity(dim.extent.as_ref()),
            stride: quantity(Some(&dim.stride).filter(|_| !data.packed)),
        };
        Some(array_of(element, data.dims().iter().map(dim).collect(), Holder::Data))
    }

    /// For an entity whose bounds are constants or in its descriptor. So is its length, unless that is given.
    fn declared_type(&mut self, declared: &Declared, length: Option<Quantity>) -> Option<SourceType> {
        let (format, descriptors) = (format_of(declared), self.file.abi.descriptors());
        let stored_bytes = format.map(|format| descriptors.element_bytes(format, &field));
        let own_length = declared.constant_length().map(Expr::index).or(stored_bytes.clone());
        let length = length.or(own_length.map(Quantity::Computed)).unwrap_or(Quantity::Unknown);
        let element = self.element_type(declared.ty, length)?;
        let Some(format) = format else {
            let constant = |value| Quantity::Computed(Expr::index(value));
            let dim = |(lower, upper): (i64, i64)| SourceDim {
                lower: constant(lower),
                extent: constant((upper - lower + 1).max(0)),
                stride: Quantity::Unknown,
            };
            return Some(array_of(
                element,
                declared.shape.constant_bounds()?.into_iter().map(dim).collect(),
                Holder::Data,
            ));
        };
        let dim = |index| {
            let Dim { lower, extent, stride } = descriptors.dimension(format, index, stored_bytes.as_ref()?, &field);
            let [lower, extent, stride] = [lower, extent?, stride].map(Quantity::Computed);
            Some(SourceDim { lower, extent, stride })
        };
        let holder = if format.indirection == Indirection::Pointer { Holder::Pointer } else { Holder::Allocatable };
        Some(match element {
            _ if format.rank > 0 => array_of(element, (0..format.rank).map(dim).collect::<Option<_>>()?, holder),
            SourceType::Text { length, .. } => SourceType::Text { length, is_indirect: true },
            _ => SourceType::Pointer(Some(Box::new(element))),
        })
    }

    fn element_type(&mut self, ty: Type, length: Quantity) -> Option<SourceType> {
        match ty {
            Type::Character => Some(SourceType::Text { length, is_indirect: false }),
            Type::Record(id) => Some(SourceType::Record(self.describe_record(id))),
            Type::Procedure(_) => Some(SourceType::Pointer(None)),
            _ => number_type(ty),
        }
    }

    fn describe_record(&mut self, id: RecordId) -> usize {
        if let Some(known) = self.output.statics.described_records.get(&id) {
            return *known;
        }
        let (record, layout) = (&self.file.program[id], self.file.layouts.record(id));
        let records = &mut self.output.module.source.records;
        let index = records.len();
        records.push(SourceRecord { name: record.name.as_str().into(), bytes: layout.bytes, components: Vec::new() });
        self.output.statics.described_records.insert(id, index);
        for (number, component) in record.components.iter().enumerate().filter(|_| !record.opaque) {
            let offset = layout.offsets[number];
            let length = layout.lengths.get(&number).map(|at| Quantity::Computed(field(at - offset, Scalar::I64)));
            if let Some(ty) = self.declared_type(&component.declared, length) {
                let components = &mut self.output.module.source.records[index].components;
                components.push((component.name.as_str().into(), offset, ty));
            }
        }
        index
    }
}

impl File<'_> {
    fn source_variable(&self, id: VarId, ty: SourceType, home: Home) -> SourceVariable {
        let variable = &self.program[id];
        SourceVariable { name: variable.name.as_str().into(), span: variable.span, argument: None, ty, home }
    }
}

fn number_type(ty: Type) -> Option<SourceType> {
    let (class, kind, parts) = match ty {
        Type::Integer(kind) => (NumberClass::Integer, kind, 1),
        Type::Real(kind) => (NumberClass::Real, kind, 1),
        Type::Complex(kind) => (NumberClass::Complex, kind, 2),
        Type::Logical(kind) => (NumberClass::Logical, kind, 1),
        _ => return None,
    };
    Some(SourceType::Number { class, kind, bytes: parts * i64::from(kind) })
}

/// With no dimensions it is the element.
fn array_of(element: SourceType, dims: Vec<SourceDim>, holder: Holder) -> SourceType {
    if dims.is_empty() { element } else { SourceType::Array { element: Box::new(element), dims, holder } }
}

/// How many statements assign each variable.
struct Assignments(FxHashMap<loops::VarId, usize>);

impl Assignments {
    fn home_of(&self, parts: &[Expr]) -> Home {
        let counted = |part: &Expr| part.as_var().map(|var| (var, self.0.get(&var).copied().unwrap_or(0)));
        parts.iter().map(counted).collect::<Option<_>>().map_or(Home::Unknown, Home::Variables)
    }

    fn quantity(&self, value: &Expr) -> Quantity {
        match value.as_int() {
            Some(_) => Quantity::Computed(value.clone()),
            None => Quantity::Held(self.home_of(std::slice::from_ref(value))),
        }
    }
}
