//! The types of variables, in the forms that gfortran and flang give them.

use super::{Alias, Step, Writer, expression, list, quoted};
use crate::loops::{Expr, ExprKind, Holder, Home, NumberClass, Op, Quantity, SourceDim, SourceType, SourceVariable};

const INDEX: SourceType = SourceType::Number { class: NumberClass::Integer, kind: 8, bytes: 8 };
/// The address that a descriptor starts with.
const DATA: [Step; 2] = [Step::Entity, Step::Load];

/// Whether gdb copes when a part of the variable is gone. It shows one character of a string whose length is, and
/// crashes on a record whose descriptors are.
pub(super) fn survives_optimization(variable: &SourceVariable) -> bool {
    let is_in_frame = matches!(variable.home, Home::Object(..));
    let is_safe = |element: &SourceType| match element {
        SourceType::Text { length, .. } => !matches!(length, Quantity::Held(_)),
        SourceType::Record(_) => !is_in_frame,
        _ => true,
    };
    match &variable.ty {
        _ if matches!(variable.home, Home::Static { .. }) => true,
        SourceType::Array { element, holder, .. } => is_safe(element) && (*holder == Holder::Data || !is_in_frame),
        scalar => is_safe(scalar),
    }
}

impl Writer<'_> {
    pub(super) fn procedure_type(&mut self, result: Option<&SourceType>) -> Alias {
        let result = result.map_or("#llvm.di_null_type".to_owned(), |ty| self.ty(ty).to_string());
        self.define(format!("subroutine_type<callingConvention = DW_CC_normal, types = {result}>"))
    }

    pub(super) fn ty(&mut self, ty: &SourceType) -> Alias {
        let attribute = match ty {
            SourceType::Number { class, kind, bytes } => {
                let encoding = match class {
                    NumberClass::Integer => "signed",
                    NumberClass::Real => "float",
                    NumberClass::Complex => "complex_float",
                    NumberClass::Logical => "boolean",
                };
                format!(
                    "basic_type<tag = DW_TAG_base_type, name = \"{class}(kind={kind})\", sizeInBits = {}, \
                     encoding = DW_ATE_{encoding}>",
                    8 * bytes
                )
            }
            SourceType::Text { length, is_indirect } => self.text_type(length, *is_indirect),
            SourceType::Record(index) => return self.record(*index),
            SourceType::Pointer(target) => {
                let target = match target {
                    Some(target) => self.ty(target),
                    None => self.procedure_type(None),
                };
                format!("derived_type<tag = DW_TAG_pointer_type, baseType = {target}, sizeInBits = 64>")
            }
            SourceType::Array { element, dims, holder } => self.array_type(element, dims, *holder),
        };
        self.define(attribute)
    }

    fn text_type(&mut self, length: &Quantity, is_indirect: bool) -> String {
        let length = match length {
            Quantity::Computed(expr) => match (expr.as_int(), expr.as_load()) {
                (Some(characters), _) => format!(", sizeInBits = {}", 8 * characters),
                // DWARF wants the place of the length.
                (_, Some(field)) => {
                    format!(", stringLengthExp = {}", expression(&[Step::Entity, Step::Offset(field.offset)]))
                }
                _ => String::new(),
            },
            held => self.quantity(held).map(|variable| format!(", stringLength = {variable}")).unwrap_or_default(),
        };
        let data = if is_indirect { format!(", stringLocationExp = {}", expression(&DATA)) } else { String::new() };
        format!("string_type<tag = DW_TAG_string_type, name = \"\"{length}{data}>")
    }

    fn array_type(&mut self, element: &SourceType, dims: &[SourceDim], holder: Holder) -> String {
        let element = self.ty(element);
        let ranges = list(dims.iter().map(|dim| {
            let fields = [("count", &dim.extent), ("lowerBound", &dim.lower), ("stride", &dim.stride)];
            let known = fields.into_iter().filter_map(|(name, it)| Some(format!("{name} = {}", self.quantity(it)?)));
            format!("#llvm.di_subrange<{}>", list(known))
        }));
        let has_data = expression(&[Step::Entity, Step::Load, Step::Constant(0), Step::IsNotEqual]);
        let descriptor = match holder {
            Holder::Data => String::new(),
            Holder::Allocatable => format!(", dataLocation = {}, allocated = {has_data}", expression(&DATA)),
            Holder::Pointer => format!(", dataLocation = {}, associated = {has_data}", expression(&DATA)),
        };
        format!("composite_type<tag = DW_TAG_array_type, baseType = {element}{descriptor}, elements = {ranges}>")
    }

    /// An attribute for it, unless it is unknown.
    fn quantity(&mut self, quantity: &Quantity) -> Option<String> {
        match quantity {
            Quantity::Computed(expr) => Some(match expr.as_int() {
                Some(value) => format!("{value} : i64"),
                None => format!("#llvm.di_expression{}", expression(&steps(expr)?)),
            }),
            Quantity::Held(home) => {
                // Variables with equal fields would be merged.
                let (ty, name) = (self.ty(&INDEX), format!("name = \"_bound{}\"", self.aliases.len()));
                let fields = format!("{name}, file = {}, line = 0", self.file(self.facts.file));
                Some(self.housed(&fields, ", flags = Artificial", ty, home).to_string())
            }
            Quantity::Unknown => None,
        }
    }

    /// Within its own description a record is only declared, and the debugger finds it by its name.
    fn record(&mut self, index: usize) -> Alias {
        if let Some(known) = self.records.get(&index) {
            return *known;
        }
        let record = &self.module.source.records[index];
        let head = format!("composite_type<tag = DW_TAG_structure_type, name = {}", quoted(&record.name));
        let declaration = self.define(format!("{head}, flags = FwdDecl>"));
        self.records.insert(index, declaration);
        let members = list(record.components.iter().map(|(name, offset, ty)| {
            let (name, bits, ty) = (quoted(name), 8 * offset, self.ty(ty));
            format!("#llvm.di_derived_type<tag = DW_TAG_member, name = {name}, baseType = {ty}, offsetInBits = {bits}>")
        }));
        let elements = if members.is_empty() { members } else { format!(", elements = {members}") };
        let definition = self.define(format!("{head}, sizeInBits = {}{elements}>", 8 * record.bytes));
        self.records.insert(index, definition);
        definition
    }
}

/// A debugger takes a negative extent for zero, so the clamping of one is left out.
fn steps(expr: &Expr) -> Option<Vec<Step>> {
    match expr.kind() {
        ExprKind::Int(value) => Some(vec![Step::Constant(*value)]),
        ExprKind::Load(field) => Some(vec![Step::Entity, Step::Offset(field.offset), Step::Load]),
        ExprKind::Op(op, operands) => {
            let last = match op {
                Op::Max if operands[1].as_int() == Some(0) => return steps(&operands[0]),
                Op::Add => Step::Add,
                Op::Sub => Step::Subtract,
                Op::Mul => Step::Multiply,
                _ => return None,
            };
            Some([steps(&operands[0])?, steps(&operands[1])?, vec![last]].concat())
        }
        _ => None,
    }
}
