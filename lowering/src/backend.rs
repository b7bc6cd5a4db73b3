//! From the loop IR, through MLIR and LLVM, to an object file.

use std::cell::RefCell;
use std::rc::Rc;

use fhoist_dialects::fir::{self, Builder};
use fhoist_dialects::loops::Module;
use fhoist_frontend::source::Sources;
use melior::ir::operation::{OperationLike, OperationPrintingFlags};
use melior::pass::{self, PassManager};
use melior::{Context, ir};

use crate::llvm::{self, FileKind, Machine, StrengthReduction};
pub use crate::llvm::{Jit, LlvmRemark, LlvmRemarkKind};
pub use crate::math::has_vector_math;
use crate::pipeline::CompilerBug;
use crate::{Architecture, Level, Options, emit, offset};

/// Where compilation stops.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    /// MLIR with `fir.xarray_coor`.
    Fir,
    /// MLIR with the offsets lowered.
    Mlir,
    /// Optimized LLVM IR.
    Llvm,
    Asm,
    Obj,
}

#[derive(Clone, Debug)]
pub struct Output {
    /// Text, except at `Stage::Obj`.
    pub bytes: Vec<u8>,
    /// They need `Options::line_tables`. The vectorizer's come from `Stage::Llvm` on, and spills from `Stage::Asm` on.
    pub remarks: Vec<LlvmRemark>,
}

pub fn compile(module: &Module, sources: &Sources, options: &Options, stage: Stage) -> Result<Output, CompilerBug> {
    run(module, sources, options, stage)
        .map_err(|message| CompilerBug { procedure: culprit(module, &message), message })
}

/// The procedure whose symbol a message quotes, or the only one.
fn culprit(module: &Module, message: &str) -> String {
    let is_alone = module.procedures.len() == 1;
    let found = module.procedures.iter().find(|procedure| is_alone || message.contains(&*procedure.symbol));
    found.map(|procedure| procedure.name.clone()).unwrap_or_default()
}

fn run(module: &Module, sources: &Sources, options: &Options, stage: Stage) -> Result<Output, String> {
    let context = fir::context();
    let complaints = Complaints::of(&context);
    let builder = Builder::new(&context);
    let mut mlir = emit::emit(&builder, module, sources, options);
    if stage > Stage::Fir {
        offset::lower(&builder, &mlir, options.into());
    }
    if stage <= Stage::Mlir {
        let text = print(&mlir, options).ok_or_else(|| complaints.take())?;
        return Ok(Output { bytes: text.into(), remarks: Vec::new() });
    }
    let translated = translate(&context, &mut mlir, options).ok_or_else(|| complaints.take())?;
    drop(mlir);
    generate(translated, options, stage)
}

/// Collects what MLIR would otherwise print.
struct Complaints(Rc<RefCell<Vec<String>>>);

impl Complaints {
    fn of(context: &Context) -> Self {
        let messages = Rc::<RefCell<Vec<String>>>::default();
        let shared = messages.clone();
        context.attach_diagnostic_handler(move |diagnostic| {
            shared.borrow_mut().push(diagnostic.to_string());
            true
        });
        Self(messages)
    }

    fn take(&self) -> String {
        format!("MLIR refused the code: {}", self.0.take().join("; "))
    }
}

fn print(module: &ir::Module, options: &Options) -> Option<String> {
    let flags = OperationPrintingFlags::new();
    let flags = if options.line_tables { flags.enable_debug_info(true, false).use_local_scope() } else { flags };
    module.as_operation().verify().then(|| module.as_operation().to_string_with_flags(flags).ok())?
}

fn translate(context: &Context, module: &mut ir::Module, options: &Options) -> Option<llvm::Module> {
    let passes = PassManager::new(context);
    // LLVM's verifier sees the same code next.
    passes.enable_verifier(cfg!(debug_assertions));
    passes.add_pass(pass::conversion::create_arith_to_llvm());
    if options.line_tables {
        passes.add_pass(pass::llvm::create_di_scope_for_llvm_func_op_pass());
    }
    passes.run(module).ok()?;
    llvm::Module::translate(module)
}

fn generate(mut module: llvm::Module, options: &Options, stage: Stage) -> Result<Output, String> {
    let machine = Machine::new(&options.target, options.level, options.position_independent);
    llvm::support_versions(&mut module, options.target.architecture())?;
    llvm::support_recording(&mut module)?;
    machine.adopt(&mut module);
    module.verify()?;
    llvm::optimize(&machine, &mut module, options)?;
    llvm::prepare_for_code(&mut module, options);
    llvm::prepare_object(&mut module, &options.object, options.target.architecture());
    let strength = if stage > Stage::Llvm && options.level > Level::O0 {
        keep_addresses(&machine, &mut module, options)?
    } else {
        StrengthReduction::On
    };
    if options.line_tables && stage != Stage::Obj {
        module.name_blocks();
    }
    let bytes = match stage {
        Stage::Asm => machine.emit(&mut module, FileKind::Assembly, strength)?,
        Stage::Obj => machine.emit(&mut module, FileKind::Object, strength)?,
        _ => module.print().into(),
    };
    let messages = module.take_messages();
    if !messages.errors.is_empty() {
        return Err(messages.errors.join("; "));
    }
    Ok(Output { bytes, remarks: messages.remarks.iter().filter_map(|text| LlvmRemark::parse(text)).collect() })
}

/// Sees to it that reassociated addresses survive code generation, and says what is left for LLVM to do.
fn keep_addresses(
    machine: &Machine,
    module: &mut llvm::Module,
    options: &Options,
) -> Result<StrengthReduction, String> {
    if !offset::Switches::from(options).reassociate {
        return Ok(StrengthReduction::On);
    }
    let is_x86 = options.target.architecture() == Architecture::X86_64;
    if is_x86 {
        llvm::reduce_strength(module);
        machine.run(module, "function(adce)")?;
    }
    llvm::seal_rows(module);
    Ok(if is_x86 { StrengthReduction::Off } else { StrengthReduction::On })
}
