//! LLVM's code generator for one target.

use std::ffi::CStr;
use std::ptr::{null, null_mut};
use std::sync::{Once, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use llvm_sys::core::{LLVMDisposeMemoryBuffer, LLVMGetBufferSize, LLVMGetBufferStart, LLVMSetTarget};
use llvm_sys::support::LLVMParseCommandLineOptions;
use llvm_sys::target::*;
use llvm_sys::target_machine::*;
use llvm_sys::transforms::pass_builder::*;

use super::{Module, c_string, check, take_message};
use crate::{Architecture, Level, Target};

/// LLVM's process-wide options.
const OPTIONS: &[&CStr] = &[
    // Otherwise a loop hint lets the vectorizer reorder a sum of reals.
    c"-hints-allow-reordering=false",
    // A masked last pass would compute with whatever its idle lanes hold. Short loops would get one too.
    c"-prefer-predicate-over-epilogue=scalar-epilogue",
    c"-vectorizer-min-trip-count=0",
    c"-sve-prefer-fixed-over-scalable-if-equal=false",
    // Only the smallest scalar loops gain from unrolling; the others gain spills.
    c"-unroll-partial-threshold=24",
    c"-unroll-max-count=4",
    // The mode for huge functions does not start again after each change, which is quadratic.
    c"-cgpp-huge-func=0",
    c"-disable-post-ra",
    // Instructions have sunk already, and sinking them again adds spills to inner loops.
    c"-disable-machine-sink",
    c"-pass-remarks=loop-vectorize",
    c"-pass-remarks-missed=loop-vectorize|regalloc",
    c"-pass-remarks-analysis=loop-vectorize",
];

pub(crate) struct Machine(LLVMTargetMachineRef);

#[derive(Clone, Copy)]
pub(crate) enum FileKind {
    Assembly,
    Object,
}

/// Whether LLVM's code generator reduces the strength of loops.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum StrengthReduction {
    On,
    Off,
}

impl StrengthReduction {
    /// The option is process-wide, so it changes only while no thread generates code.
    fn hold(self) -> RwLockReadGuard<'static, Self> {
        static CURRENT: RwLock<StrengthReduction> = RwLock::new(StrengthReduction::On);
        if let Ok(current) = CURRENT.read()
            && *current == self
        {
            return current;
        }
        let mut current = CURRENT.write().unwrap_or_else(PoisonError::into_inner);
        *current = self;
        set_options(&[if self == Self::On { c"-disable-lsr=false" } else { c"-disable-lsr=true" }]);
        RwLockWriteGuard::downgrade(current)
    }
}

fn set_options(options: &[&CStr]) {
    let words: Vec<_> = [c"fhoist"].iter().chain(options).map(|word| word.as_ptr()).collect();
    // SAFETY: the words outlive the call, and no thread reads an option while it is set.
    unsafe { LLVMParseCommandLineOptions(words.len() as i32, words.as_ptr(), null()) }
}

pub(crate) fn host_cpu() -> String {
    // SAFETY: LLVM returns a new message.
    unsafe { take_message(LLVMGetHostCPUName()) }
}

pub(crate) fn host_features() -> String {
    // SAFETY: LLVM returns a new message.
    unsafe { take_message(LLVMGetHostCPUFeatures()) }
}

pub(super) fn initialize() {
    static ONCE: Once = Once::new();
    // SAFETY: this runs once, before any machine exists.
    ONCE.call_once(|| unsafe {
        LLVMInitializeX86TargetInfo();
        LLVMInitializeX86Target();
        LLVMInitializeX86TargetMC();
        LLVMInitializeX86AsmPrinter();
        LLVMInitializeX86AsmParser();
        LLVMInitializeAArch64TargetInfo();
        LLVMInitializeAArch64Target();
        LLVMInitializeAArch64TargetMC();
        LLVMInitializeAArch64AsmPrinter();
        set_options(OPTIONS);
    });
}

impl Machine {
    pub(crate) fn new(target: &Target, level: Level, position_independent: bool) -> Self {
        initialize();
        let level = match level {
            Level::O0 => LLVMCodeGenOptLevel::LLVMCodeGenLevelNone,
            Level::O1 => LLVMCodeGenOptLevel::LLVMCodeGenLevelLess,
            Level::O2 | Level::O3 => LLVMCodeGenOptLevel::LLVMCodeGenLevelDefault,
        };
        let relocation =
            if position_independent { LLVMRelocMode::LLVMRelocPIC } else { LLVMRelocMode::LLVMRelocStatic };
        // LLVM ends the process when it meets a 32-bit processor without these.
        let required = if target.architecture() == Architecture::X86_64 { "+64bit,+sse2," } else { "" };
        let features = format!("{required}{}", target.features);
        let [triple, cpu, features] = [&target.triple, &target.cpu, features.trim_end_matches(',')].map(c_string);
        let (mut backend, mut message) = (null_mut(), null_mut());
        // SAFETY: the strings outlive the calls, and `backend` is set when the lookup succeeds.
        unsafe {
            let failed = LLVMGetTargetFromTriple(triple.as_ptr(), &mut backend, &mut message);
            assert!(failed == 0, "{}", take_message(message));
            let (cpu, features, model) = (cpu.as_ptr(), features.as_ptr(), LLVMCodeModel::LLVMCodeModelDefault);
            let machine = LLVMCreateTargetMachine(backend, triple.as_ptr(), cpu, features, level, relocation, model);
            LLVMSetTargetMachineAsmVerbosity(machine, 1);
            Self(machine)
        }
    }

    /// Gives the module this machine's triple and data layout.
    pub(crate) fn adopt(&self, module: &mut Module) {
        // SAFETY: both handles are live, and the module copies what it is given.
        unsafe {
            let triple = c_string(&take_message(LLVMGetTargetMachineTriple(self.0)));
            LLVMSetTarget(module.raw(), triple.as_ptr());
            let layout = LLVMCreateTargetDataLayout(self.0);
            LLVMSetModuleDataLayout(module.raw(), layout);
            LLVMDisposeTargetData(layout);
        }
    }

    /// Runs a pipeline written as for `opt -passes=`.
    pub(crate) fn run(&self, module: &mut Module, pipeline: &str) -> Result<(), String> {
        // SAFETY: both handles are live; the options and the error are freed here.
        unsafe {
            let options = LLVMCreatePassBuilderOptions();
            let error = LLVMRunPasses(module.raw(), c_string(pipeline).as_ptr(), self.0, options);
            LLVMDisposePassBuilderOptions(options);
            check(error)
        }
    }

    pub(crate) fn emit(
        &self,
        module: &mut Module,
        kind: FileKind,
        strength: StrengthReduction,
    ) -> Result<Vec<u8>, String> {
        let _setting = strength.hold();
        let kind = match kind {
            FileKind::Assembly => LLVMCodeGenFileType::LLVMAssemblyFile,
            FileKind::Object => LLVMCodeGenFileType::LLVMObjectFile,
        };
        let (mut message, mut buffer) = (null_mut(), null_mut());
        // SAFETY: both handles are live; the buffer is copied before it is freed.
        unsafe {
            if LLVMTargetMachineEmitToMemoryBuffer(self.0, module.raw(), kind, &mut message, &mut buffer) != 0 {
                return Err(take_message(message));
            }
            let bytes =
                std::slice::from_raw_parts(LLVMGetBufferStart(buffer).cast(), LLVMGetBufferSize(buffer)).to_vec();
            LLVMDisposeMemoryBuffer(buffer);
            Ok(bytes)
        }
    }
}

impl Drop for Machine {
    fn drop(&mut self) {
        // SAFETY: this is the only owner.
        unsafe { LLVMDisposeTargetMachine(self.0) }
    }
}
