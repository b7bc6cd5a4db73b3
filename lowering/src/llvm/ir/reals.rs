//! The part of the view that concerns vectors and operations on reals.

use std::ffi::c_char;

use llvm_sys::core::*;
use llvm_sys::{LLVMAttributeFunctionIndex, LLVMOpcode, LLVMRealPredicate, LLVMTypeKind};

use super::{Editor, Value, value};

/// The size of the narrowest vector register.
const REGISTER_BYTES: usize = 16;

/// A text that LLVM keeps for as long as the module lives.
unsafe fn borrowed<'m>(start: *const c_char, length: usize) -> Option<&'m str> {
    // SAFETY: the caller has both from LLVM.
    (!start.is_null()).then(|| str::from_utf8(unsafe { std::slice::from_raw_parts(start.cast(), length) }).ok())?
}

// SAFETY, for all that follows: as in the parent module.
impl<'m> Value<'m> {
    /// One for a scalar, and `None` for a scalable vector.
    pub fn lanes(self) -> Option<usize> {
        unsafe {
            let ty = LLVMTypeOf(self.0);
            match LLVMGetTypeKind(ty) {
                LLVMTypeKind::LLVMVectorTypeKind => Some(LLVMGetVectorSize(ty) as usize),
                LLVMTypeKind::LLVMScalableVectorTypeKind => None,
                _ => Some(1),
            }
        }
    }

    /// Whether it is a fixed vector of reals that leaves no lane of a register empty.
    pub fn fills_registers(self) -> bool {
        let Some(count @ 2..) = self.lanes() else { return false };
        let element = unsafe { LLVMGetTypeKind(LLVMGetElementType(LLVMTypeOf(self.0))) };
        let bytes = if element == LLVMTypeKind::LLVMFloatTypeKind { 4 } else { 8 };
        count.is_power_of_two() && count * bytes >= REGISTER_BYTES
    }

    pub fn as_index(self) -> Option<usize> {
        unsafe { (!LLVMIsAConstantInt(self.0).is_null()).then(|| LLVMConstIntGetZExtValue(self.0) as usize) }
    }

    /// Whether it is a constant real, or a vector of them, that does not start with a NaN. A scalable one may.
    pub fn is_number(self) -> bool {
        unsafe {
            let is_vector = self.is_constant() && self.lanes() != Some(1);
            let first = if is_vector { LLVMGetAggregateElement(self.0, 0) } else { self.0 };
            first.is_null() || !LLVMIsAConstantFP(first).is_null() && !LLVMConstRealGetDouble(first, &mut 0).is_nan()
        }
    }

    /// The lanes that a shuffle picks, of which some may be left open.
    pub fn picks(self) -> Vec<Option<usize>> {
        let count = if self.is(LLVMOpcode::LLVMShuffleVector) { unsafe { LLVMGetNumMaskElements(self.0) } } else { 0 };
        (0..count).map(|place| unsafe { LLVMGetMaskValue(self.0, place) }.try_into().ok()).collect()
    }

    pub fn real_predicate(self) -> Option<LLVMRealPredicate> {
        self.is(LLVMOpcode::LLVMFCmp).then(|| unsafe { LLVMGetFCmpPredicate(self.0) })
    }

    /// The name of the intrinsic that it calls, without the types.
    pub fn intrinsic(self) -> Option<&'m str> {
        unsafe {
            if LLVMIsAIntrinsicInst(self.0).is_null() {
                return None;
            }
            let mut length = 0;
            let name = borrowed(LLVMGetValueName2(LLVMGetCalledValue(self.0), &mut length), length)?;
            let is_type = |(dot, _): &(usize, &str)| {
                name[dot + 1..].split('.').next().is_some_and(|word| word.ends_with(|last: char| last.is_ascii_digit()))
            };
            Some(name.match_indices('.').find(is_type).map_or(name, |(dot, _)| &name[..dot]))
        }
    }

    /// The operands that it computes with: those of a call leave out the callee and the texts.
    pub fn inputs(self) -> Vec<Self> {
        let mut operands = self.operands();
        operands.truncate(operands.len() - usize::from(self.is(LLVMOpcode::LLVMCall)) - self.texts().len());
        operands
    }

    /// The metadata arguments of a call.
    pub fn texts(self) -> Vec<&'m str> {
        let text = |operand: Self| unsafe {
            let mut length = 0;
            borrowed(LLVMGetMDString(operand.0, &mut length), length as usize)
        };
        self.operands().into_iter().filter_map(text).collect()
    }

    /// Whether it calls a function, other than an intrinsic, that is declared to touch no memory.
    pub fn is_memoryless_library_call(self) -> bool {
        self.is(LLVMOpcode::LLVMCall)
            && unsafe {
                let callee = LLVMIsAFunction(LLVMGetCalledValue(self.0));
                if callee.is_null() || LLVMGetIntrinsicID(callee) != 0 {
                    return false;
                }
                let kind = super::attribute_kind("memory");
                let effects = LLVMGetEnumAttributeAtIndex(callee, LLVMAttributeFunctionIndex, kind);
                !effects.is_null() && LLVMGetEnumAttributeValue(effects) == 0
            }
    }
}

impl Editor<'_> {
    pub fn mark_memoryless(&self, call: Value) {
        assert!(call.is(LLVMOpcode::LLVMCall));
        unsafe { LLVMAddCallSiteAttribute(call.0, LLVMAttributeFunctionIndex, self.attribute("memory")) }
    }

    /// Says whether the call's floating-point exceptions matter.
    pub fn mark_strict(&self, call: Value, is_strict: bool) {
        assert!(call.is(LLVMOpcode::LLVMCall));
        unsafe {
            if is_strict {
                LLVMAddCallSiteAttribute(call.0, LLVMAttributeFunctionIndex, self.attribute("strictfp"));
            } else {
                LLVMRemoveCallSiteEnumAttribute(call.0, LLVMAttributeFunctionIndex, super::attribute_kind("strictfp"));
            }
        }
    }

    /// Gives `new` the fast-math flags of `old`, if both can have them.
    pub fn with_flags_of<'v>(&self, old: Value, new: Value<'v>) -> Value<'v> {
        unsafe {
            if new.block().is_some() && LLVMCanValueUseFastMathFlags(old.0) & LLVMCanValueUseFastMathFlags(new.0) != 0 {
                LLVMSetFastMathFlags(new.0, LLVMGetFastMathFlags(old.0));
            }
        }
        new
    }

    pub fn set_operand(&self, instruction: Value, position: usize, operand: Value) {
        assert!(position < instruction.operands().len());
        unsafe { LLVMSetOperand(instruction.0, position as u32, operand.0) }
    }

    /// To the type of `like`.
    pub fn convert(&self, opcode: LLVMOpcode, operand: Value, like: Value) -> Value<'_> {
        value(unsafe { LLVMBuildCast(self.builder, opcode, operand.0, LLVMTypeOf(like.0), c"".as_ptr()) })
    }

    pub fn compare_reals(&self, predicate: LLVMRealPredicate, left: Value, right: Value) -> Value<'_> {
        value(unsafe { LLVMBuildFCmp(self.builder, predicate, left.0, right.0, c"".as_ptr()) })
    }

    /// These lanes of a fixed vector.
    pub fn shuffle(&self, vector: Value, picks: &[usize]) -> Value<'_> {
        assert!(vector.lanes().is_some_and(|count| count > 1));
        unsafe {
            let word = LLVMInt32TypeInContext(LLVMGetModuleContext(self.module));
            let mut picks = Vec::from_iter(picks.iter().map(|pick| LLVMConstInt(word, *pick as u64, 0)));
            let (mask, nothing) =
                (LLVMConstVector(picks.as_mut_ptr(), picks.len() as u32), LLVMGetPoison(LLVMTypeOf(vector.0)));
            value(LLVMBuildShuffleVector(self.builder, vector.0, nothing, mask, c"".as_ptr()))
        }
    }
}
