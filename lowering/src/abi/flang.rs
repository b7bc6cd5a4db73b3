//! The ABI of flang.

use fhoist_dialects::loops::{Comparison, Dim, Expr, Scalar};
use fhoist_frontend::typed::{Indirection, Type};

use super::interface::*;
use super::{Underscoring, c_descriptor};

pub struct Flang {
    pub c_convention: &'static dyn CConvention,
    pub underscoring: Underscoring,
}

const CONVENTIONS: Conventions = Conventions {
    copies_values: true,
    calls_both_operands: true,
    separate_lengths: false,
    describes_array_results: false,
    returns_records: false,
    returns_text: true,
    element_strides: false,
    pointer_footer: true,
    uses_libomp: true,
    library: super::Abi::Flang,
    alternate_return: Scalar::I64,
    status: StatusCodes {
        already_allocated: (12, "Base address is not null"),
        not_allocated: (11, "Base address is null"),
        out_of_memory: (19, "Memory allocation failed"),
    },
};

const DESCRIPTOR_VERSION: i64 = 20240719;
const TYPE: i64 = 21;
const ATTRIBUTE: i64 = 22;
const HAS_ADDENDUM: i64 = 23;
const ADDENDUM_BYTES: i64 = 16;

impl HostAbi for Flang {
    fn external_symbol(&self, name: &str) -> String {
        self.underscoring.apply(name)
    }

    fn module_symbol(&self, entity: ModuleEntity, scope: ModuleScope, name: &str) -> Option<String> {
        let tag = match entity {
            ModuleEntity::Procedure => "P",
            ModuleEntity::Variable => "E",
            ModuleEntity::Constant => "EC",
            ModuleEntity::TypeInfo => "EXdtX",
            ModuleEntity::Length => return None,
        };
        let submodule: String = scope.submodules.iter().flat_map(|name| ["S", name]).collect();
        Some(format!("_QM{}{submodule}{tag}{name}", scope.module))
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

impl Descriptors for Flang {
    fn bytes(&self, format: Format) -> i64 {
        c_descriptor::dimension_offset(format.rank) + if has_addendum(format) { ADDENDUM_BYTES } else { 0 }
    }

    fn element_bytes(&self, _: Format, field: FieldReader) -> Expr {
        c_descriptor::element_bytes(field)
    }

    fn dimension(&self, _: Format, index: u8, _: &Expr, field: FieldReader) -> Dim {
        c_descriptor::dimension(index, field)
    }

    fn table_offset(&self, format: Format) -> i64 {
        c_descriptor::dimension_offset(format.rank)
    }

    fn fields(&self, format: Format, described: &Described) -> Vec<(i64, Expr)> {
        let attribute = match format.indirection {
            Indirection::Direct => 0,
            Indirection::Pointer => 1,
            Indirection::Allocatable => 2,
        };
        // LBOUND reads the field as it is.
        let from_one_if_empty = |dim: &Dim| {
            let is_empty = dim.extent.as_ref().map(|extent| extent.compare(Comparison::Eq, &Expr::index(0)));
            Dim {
                lower: is_empty.map_or(dim.lower.clone(), |empty| empty.select(&Expr::index(1), &dim.lower)),
                ..dim.clone()
            }
        };
        let dims = described.dims.iter().map(from_one_if_empty).collect();
        let mut fields = c_descriptor::fields(format, &Described { dims, ..described.clone() });
        fields.extend([
            (c_descriptor::VERSION, Expr::int(Scalar::I32, DESCRIPTOR_VERSION)),
            (TYPE, Expr::int(Scalar::I8, type_code(format.ty))),
            (ATTRIBUTE, Expr::int(Scalar::I8, attribute)),
            (HAS_ADDENDUM, Expr::int(Scalar::I8, has_addendum(format).into())),
        ]);
        if has_addendum(format) {
            let addendum = self.table_offset(format);
            fields.extend([(addendum, described.type_info.clone()), (addendum + 8, Expr::index(0))]);
        }
        fields
    }
}

/// C code that makes a descriptor leaves no room for one.
fn has_addendum(format: Format) -> bool {
    matches!(format.ty, Type::Record(_)) && !format.interoperable
}

fn type_code(ty: Type) -> i64 {
    let step = |kind: u8| i64::from(kind.ilog2());
    match ty {
        Type::Integer(kind) => 7 + step(kind),
        Type::Real(kind) => 25 + step(kind),
        Type::Complex(kind) => 32 + step(kind),
        Type::Logical(1) => 39,
        Type::Logical(kind) => 12 + step(kind),
        Type::Character => 40,
        Type::Record(_) | Type::Procedure(_) | Type::Opaque => 42,
    }
}
