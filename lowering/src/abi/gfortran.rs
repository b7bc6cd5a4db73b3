//! The ABI of gfortran 12 and later.

use fhoist_dialects::loops::{Comparison, Dim, Expr, Scalar};
use fhoist_frontend::typed::{Indirection, Type};

use super::interface::*;
use super::{Underscoring, c_descriptor};

pub struct Gfortran {
    pub c_convention: &'static dyn CConvention,
    pub underscoring: Underscoring,
}

const CONVENTIONS: Conventions = Conventions {
    copies_values: false,
    calls_both_operands: false,
    separate_lengths: true,
    describes_array_results: true,
    returns_records: true,
    returns_text: false,
    element_strides: true,
    pointer_footer: false,
    uses_libomp: false,
    library: super::Abi::Gfortran,
    alternate_return: Scalar::I32,
    status: StatusCodes {
        already_allocated: (5014, "Attempt to allocate an allocated object"),
        not_allocated: (1, "Attempt to deallocate an unallocated object"),
        out_of_memory: (5014, "Insufficient virtual memory"),
    },
};

const OFFSET: i64 = 8;
const ELEMENT_BYTES: i64 = 16;
/// The version, rank, type and attribute, written as one word.
const KIND_WORD: i64 = 24;
const SPAN: i64 = 32;

const C_ATTRIBUTE: i64 = 21;
const C_TYPE: i64 = 22;

/// Where the stride, lower bound and upper bound of a dimension start.
fn dimension_offset(index: u8) -> i64 {
    40 + 24 * i64::from(index)
}

impl HostAbi for Gfortran {
    fn external_symbol(&self, name: &str) -> String {
        self.underscoring.apply(name)
    }

    fn module_symbol(&self, entity: ModuleEntity, scope: ModuleScope, name: &str) -> Option<String> {
        let prefix = match entity {
            ModuleEntity::Procedure | ModuleEntity::Variable | ModuleEntity::Constant => "__",
            ModuleEntity::Length => "_F.",
            ModuleEntity::TypeInfo => return table_symbol(scope, name),
        };
        let submodule = scope.submodules.last().map(|name| format!(".{name}")).unwrap_or_default();
        Some(format!("{prefix}{}{submodule}_MOD_{name}", scope.module))
    }

    fn conventions(&self) -> &Conventions {
        &CONVENTIONS
    }

    fn descriptors(&self) -> &dyn Descriptors {
        self
    }

    fn c_convention(&self) -> &dyn CConvention {
        self.c_convention
    }
}

impl Descriptors for Gfortran {
    fn bytes(&self, format: Format) -> i64 {
        self.table_offset(format) + if format.polymorphic { Scalar::Ptr.bytes() } else { 0 }
    }

    fn table_offset(&self, format: Format) -> i64 {
        match format.rank {
            rank if format.interoperable => c_descriptor::dimension_offset(rank),
            0 => Scalar::Ptr.bytes(),
            rank => dimension_offset(rank),
        }
    }

    fn element_bytes(&self, format: Format, field: FieldReader) -> Expr {
        if format.interoperable { c_descriptor::element_bytes(field) } else { field(ELEMENT_BYTES, Scalar::I64) }
    }

    fn dimension(&self, format: Format, index: u8, element_bytes: &Expr, field: FieldReader) -> Dim {
        if format.interoperable {
            return c_descriptor::dimension(index, field);
        }
        let [steps, lower, upper] = [0, 8, 16].map(|offset| field(dimension_offset(index) + offset, Scalar::I64));
        let zero = Expr::index(0);
        let stride = match format.indirection {
            Indirection::Pointer => steps * field(SPAN, Scalar::I64),
            Indirection::Direct if index == 0 => {
                steps.compare(Comparison::Eq, &zero).select(&Expr::index(1), &steps) * element_bytes
            }
            Indirection::Direct | Indirection::Allocatable => steps * element_bytes,
        };
        Dim { extent: Some((upper - &lower + 1).max(&zero)), lower, stride }
    }

    fn fields(&self, format: Format, described: &Described) -> Vec<(i64, Expr)> {
        let mut fields = match format.rank {
            _ if format.interoperable => c_fields(format, described),
            0 => vec![(0, described.base.clone())],
            _ => native_fields(format, described),
        };
        fields.extend(format.polymorphic.then(|| (self.table_offset(format), described.type_info.clone())));
        fields
    }
}

fn table_symbol(ModuleScope { module, submodules }: ModuleScope, name: &str) -> Option<String> {
    let is_plain = submodules.is_empty() && module.len() + name.len() <= super::type_tables::LONGEST_UNHASHED;
    is_plain.then(|| format!("__{module}_MOD___vtab_{module}_{}{}", name[..1].to_uppercase(), &name[1..]))
}

fn native_fields(format: Format, described: &Described) -> Vec<(i64, Expr)> {
    let one = Expr::index(1);
    let span = described.whole_strides.select(&described.element_bytes.max(&one), &one);
    let mut fields = Vec::new();
    let mut offset = Expr::index(0);
    for (dim, index) in described.dims.iter().zip(0..) {
        let steps = &dim.stride / &span;
        let upper = &dim.lower + dim.extent.as_ref().unwrap_or(&one) - 1;
        offset = offset - &dim.lower * &steps;
        fields.extend((dimension_offset(index)..).step_by(8).zip([steps, dim.lower.clone(), upper]));
    }
    let type_code = if format.ty == Type::Character { 6 } else { intrinsic_code(format.ty).unwrap_or(5) };
    fields.extend([
        (0, described.base.clone()),
        (OFFSET, offset),
        (ELEMENT_BYTES, described.element_bytes.clone()),
        (KIND_WORD, Expr::index(i64::from(format.rank) << 32 | type_code << 40)),
        (SPAN, span),
    ]);
    fields
}

fn c_fields(format: Format, described: &Described) -> Vec<(i64, Expr)> {
    let attribute = match format.indirection {
        Indirection::Pointer => 0,
        Indirection::Allocatable => 1,
        Indirection::Direct => 2,
    };
    let kind = i64::from(format.ty.kind().unwrap_or(0));
    let type_code = intrinsic_code(format.ty).map_or(6, |code| code + (kind << 8));
    let mut fields = c_descriptor::fields(format, described);
    fields.extend([
        (c_descriptor::VERSION, Expr::int(Scalar::I32, 1)),
        (C_ATTRIBUTE, Expr::int(Scalar::I8, attribute)),
        (C_TYPE, Expr::int(Scalar::I16, type_code)),
    ]);
    fields
}

/// The codes of C descriptors. Native ones swap those of characters and records.
fn intrinsic_code(ty: Type) -> Option<i64> {
    match ty {
        Type::Integer(_) => Some(1),
        Type::Logical(_) => Some(2),
        Type::Real(_) => Some(3),
        Type::Complex(_) => Some(4),
        Type::Character => Some(5),
        Type::Record(_) | Type::Procedure(_) | Type::Opaque => None,
    }
}
