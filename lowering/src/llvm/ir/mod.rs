//! A safe view of LLVM IR, for the few changes that cannot be made in MLIR.
//!
//! Nothing is freed while an `Editor` lives, so no handle can dangle.

mod reals;
mod symbols;

use std::cell::RefCell;
use std::iter::successors;
use std::marker::PhantomData;

use llvm_sys::core::*;
use llvm_sys::prelude::*;
use llvm_sys::{LLVMAttributeFunctionIndex, LLVMIntPredicate, LLVMOpcode, LLVMTypeKind};

use super::Module;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Value<'m>(LLVMValueRef, PhantomData<&'m ()>);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Block<'m>(LLVMBasicBlockRef, PhantomData<&'m ()>);

pub(super) struct Editor<'m> {
    module: LLVMModuleRef,
    builder: LLVMBuilderRef,
    replaced: RefCell<Vec<LLVMValueRef>>,
    borrow: PhantomData<&'m mut Module>,
}

/// Follows one of LLVM's linked lists.
pub(super) fn list<T>(first: *mut T, next: unsafe extern "C" fn(*mut T) -> *mut T) -> Vec<*mut T> {
    let present = |item: *mut T| (!item.is_null()).then_some(item);
    // SAFETY: each item is live, and nothing changes the list meanwhile.
    successors(present(first), |item| present(unsafe { next(*item) })).collect()
}

fn value<'m>(raw: LLVMValueRef) -> Value<'m> {
    Value(raw, PhantomData)
}

fn block<'m>(raw: LLVMBasicBlockRef) -> Block<'m> {
    Block(raw, PhantomData)
}

// SAFETY, for all that follows: handles are live as the header says, and a query that suits only some values checks first.
impl<'m> Value<'m> {
    /// `None` unless it is an instruction.
    pub fn opcode(self) -> Option<LLVMOpcode> {
        self.block().map(|_| unsafe { LLVMGetInstructionOpcode(self.0) })
    }

    pub fn is(self, opcode: LLVMOpcode) -> bool {
        self.opcode() == Some(opcode)
    }

    /// LLVM writes a sum that cannot carry as an `or`.
    pub fn is_sum(self) -> bool {
        self.is(LLVMOpcode::LLVMAdd) || self.is(LLVMOpcode::LLVMOr) && unsafe { LLVMGetIsDisjoint(self.0) != 0 }
    }

    pub fn block(self) -> Option<Block<'m>> {
        unsafe { (!LLVMIsAInstruction(self.0).is_null()).then(|| block(LLVMGetInstructionParent(self.0))) }
    }

    pub fn is_constant(self) -> bool {
        unsafe { LLVMIsConstant(self.0) != 0 }
    }

    pub fn is_i64(self) -> bool {
        unsafe {
            let ty = LLVMTypeOf(self.0);
            LLVMGetTypeKind(ty) == LLVMTypeKind::LLVMIntegerTypeKind && LLVMGetIntTypeWidth(ty) == 64
        }
    }

    /// Those of an instruction.
    pub fn operands(self) -> Vec<Self> {
        let count = self.block().map_or(0, |_| unsafe { LLVMGetNumOperands(self.0) as u32 });
        (0..count).map(|index| value(unsafe { LLVMGetOperand(self.0, index) })).collect()
    }

    pub fn users(self) -> Vec<Self> {
        unsafe {
            list(LLVMGetFirstUse(self.0), LLVMGetNextUse).into_iter().map(|one| value(LLVMGetUser(one))).collect()
        }
    }

    /// Those of a phi.
    pub fn incoming(self) -> Vec<(Self, Block<'m>)> {
        let count = if self.is(LLVMOpcode::LLVMPHI) { unsafe { LLVMCountIncoming(self.0) } } else { 0 };
        let pair =
            |index| unsafe { (value(LLVMGetIncomingValue(self.0, index)), block(LLVMGetIncomingBlock(self.0, index))) };
        (0..count).map(pair).collect()
    }

    pub fn integer_predicate(self) -> Option<LLVMIntPredicate> {
        self.is(LLVMOpcode::LLVMICmp).then(|| unsafe { LLVMGetICmpPredicate(self.0) })
    }
}

fn attribute_kind(name: &str) -> u32 {
    unsafe { LLVMGetEnumAttributeKindForName(name.as_ptr().cast(), name.len()) }
}

fn intrinsic_id(name: &str) -> u32 {
    unsafe { LLVMLookupIntrinsicID(name.as_ptr().cast(), name.len()) }
}

impl<'m> Block<'m> {
    pub fn instructions(self) -> Vec<Value<'m>> {
        list(unsafe { LLVMGetFirstInstruction(self.0) }, LLVMGetNextInstruction).into_iter().map(value).collect()
    }

    pub fn terminator(self) -> Value<'m> {
        value(unsafe { LLVMGetBasicBlockTerminator(self.0) })
    }

    pub fn successors(self) -> Vec<Self> {
        let end = self.terminator().0;
        unsafe { (0..LLVMGetNumSuccessors(end)).map(|index| block(LLVMGetSuccessor(end, index))).collect() }
    }
}

impl<'m> Editor<'m> {
    /// The module must be valid.
    pub fn new(module: &'m mut Module) -> Self {
        let builder = unsafe { LLVMCreateBuilderInContext(LLVMGetModuleContext(module.raw())) };
        Self { module: module.raw(), builder, replaced: RefCell::default(), borrow: PhantomData }
    }

    /// The blocks of each function.
    pub fn functions(&self) -> Vec<Vec<Block<'_>>> {
        let blocks = |function| list(unsafe { LLVMGetFirstBasicBlock(function) }, LLVMGetNextBasicBlock);
        let functions = list(unsafe { LLVMGetFirstFunction(self.module) }, LLVMGetNextFunction);
        functions.into_iter().map(|function| blocks(function).into_iter().map(block).collect()).collect()
    }

    pub fn name_if_unnamed(&self, block: Block) {
        unsafe {
            if *LLVMGetBasicBlockName(block.0) == 0 {
                LLVMSetValueName2(LLVMBasicBlockAsValue(block.0), c"bb".as_ptr(), 2);
            }
        }
    }

    /// Says whether passes may change the block's function.
    pub fn allow_optimization(&self, block: Block, is_allowed: bool) {
        for attribute in ["optnone", "noinline"].map(|name| self.attribute(name)) {
            unsafe {
                let (function, whole) = (LLVMGetBasicBlockParent(block.0), LLVMAttributeFunctionIndex);
                if is_allowed {
                    LLVMRemoveEnumAttributeAtIndex(function, whole, LLVMGetEnumAttributeKind(attribute));
                } else {
                    LLVMAddAttributeAtIndex(function, whole, attribute);
                }
            }
        }
    }

    /// One whose value, if it takes one, is zero.
    fn attribute(&self, name: &str) -> LLVMAttributeRef {
        unsafe { LLVMCreateEnumAttribute(LLVMGetModuleContext(self.module), attribute_kind(name), 0) }
    }

    /// New instructions go before this one.
    pub fn before(&self, instruction: Value) -> &Self {
        assert!(instruction.block().is_some());
        unsafe { LLVMPositionBuilderBefore(self.builder, instruction.0) };
        self
    }

    /// Gives an instruction's uses to `new`. It is erased when editing ends.
    pub fn replace(&self, old: Value, new: Value) {
        assert!(old.block().is_some());
        unsafe { LLVMReplaceAllUsesWith(old.0, new.0) };
        self.replaced.borrow_mut().push(old.0);
    }

    /// Makes the users of an instruction that is no phi or terminator see it through a `freeze`.
    pub fn freeze(&self, instruction: Value) {
        assert!(instruction.block().is_some_and(|block| block.terminator() != instruction));
        unsafe {
            self.before(value(LLVMGetNextInstruction(instruction.0)));
            let frozen = LLVMBuildFreeze(self.builder, instruction.0, c"".as_ptr());
            LLVMReplaceAllUsesWith(instruction.0, frozen);
            LLVMSetOperand(frozen, 0, instruction.0);
        }
    }

    /// It wraps.
    pub fn binary(&self, opcode: LLVMOpcode, left: Value, right: Value) -> Value<'_> {
        value(unsafe { LLVMBuildBinOp(self.builder, opcode, left.0, right.0, c"".as_ptr()) })
    }

    pub fn compare(&self, predicate: LLVMIntPredicate, left: Value, right: Value) -> Value<'_> {
        value(unsafe { LLVMBuildICmp(self.builder, predicate, left.0, right.0, c"".as_ptr()) })
    }

    /// Whether the instruction is an address step in bytes from one scalar pointer.
    pub fn is_byte_step(&self, step: Value) -> bool {
        step.is(LLVMOpcode::LLVMGetElementPtr)
            && unsafe {
                LLVMGetTypeKind(LLVMTypeOf(step.0)) == LLVMTypeKind::LLVMPointerTypeKind
                    && LLVMGetGEPSourceElementType(step.0) == self.byte()
            }
    }

    pub fn offset(&self, pointer: Value, bytes: Value) -> Value<'_> {
        value(unsafe { LLVMBuildGEP2(self.builder, self.byte(), pointer.0, &mut { bytes.0 }, 1, c"".as_ptr()) })
    }

    fn byte(&self) -> LLVMTypeRef {
        unsafe { LLVMInt8TypeInContext(LLVMGetModuleContext(self.module)) }
    }

    /// A phi that has `first` from one block, and from another what `next` makes of the phi itself.
    pub fn recurrence<'s>(
        &'s self,
        first: (Value, Block),
        from: Block,
        next: impl FnOnce(Value<'s>) -> Value<'s>,
    ) -> Value<'s> {
        unsafe {
            let phi = LLVMBuildPhi(self.builder, LLVMTypeOf(first.0.0), c"".as_ptr());
            let (mut values, mut blocks) = ([first.0.0, next(value(phi)).0], [first.1.0, from.0]);
            LLVMAddIncoming(phi, values.as_mut_ptr(), blocks.as_mut_ptr(), 2);
            value(phi)
        }
    }

    /// Calls an intrinsic that is overloaded on the types of `overloads`, with `texts` as further, metadata arguments.
    pub fn call(&self, intrinsic: &str, overloads: &[Value], operands: &[Value], texts: &[&str]) -> Value<'_> {
        let id = intrinsic_id(intrinsic);
        assert!(id != 0, "LLVM has no {intrinsic}");
        unsafe {
            let context = LLVMGetModuleContext(self.module);
            let mut types: Vec<_> = overloads.iter().map(|overload| LLVMTypeOf(overload.0)).collect();
            let function = LLVMGetIntrinsicDeclaration(self.module, id, types.as_mut_ptr(), types.len());
            let text = |text: &&str| {
                LLVMMetadataAsValue(context, LLVMMDStringInContext2(context, text.as_ptr().cast(), text.len()))
            };
            let mut arguments: Vec<_> =
                operands.iter().map(|operand| operand.0).chain(texts.iter().map(text)).collect();
            let (ty, count) = (LLVMGlobalGetValueType(function), arguments.len() as u32);
            value(LLVMBuildCall2(self.builder, ty, function, arguments.as_mut_ptr(), count, c"".as_ptr()))
        }
    }
}

impl Drop for Editor<'_> {
    fn drop(&mut self) {
        let mut replaced = self.replaced.take();
        replaced.sort();
        replaced.dedup();
        unsafe {
            LLVMDisposeBuilder(self.builder);
            replaced
                .into_iter()
                .filter(|old| LLVMGetFirstUse(*old).is_null())
                .for_each(|old| LLVMInstructionEraseFromParent(old));
        }
    }
}
