//! Scratch objects: each lives in a buffer on the stack while it fits, and on the heap beyond that.

use std::collections::BTreeMap;
use std::rc::Rc;

use fhoist_dialects::fir::{Builder, Callee, MemoryFacts, RealFlags, Value};
use fhoist_dialects::loops::{
    Access, Call, Comparison, Expr, ExprKind, Linkage, Locals, Module, Object, ObjectId, Op, Procedure, Reach, Scalar,
    Signature, Stmt, StmtKind, Storage, VarId, View, any_stmt, visit_stmts,
};
use fhoist_frontend::Span;

use super::procedure::Emitter;

const ALIGNMENT: i64 = 64;
/// The stack that the scratch objects of a procedure share, if no other procedure can run on top of it.
const LEAF_BUDGET: i64 = 64 << 10;
/// The same for a procedure that may be part of a deep recursion.
const CALLER_BUDGET: i64 = 256;

/// From this size a block asks for huge pages: faulting in small ones takes longer than a loop over them does.
const HUGE_BYTES: i64 = 4 << 20;
/// The largest size of an ordinary page on either architecture.
const PAGE_BYTES: i64 = 64 << 10;
const MADV_HUGEPAGE: i64 = 14;

/// glibc returns freed memory to the system from 128 KiB on, so each call would fault its work arrays in again. It
/// raises that limit when a larger block is freed, up to 32 MiB.
const KEPT_BYTES: i64 = 31 << 20;
/// Says that this has been done.
const IS_KEPT: &str = "fhoist.heap_is_kept";

const RESERVE: &str = "fhoist.reserve";
const RELEASE: &str = "fhoist.release";

pub(super) struct Scratch<'c>(BTreeMap<ObjectId, Slots<'c>>);

#[derive(Clone, Copy)]
struct Slots<'c> {
    buffer: Value<'c>,
    buffer_bytes: i64,
    /// Where the values of `STATE` are kept.
    state: [Value<'c>; 3],
}

/// An object's address, the bytes available there, and the heap block to free or null.
const STATE: [Scalar; 3] = [Scalar::Ptr, Scalar::I64, Scalar::Ptr];

impl<'c> Slots<'c> {
    fn get(&self, builder: &Builder<'c>) -> [Value<'c>; 3] {
        std::array::from_fn(|index| builder.load(STATE[index], self.state[index], MemoryFacts::aligned(8)))
    }

    fn set(&self, builder: &Builder<'c>, values: &[Value<'c>]) {
        values.iter().zip(self.state).for_each(|(value, slot)| builder.store(*value, slot, MemoryFacts::aligned(8)));
    }

    fn use_buffer(&self, builder: &Builder<'c>) {
        self.set(builder, &[self.buffer, builder.index(self.buffer_bytes), builder.zero(Scalar::Ptr)]);
    }
}

impl<'c> Scratch<'c> {
    pub(super) fn new(builder: &Builder<'c>, procedure: &Procedure) -> Self {
        let slots = |(object, buffer_bytes): (ObjectId, i64)| {
            // An empty buffer needs no alignment, and the frame then none either.
            let buffer = builder.stack(buffer_bytes as u64, buffer_bytes.min(ALIGNMENT) as u32);
            let slots = Slots { buffer, buffer_bytes, state: STATE.map(|_| builder.stack(8, 8)) };
            slots.use_buffer(builder);
            (object, slots)
        };
        Self(capacities(procedure).into_iter().map(slots).collect())
    }
}

/// Shares the budget out among the objects that are reserved. One whose size is known takes all it needs or nothing.
fn capacities(procedure: &Procedure) -> BTreeMap<ObjectId, i64> {
    let mut needs = BTreeMap::new();
    visit_stmts(&procedure.body, &mut |stmt| {
        if let StmtKind::Reserve(object, bytes) = &stmt.kind {
            let need: &mut i64 = needs.entry(*object).or_default();
            *need = bytes.as_int().unwrap_or(i64::MAX).max(*need);
        }
    });
    let mut needs = Vec::from_iter(needs);
    needs.sort_by_key(|(_, need)| *need);
    let mut budget = if may_recurse(&procedure.body) { CALLER_BUDGET } else { LEAF_BUDGET };
    let share = |((object, need), waiting): ((ObjectId, i64), i64)| {
        let capacity = match need {
            i64::MAX => budget / waiting,
            _ if need <= budget => need + ALIGNMENT - 1,
            _ => 0,
        } & -ALIGNMENT;
        budget -= capacity;
        (object, capacity)
    };
    let waiting = (1..=needs.len() as i64).rev();
    needs.into_iter().zip(waiting).map(share).collect()
}

/// A call that ends the program does not count, nor does one that touches only its arguments.
fn may_recurse(body: &[Stmt]) -> bool {
    let has_call = |list: &[Stmt]| {
        let stops = matches!(list.last().map(|last| &last.kind), Some(StmtKind::Unreachable));
        !stops && list.iter().any(|stmt| matches!(&stmt.kind, StmtKind::Call(call) if call.reach != Reach::Nothing))
    };
    has_call(body) || any_stmt(body, &mut |stmt| stmt.blocks().any(|list| has_call(list)))
}

impl<'c> Emitter<'_, 'c> {
    /// Where the object's address is kept.
    pub(super) fn scratch_slot(&self, object: ObjectId) -> Option<Value<'c>> {
        self.scratch.0.get(&object).map(|slots| slots.state[0])
    }

    pub(super) fn scratch_address(&self, object: ObjectId) -> Value<'c> {
        match self.scratch.0.get(&object) {
            Some(slots) => self.builder.load(Scalar::Ptr, slots.state[0], MemoryFacts::aligned(8)),
            None => self.builder.zero(Scalar::Ptr),
        }
    }

    pub(super) fn reserve(&mut self, object: ObjectId, bytes: &Expr, span: Span) {
        let (builder, slots, bytes) = (self.builder, self.scratch.0[&object], self.value(bytes));
        let place = (span != Span::default()).then(|| format!("{}: ", self.unit.sources.locate_original(span)));
        let name = &self.procedure.locals[object].name;
        let message =
            format!("{}not enough memory for `{name}` in {}\n", place.unwrap_or_default(), self.procedure.name);
        let (text, length) = (self.unit.symbols.text(&message), builder.index(message.len() as i64));
        let arguments =
            [slots.get(builder).to_vec(), vec![bytes, text, length, self.unit.symbols.flag(IS_KEPT)]].concat();
        slots.set(builder, &builder.call(Callee::Symbol(RESERVE), &reserve_signature(), &arguments, RealFlags::Strict));
    }

    pub(super) fn release(&self, object: ObjectId) {
        let (builder, Some(slots)) = (self.builder, self.scratch.0.get(&object)) else { return };
        let [_, _, block] = slots.get(builder);
        builder.call(Callee::Symbol(RELEASE), &release_signature(), &[block], RealFlags::Strict);
        slots.use_buffer(builder);
    }

    pub(super) fn release_all(&self) {
        self.scratch.0.keys().for_each(|object| self.release(*object));
    }
}

/// The procedures that `Reserve` and `Release` call, if the module may need them. LLVM inlines them.
pub(super) fn helpers(module: &Module) -> Vec<Procedure> {
    let mut objects = module.procedures.iter().flat_map(|procedure| &procedure.locals.objects);
    if objects.any(|object| object.storage == Storage::Scratch) { vec![reserve(), release()] } else { Vec::new() }
}

/// From an object's state, the size, a message, its length and the address of `IS_KEPT`, to the new state.
fn reserve_signature() -> Signature {
    Signature::direct([&STATE[..], &[Scalar::I64, Scalar::Ptr, Scalar::I64, Scalar::Ptr]].concat(), STATE)
}

fn release_signature() -> Signature {
    Signature::direct([Scalar::Ptr], [])
}

fn reserve() -> Procedure {
    helper(RESERVE, reserve_signature(), |locals, [address, capacity, old, bytes, message, length, is_kept]| {
        let (block, written) = (locals.new_var("block", Scalar::Ptr), locals.new_var("written", Scalar::I64));
        let failure = vec![
            call(locals, "write", vec![Expr::int(Scalar::I32, 2), message, length], &[written]),
            call(locals, "exit", vec![Expr::int(Scalar::I32, 1)], &[]),
            StmtKind::Unreachable,
        ];
        // Aligning by hand is several times faster than `aligned_alloc`.
        let aligned = rounded_up(&locals.read(block), ALIGNMENT);
        let advice = advise(locals.read(block), (&bytes - PAGE_BYTES).and(&Expr::index(-PAGE_BYTES)), locals);
        let fits = bytes.compare(Comparison::Le, &capacity);
        vec![
            when(fits, vec![StmtKind::Return(vec![address, capacity, old.clone()])]),
            call(locals, RELEASE, vec![old], &[]),
            keep_freed_blocks(is_kept, locals),
            call(locals, "malloc", vec![&bytes + ALIGNMENT], &[block]),
            when(locals.read(block).compare(Comparison::Eq, &null()), failure),
            when(bytes.compare(Comparison::Ge, &Expr::index(HUGE_BYTES)), vec![advice]),
            StmtKind::Return(vec![aligned, bytes, locals.read(block)]),
        ]
    })
}

fn rounded_up(address: &Expr, unit: i64) -> Expr {
    let number = Expr::op(Op::Bitcast, Scalar::I64, [address.clone()]);
    address.offset(&number.unary(Op::Neg).and(&Expr::index(unit - 1)))
}

/// Asks for huge pages, for this many bytes from the block's first whole page on.
fn advise(block: Expr, bytes: Expr, locals: &mut Locals) -> StmtKind {
    let advised = locals.new_var("advised", Scalar::I32);
    let arguments = vec![rounded_up(&block, PAGE_BYTES), bytes, Expr::int(Scalar::I32, MADV_HUGEPAGE)];
    call(locals, "madvise", arguments, &[advised])
}

/// Allocates and frees a large block, once, without touching it. Empty advice on it keeps LLVM from removing the pair.
fn keep_freed_blocks(is_kept: Expr, locals: &mut Locals) -> StmtKind {
    let object = locals.new_object(Object::private("is_kept", Storage::Indirect));
    let flag = Access::new(Rc::new(View::packed(object, is_kept, 1, [])), Vec::new(), Scalar::I8);
    let block = locals.new_var("large", Scalar::Ptr);
    let first_time = vec![
        StmtKind::Store(flag.clone(), Expr::int(Scalar::I8, 1)),
        call(locals, "malloc", vec![Expr::index(KEPT_BYTES)], &[block]),
        advise(locals.read(block), Expr::index(0), locals),
        call(locals, "free", vec![locals.read(block)], &[]),
    ];
    when(Expr::load(flag).compare(Comparison::Eq, &Expr::int(Scalar::I8, 0)), first_time)
}

fn release() -> Procedure {
    helper(RELEASE, release_signature(), |locals, [block]| {
        let is_on_heap = block.compare(Comparison::Ne, &null());
        vec![when(is_on_heap, vec![call(locals, "free", vec![block], &[])]), StmtKind::Return(Vec::new())]
    })
}

fn helper<const N: usize>(
    symbol: &str,
    signature: Signature,
    body: impl FnOnce(&mut Locals, [Expr; N]) -> Vec<StmtKind>,
) -> Procedure {
    let mut locals = Locals::default();
    let parameters: [VarId; N] =
        std::array::from_fn(|index| locals.new_var("parameter", signature.parameters[index].ty));
    let values = parameters.map(|var| locals.read(var));
    let body = placed(body(&mut locals, values));
    let (name, linkage, span) = (symbol.into(), Linkage::Internal, Span::default());
    let (signature, parameters) = (Rc::new(signature), parameters.into());
    Procedure { name, symbol: symbol.into(), linkage, span, signature, parameters, locals, body }
}

fn null() -> Expr {
    Expr::int(Scalar::Ptr, 0)
}

fn placed(kinds: Vec<StmtKind>) -> Vec<Stmt> {
    kinds.into_iter().map(|kind| kind.at(Span::default())).collect()
}

fn when(condition: Expr, then: Vec<StmtKind>) -> StmtKind {
    StmtKind::If { condition, then: placed(then), otherwise: Vec::new() }
}

fn call(locals: &Locals, symbol: &str, arguments: Vec<Expr>, results: &[VarId]) -> StmtKind {
    StmtKind::Call(Box::new(Call {
        callee: Expr::new(Scalar::Ptr, ExprKind::Procedure(symbol.into())),
        signature: Rc::new(Signature::direct(
            arguments.iter().map(Expr::ty),
            results.iter().map(|var| locals[*var].ty),
        )),
        arguments,
        results: results.into(),
        reads: Vec::new(),
        writes: Vec::new(),
        reach: Reach::Anything,
        actuals: Vec::new(),
    }))
}
