//! References to memory.

use std::hash::{Hash, Hasher};
use std::rc::Rc;

use fhoist_frontend::Span;
use serde::{Deserialize, Serialize};
use strum::EnumString;

use super::{Expr, ObjectId, Op, Scalar, Type};

/// A way to see memory as an array. Its expressions are evaluated at each access, like the subscripts.
///
/// Dependence analysis compares subscripts only between equal views, so one array should always get the same view:
/// a section is the parent's view with other subscripts, and an allocatable's view loads from its descriptor.
/// Different in-bounds subscripts of a view name different elements.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct View {
    pub object: ObjectId,
    /// The address of the element whose subscripts are the lower bounds.
    pub base: Expr,
    /// The size of an element, which may be a whole record or complex number.
    pub element_bytes: i64,
    pub dims: Vec<Dim>,
    /// The array components that the leading dimensions belong to, the innermost first.
    pub components: Vec<ArrayComponent>,
}

/// How the view of `p(i)%v(k)` comes from that of `p(i)`: it adds dimensions in front, and `offset` to the base.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ArrayComponent {
    pub rank: usize,
    pub offset: i64,
    /// The `element_bytes` of the view that it comes from.
    pub record_bytes: i64,
}

/// All three are scalar `i64`s.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Dim {
    pub lower: Expr,
    /// Never negative; absent in the last dimension of an assumed-size array.
    pub extent: Option<Expr>,
    /// In bytes.
    pub stride: Expr,
}

/// A value of type `ty` at `base + Σ (subscript − lower)·stride + offset`, aligned at least as one of its scalars.
///
/// If `ty` is a vector and all subscripts are scalars, the lanes lie next to each other in memory. If any subscript is
/// a vector, each lane has its own address, and a store writes the lanes in order.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Access {
    pub view: Rc<View>,
    /// One for each dimension, of any integer type. They are in bounds, except under a mask.
    pub subscripts: Vec<Expr>,
    /// The place of a component or complex part within the element, in bytes.
    pub offset: i64,
    pub ty: Type,
    pub role: Role,
    /// Vectors only. An inactive lane touches no memory and loads as zero.
    pub mask: Option<Expr>,
    /// For an unmasked store to consecutive addresses, with its `alignment`: it bypasses the caches. A `StoreFence`
    /// must follow.
    pub streams: bool,
    pub origin: Origin,
}

/// What the memory holds. Accesses to different objects overlap only if their roles and scalar types are equal, or one
/// of them is `Bytes`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumString, Serialize, Deserialize)]
#[strum(serialize_all = "lowercase")]
pub enum Role {
    Data,
    /// A field of a descriptor, or the address held by a scalar pointer or allocatable.
    Descriptor,
    /// Storage copied or read without regard to its type.
    Bytes,
}

/// Where the source has a reference. It takes no part in comparisons.
#[derive(Clone, Copy, Debug, Default, Eq, Serialize, Deserialize)]
pub struct Origin(pub Span);

impl PartialEq for Origin {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Hash for Origin {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

impl View {
    /// A contiguous array in column-major order, from the lower bound and extent of each dimension.
    pub fn packed(
        object: ObjectId,
        base: Expr,
        element_bytes: i64,
        bounds: impl IntoIterator<Item = (Expr, Expr)>,
    ) -> Self {
        let mut next = Expr::index(element_bytes);
        let dim = |(lower, extent): (Expr, Expr)| {
            let following = &next * &extent;
            Dim { lower, extent: Some(extent), stride: std::mem::replace(&mut next, following) }
        };
        Self { object, base, element_bytes, dims: bounds.into_iter().map(dim).collect(), components: Vec::new() }
    }

    /// The view of the records that hold this one's innermost array component.
    pub fn parent(&self) -> Option<(Self, ArrayComponent)> {
        let (&component, outer) = self.components.split_first()?;
        let base = match self.base.as_op() {
            Some((Op::Offset, [base, bytes])) if bytes.as_int() == Some(component.offset) => base.clone(),
            _ => self.base.offset(&Expr::index(-component.offset)),
        };
        let (dims, components) = (self.dims.get(component.rank..)?.to_vec(), outer.to_vec());
        Some((Self { object: self.object, base, element_bytes: component.record_bytes, dims, components }, component))
    }
}

impl Access {
    /// An unmasked access to the data at the start of an element.
    pub fn new(view: Rc<View>, subscripts: Vec<Expr>, ty: impl Into<Type>) -> Self {
        Self {
            view,
            subscripts,
            offset: 0,
            ty: ty.into(),
            role: Role::Data,
            mask: None,
            streams: false,
            origin: Origin::default(),
        }
    }

    /// This access with constant subscripts of array components moved into `offset`, on the view of their records.
    pub fn folded(&self) -> Self {
        let place =
            |(subscript, dim): (&Expr, &Dim)| Some((subscript.as_int()? - dim.lower.as_int()?) * dim.stride.as_int()?);
        let fold = || {
            let rank = self.view.components.first()?.rank;
            let within: Option<i64> = self.subscripts.iter().zip(&self.view.dims).take(rank).map(place).sum();
            self.on_parent(self.offset + within?)
        };
        fold().map_or_else(|| self.clone(), |outer| outer.folded())
    }

    /// The bytes that it may touch for any subscripts of array components: an access to the first, on the view of
    /// the outermost records, and their number.
    pub fn within_record(&self) -> (Self, i64) {
        let widen = || {
            let last = self.view.dims.get(self.view.components.first()?.rank - 1)?;
            let bytes = last.extent.as_ref()?.as_int()? * last.stride.as_int()?;
            let start = self.on_parent(0)?;
            Some(if start.view.components.is_empty() { (start, bytes) } else { start.within_record() })
        };
        widen().unwrap_or_else(|| (self.clone(), self.ty.bytes()))
    }

    /// The access `offset` bytes into the innermost array component.
    fn on_parent(&self, offset: i64) -> Option<Self> {
        let (view, component) = self.view.parent()?;
        let subscripts = self.subscripts[component.rank..].to_vec();
        Some(Self { view: Rc::new(view), subscripts, offset: component.offset + offset, ..self.clone() })
    }

    /// What its address is known to be a multiple of.
    pub fn alignment(&self) -> i64 {
        match self.role {
            _ if self.streams => self.ty.bytes().min(64),
            Role::Bytes => 1,
            _ => self.ty.scalar.bytes(),
        }
    }

    /// Where it starts. It must not be a gather.
    pub fn address(&self) -> Expr {
        let term = |(subscript, dim): (&Expr, &Dim)| (subscript.convert(Scalar::I64) - &dim.lower) * &dim.stride;
        let terms = self.subscripts.iter().zip(&self.view.dims).map(term);
        self.view.base.offset(&terms.fold(Expr::index(self.offset), |sum, term| sum + term))
    }

    pub fn object(&self) -> ObjectId {
        self.view.object
    }

    /// Whether each lane has its own address.
    pub fn is_gather(&self) -> bool {
        self.subscripts.iter().any(|subscript| subscript.ty().is_vector())
    }
}
