//! What the hosts' forms of `CFI_cdesc_t` share. They differ in bytes 16 to 23.

use fhoist_dialects::loops::{Dim, Expr, Scalar};
use fhoist_frontend::typed::Indirection;

use super::interface::{Described, FieldReader, Format};

const ELEMENT_BYTES: i64 = 8;
pub const VERSION: i64 = 16;
const RANK: i64 = 20;

/// Where the lower bound, extent and byte stride of a dimension start.
pub fn dimension_offset(index: u8) -> i64 {
    24 + 24 * i64::from(index)
}

pub fn element_bytes(field: FieldReader) -> Expr {
    field(ELEMENT_BYTES, Scalar::I64)
}

pub fn dimension(index: u8, field: FieldReader) -> Dim {
    let [lower, extent, stride] = [0, 8, 16].map(|offset| field(dimension_offset(index) + offset, Scalar::I64));
    Dim { lower, extent: Some(extent.max(&Expr::index(0))), stride }
}

pub fn fields(format: Format, described: &Described) -> Vec<(i64, Expr)> {
    let mut fields = vec![
        (0, described.base.clone()),
        (ELEMENT_BYTES, described.element_bytes.clone()),
        (RANK, Expr::int(Scalar::I8, format.rank.into())),
    ];
    for (dim, index) in described.dims.iter().zip(0..) {
        let from_zero = format.interoperable && format.indirection == Indirection::Direct;
        let lower = if from_zero { Expr::index(0) } else { dim.lower.clone() };
        let extent = dim.extent.clone().unwrap_or_else(|| Expr::index(-1));
        fields.extend((dimension_offset(index)..).step_by(8).zip([lower, extent, dim.stride.clone()]));
    }
    fields
}
