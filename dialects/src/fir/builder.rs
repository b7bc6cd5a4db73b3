//! Where operations go, and the tables that keep building them cheap.

use std::cell::{Cell, RefCell};

use melior::Context;
use melior::dialect::llvm;
use melior::ir::attribute::{ArrayAttribute, DenseI32ArrayAttribute, IntegerAttribute, StringAttribute};
use melior::ir::operation::{OperationBuilder, OperationLike};
use melior::ir::r#type::IntegerType;
use melior::ir::{self, Attribute, BlockLike, Identifier, Location, ValueLike};
use rustc_hash::FxHashMap;

use super::inspect::{blocks, home};
use super::{Block, BlockId, Operation, Value, ValueId};
use crate::loops::{Scalar, Type};

pub(super) type Named<'c> = (&'static str, Attribute<'c>);

/// Builds operations at an insertion point. Within a block, a pure operation is built only once.
pub struct Builder<'c> {
    pub(super) context: &'c Context,
    /// Holds an address step with `inbounds`, a property that the C API can copy but cannot set.
    pub(super) template: ir::Module<'c>,
    entry: Cell<Option<Block<'c>>>,
    point: Cell<Option<(Block<'c>, Option<Operation<'c>>)>>,
    location: Cell<Location<'c>>,
    /// The position of each block, while pure operations are hoisted.
    positions: RefCell<Option<FxHashMap<BlockId, usize>>>,
    types: RefCell<FxHashMap<Type, ir::Type<'c>>>,
    known_types: RefCell<FxHashMap<ir::Type<'c>, Type>>,
    parsed_types: RefCell<FxHashMap<String, ir::Type<'c>>>,
    parsed_attributes: RefCell<FxHashMap<String, Attribute<'c>>>,
    constants: RefCell<FxHashMap<Key<'c>, Value<'c>>>,
    numbered: RefCell<FxHashMap<Key<'c>, Value<'c>>>,
}

#[derive(PartialEq, Eq, Hash)]
struct Key<'c> {
    name: &'static str,
    operands: Vec<ValueId>,
    result: ir::Type<'c>,
    attributes: Vec<Named<'c>>,
}

const TEMPLATE: &str = "llvm.func @step(%base: !llvm.ptr, %bytes: i64) {
  %0 = llvm.getelementptr inbounds %base[%bytes] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  llvm.return
}";

impl<'c> Builder<'c> {
    pub fn new(context: &'c Context) -> Self {
        Self {
            context,
            template: ir::Module::parse(context, TEMPLATE).expect("the template is valid"),
            entry: Cell::new(None),
            point: Cell::new(None),
            location: Cell::new(Location::unknown(context)),
            positions: RefCell::default(),
            types: RefCell::default(),
            known_types: RefCell::default(),
            parsed_types: RefCell::default(),
            parsed_attributes: RefCell::default(),
            constants: RefCell::default(),
            numbered: RefCell::default(),
        }
    }

    pub fn context(&self) -> &'c Context {
        self.context
    }

    /// Starts work on the function that this block opens. Constants go to its top.
    pub fn enter(&self, entry: Block<'c>) {
        self.entry.set(Some(entry));
        self.constants.take();
        self.positions.take();
        self.append_to(entry);
    }

    /// For the rest of a finished function, builds each pure operation once, in the earliest block that has its
    /// operands. Blocks must follow their dominators.
    pub fn hoist(&self) {
        let all = self.entry.get().into_iter().flat_map(blocks);
        self.positions.replace(Some(all.map(BlockId::of).zip(0..).collect()));
    }

    pub fn append_to(&self, block: Block<'c>) {
        if self.positions.borrow().is_none() {
            self.numbered.take();
        }
        self.point.set(Some((block, None)));
    }

    /// Moves forward within the current block, and takes on the operation's location.
    pub fn advance_to(&self, operation: Operation<'c>) {
        self.point.set(self.point.get().map(|(block, _)| (block, Some(operation))));
        self.location.set(operation.location());
    }

    pub fn set_location(&self, location: Location<'c>) {
        self.location.set(location);
    }

    pub fn location(&self) -> Location<'c> {
        self.location.get()
    }

    pub fn ty(&self, ty: impl Into<Type>) -> ir::Type<'c> {
        let ty = ty.into();
        *self.types.borrow_mut().entry(ty).or_insert_with(|| {
            let scalar = match ty.scalar {
                Scalar::Bool => IntegerType::new(self.context, 1).into(),
                Scalar::F32 => ir::Type::float32(self.context),
                Scalar::F64 => ir::Type::float64(self.context),
                Scalar::Ptr => llvm::r#type::pointer(self.context, 0),
                integer => IntegerType::new(self.context, 8 * integer.bytes() as u32).into(),
            };
            let vector = || ir::Type::vector_scalable(&[ty.lanes.count.into()], &[ty.lanes.scalable], scalar);
            let made = if ty.is_vector() { vector() } else { scalar };
            self.known_types.borrow_mut().insert(made, ty);
            made
        })
    }

    pub fn type_of(&self, value: Value<'c>) -> Type {
        self.known_types.borrow()[&value.r#type()]
    }

    pub(super) fn bytes_type(&self, bytes: u64) -> ir::Type<'c> {
        self.parsed_type(&format!("!llvm.array<{bytes} x i8>"))
    }

    /// A type for which the C API has no constructor. Each text is parsed once.
    pub(super) fn parsed_type(&self, text: &str) -> ir::Type<'c> {
        remembered(&self.parsed_types, text, || ir::Type::parse(self.context, text))
    }

    /// An attribute for which the C API has no constructor. Each text is parsed once.
    pub(super) fn parsed(&self, text: &str) -> Attribute<'c> {
        remembered(&self.parsed_attributes, text, || Attribute::parse(self.context, text))
    }

    pub(super) fn number(&self, value: i64) -> Attribute<'c> {
        IntegerAttribute::new(self.ty(Scalar::I64), value).into()
    }

    pub(super) fn numbers(&self, values: &[i32]) -> Attribute<'c> {
        DenseI32ArrayAttribute::new(self.context, values).into()
    }

    pub(super) fn text(&self, text: &str) -> Attribute<'c> {
        StringAttribute::new(self.context, text).into()
    }

    pub(super) fn list(&self, items: &[Attribute<'c>]) -> Attribute<'c> {
        ArrayAttribute::new(self.context, items).into()
    }

    pub(super) fn unit(&self) -> Attribute<'c> {
        Attribute::unit(self.context)
    }

    pub(super) fn identified(&self, attributes: &[Named<'c>]) -> Vec<(Identifier<'c>, Attribute<'c>)> {
        attributes.iter().map(|&(name, value)| (Identifier::new(self.context, name), value)).collect()
    }

    pub(super) fn start(&self, name: &str, operands: &[Value<'c>], attributes: &[Named<'c>]) -> OperationBuilder<'c> {
        OperationBuilder::new(name, self.location()).add_operands(operands).add_attributes(&self.identified(attributes))
    }

    pub(super) fn finish(&self, operation: OperationBuilder<'c>) -> Operation<'c> {
        self.insert(built(operation))
    }

    pub(super) fn insert(&self, operation: ir::Operation<'c>) -> Operation<'c> {
        match self.point.get().expect("there is an insertion point") {
            (block, None) => block.append_operation(operation),
            (block, Some(next)) => block.insert_operation_before(next, operation),
        }
    }

    /// An operation whose one result depends only on its operands.
    pub(super) fn pure(
        &self,
        name: &'static str,
        operands: &[Value<'c>],
        result: ir::Type<'c>,
        attributes: &[Named<'c>],
    ) -> Value<'c> {
        let ids = operands.iter().copied().map(ValueId::of).collect();
        let key = Key { name, operands: ids, result, attributes: attributes.to_vec() };
        *self.numbered.borrow_mut().entry(key).or_insert_with(|| {
            let operation = built(self.start(name, operands, attributes).add_results(&[result]));
            result_of(match self.earlier_block(operands).and_then(|block| Some((block, block.terminator()?))) {
                Some((block, end)) => block.insert_operation_before(end, operation),
                None => self.insert(operation),
            })
        })
    }

    /// Where an operation on these operands is hoisted to.
    fn earlier_block(&self, operands: &[Value<'c>]) -> Option<Block<'c>> {
        let (positions, (current, _)) = (self.positions.borrow(), self.point.get()?);
        let positions = positions.as_ref()?;
        let homes = operands.iter().filter_map(|operand| home(*operand));
        homes.max_by_key(|block| positions[&BlockId::of(*block)]).filter(|latest| *latest != current)
    }

    /// An operation with no operands, built once for each function.
    pub(super) fn constant(&self, name: &'static str, result: ir::Type<'c>, attributes: &[Named<'c>]) -> Value<'c> {
        let key = Key { name, operands: Vec::new(), result, attributes: attributes.to_vec() };
        *self.constants.borrow_mut().entry(key).or_insert_with(|| {
            let entry = self.entry.get().expect("a function has been entered");
            result_of(entry.insert_operation(0, built(self.start(name, &[], attributes).add_results(&[result]))))
        })
    }
}

pub(super) fn built(operation: OperationBuilder) -> ir::Operation {
    operation.build().expect("only the inference of result types can fail")
}

pub(super) fn result_of(operation: Operation) -> Value {
    operation.result(0).expect("the operation has a result").into()
}

fn remembered<T: Copy>(table: &RefCell<FxHashMap<String, T>>, text: &str, parse: impl FnOnce() -> Option<T>) -> T {
    if let Some(known) = table.borrow().get(text) {
        return *known;
    }
    let parsed = parse().unwrap_or_else(|| panic!("`{text}` is not valid MLIR"));
    table.borrow_mut().insert(text.into(), parsed);
    parsed
}
