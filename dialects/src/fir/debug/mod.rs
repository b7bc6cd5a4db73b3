//! Debug information, as attributes of MLIR's LLVM dialect.
//!
//! The C API cannot make those that Fortran needs, and a `distinct` number names one attribute only within one text.
//! So the attributes of a whole module are written as a list of aliases, and parsed at once.

use std::fmt::{self, Write};
use std::rc::Rc;

use fhoist_frontend::Span;
use melior::ir::attribute::ArrayAttribute;
use melior::ir::operation::OperationLike;
use melior::ir::{Attribute, Location, Module as MlirModule};
use rustc_hash::FxHashMap;

use super::builder::Named;
use super::{Builder, Value};
use crate::loops::{Home, Linkage, Module, Procedure, SourceScope, SourceType, SourceVariable};

mod types;

/// The file and the line of a place in the source.
pub type Locate<'a> = &'a dyn Fn(Span) -> (String, u32);

/// What the compile unit says of itself.
pub struct UnitFacts<'a> {
    pub file: &'a str,
    pub directory: &'a str,
    pub optimized: bool,
}

pub struct DebugInfo<'c> {
    /// The location of the module.
    pub unit: Location<'c>,
    /// By symbol.
    pub procedures: FxHashMap<Rc<str>, DebugScope<Attribute<'c>>>,
    /// The subprogram of each entry in the table of inlined calls.
    pub inlined: Vec<Attribute<'c>>,
    /// The variables that lie in each global, by its symbol.
    pub statics: FxHashMap<Rc<str>, Vec<Attribute<'c>>>,
}

pub struct DebugScope<A> {
    pub subprogram: A,
    /// The variables in its frame, with those that hold their bounds.
    pub variables: Vec<(A, Home)>,
}

/// The name of an attribute in the text.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Alias(usize);

impl fmt::Display for Alias {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "#d{}", self.0)
    }
}

const UNIT: Alias = Alias(1);

struct Writer<'a> {
    module: &'a Module,
    locate: Locate<'a>,
    facts: &'a UnitFacts<'a>,
    text: String,
    aliases: FxHashMap<String, Alias>,
    distinct: usize,
    /// Where the variables that are being described are declared.
    scope: Alias,
    variables: Vec<(Alias, Home)>,
    statics: Vec<(Rc<str>, Alias)>,
    records: FxHashMap<usize, Alias>,
}

impl<'c> Builder<'c> {
    pub fn debug_info(&self, module: &Module, facts: &UnitFacts, locate: Locate) -> DebugInfo<'c> {
        let mut writer = Writer::new(module, facts, locate);
        for (name, variable) in &module.source.module_variables {
            writer.scope = writer.fortran_module(name);
            writer.variable(variable);
        }
        let procedures = Vec::from_iter(module.procedures.iter().map(|procedure| writer.procedure(procedure)));
        let mut callees = FxHashMap::default();
        let inlined = Vec::from_iter(module.source.inlined.borrow().iter().map(|call| {
            *callees.entry(call.definition).or_insert_with(|| writer.inlined_callee(&call.callee, call.definition))
        }));
        let all = self.parse_aliases(&writer);
        let scope = |scope: DebugScope<Alias>| DebugScope {
            subprogram: all[scope.subprogram.0],
            variables: scope.variables.into_iter().map(|(alias, home)| (all[alias.0], home)).collect(),
        };
        let mut statics = FxHashMap::<_, Vec<_>>::default();
        writer.statics.into_iter().for_each(|(symbol, alias)| statics.entry(symbol).or_default().push(all[alias.0]));
        DebugInfo {
            unit: Location::fused(self.context, &[Location::new(self.context, facts.file, 1, 1)], all[UNIT.0]),
            procedures: module
                .procedures
                .iter()
                .map(|it| it.symbol.clone())
                .zip(procedures.into_iter().map(scope))
                .collect(),
            inlined: inlined.into_iter().map(|alias| all[alias.0]).collect(),
            statics,
        }
    }

    fn parse_aliases(&self, writer: &Writer) -> Vec<Attribute<'c>> {
        let names = list((0..writer.aliases.len()).map(Alias));
        let text = format!("{}module attributes {{debug.all = [{names}]}} {{}}", writer.text);
        let holder = MlirModule::parse(self.context, &text).expect("the debug information is valid");
        let all = holder.as_operation().attribute("debug.all").and_then(ArrayAttribute::try_from);
        let all = all.expect("the module has the list");
        (0..all.len()).flat_map(|index| all.element(index)).collect()
    }

    /// From here on the variable has this value. `steps` are DWARF's operations on it.
    pub fn debug_value(&self, variable: Attribute<'c>, value: Value<'c>, steps: &[Step]) {
        self.finish(self.start("llvm.intr.dbg.value", &[value], &self.debug_attributes(variable, steps)));
    }

    /// The variable is always at the address that the steps make of this one.
    pub fn debug_address(&self, variable: Attribute<'c>, address: Value<'c>, steps: &[Step]) {
        self.finish(self.start("llvm.intr.dbg.declare", &[address], &self.debug_attributes(variable, steps)));
    }

    fn debug_attributes(&self, variable: Attribute<'c>, steps: &[Step]) -> [Named<'c>; 2] {
        [("varInfo", variable), ("locationExpr", self.parsed(&format!("#llvm.di_expression{}", expression(steps))))]
    }
}

/// An operation of a DWARF expression.
#[derive(Clone, Copy, Debug)]
pub enum Step {
    Load,
    Offset(i64),
    /// What comes before gives only these bytes of the variable.
    Part {
        start: i64,
        bytes: i64,
    },
    Entity,
    Constant(i64),
    Add,
    Subtract,
    Multiply,
    IsNotEqual,
}

fn expression(steps: &[Step]) -> String {
    let spelled = |step: &Step| match step {
        Step::Load => "DW_OP_deref".to_owned(),
        Step::Offset(bytes @ 0..) => format!("DW_OP_plus_uconst({bytes})"),
        Step::Offset(bytes) => format!("DW_OP_constu({}), DW_OP_minus", -bytes),
        Step::Part { start, bytes } => format!("DW_OP_LLVM_fragment({}, {})", 8 * start, 8 * bytes),
        Step::Entity => "DW_OP_push_object_address".to_owned(),
        Step::Constant(value) => format!("DW_OP_consts({})", value.cast_unsigned()),
        Step::Add => "DW_OP_plus".to_owned(),
        Step::Subtract => "DW_OP_minus".to_owned(),
        Step::Multiply => "DW_OP_mul".to_owned(),
        Step::IsNotEqual => "DW_OP_ne".to_owned(),
    };
    let steps = list(steps.iter().filter(|step| !matches!(step, Step::Offset(0))).map(spelled));
    if steps.is_empty() { "<>".to_owned() } else { format!("<[{steps}]>") }
}

impl<'a> Writer<'a> {
    fn new(module: &'a Module, facts: &'a UnitFacts<'a>, locate: Locate<'a>) -> Self {
        let (text, aliases, variables, statics, records) = Default::default();
        let mut writer =
            Self { module, locate, facts, text, aliases, distinct: 0, scope: UNIT, variables, statics, records };
        let (file, id) = (writer.file(facts.file), writer.identity());
        let unit = writer.define(format!(
            "compile_unit<id = {id}, sourceLanguage = DW_LANG_Fortran95, file = {file}, producer = \"fhoist {}\", \
             isOptimized = {}, emissionKind = Full, nameTableKind = None>",
            env!("CARGO_PKG_VERSION"),
            facts.optimized,
        ));
        assert!(unit == UNIT, "only its file comes before the unit");
        writer
    }

    /// `attribute` is what follows `#llvm.di_`.
    fn define(&mut self, attribute: String) -> Alias {
        let next = Alias(self.aliases.len());
        *self.aliases.entry(attribute).or_insert_with_key(|attribute| {
            writeln!(self.text, "{next} = #llvm.di_{attribute}").expect("a string accepts any text");
            next
        })
    }

    fn identity(&mut self) -> String {
        self.distinct += 1;
        format!("distinct[{}]<>", self.distinct)
    }

    fn file(&mut self, path: &str) -> Alias {
        self.define(format!("file<{} in {}>", quoted(path), quoted(self.facts.directory)))
    }

    /// The fields `file` and `line`.
    fn place(&mut self, span: Span) -> String {
        let (path, line) = (self.locate)(span);
        format!("file = {}, line = {line}", self.file(&path))
    }

    fn fortran_module(&mut self, name: &str) -> Alias {
        let has_it = |procedure: &Procedure| {
            procedure.locals.source.as_ref().is_some_and(|scope| scope.module.as_deref() == Some(name))
        };
        let is_defined = self.module.source.module_variables.iter().any(|(own, _)| **own == *name)
            || self.module.procedures.iter().any(has_it);
        self.define(format!("module<scope = {UNIT}, name = {}, isDecl = {}>", quoted(name), !is_defined))
    }

    fn inlined_callee(&mut self, name: &str, span: Span) -> Alias {
        let (id, place, ty) = (self.identity(), self.place(span), self.procedure_type(None));
        self.define(format!(
            "subprogram<id = {id}, compileUnit = {UNIT}, scope = {UNIT}, name = {}, {place}, \
             subprogramFlags = \"Definition|Optimized\", type = {ty}>",
            quoted(name)
        ))
    }

    fn procedure(&mut self, procedure: &Procedure) -> DebugScope<Alias> {
        let source = procedure.locals.source.as_deref();
        let owner = source.and_then(|source| source.module.as_ref()).map_or(UNIT, |name| self.fortran_module(name));
        let (itself, id, place) = (self.identity(), self.identity(), self.place(procedure.span));
        let retained = source.map(|source| self.retained(source, &itself)).filter(|nodes| !nodes.is_empty());
        let flags = [("LocalToUnit|", procedure.linkage == Linkage::Internal), ("Optimized|", self.facts.optimized)];
        let flags = String::from_iter(flags.into_iter().filter_map(|(flag, holds)| holds.then_some(flag)));
        let ty = self.procedure_type(source.and_then(|source| source.result.as_ref()));
        let subprogram = self.define(format!(
            "subprogram<recId = {itself}, id = {id}, compileUnit = {UNIT}, scope = {owner}, name = {}, \
             linkageName = {}, {place}, scopeLine = {}, subprogramFlags = \"{flags}Definition\", type = {ty}{}>",
            quoted(&procedure.name),
            quoted(&procedure.symbol),
            (self.locate)(procedure.span).1,
            retained.map(|nodes| format!(", retainedNodes = {nodes}")).unwrap_or_default(),
        ));
        self.scope = subprogram;
        for variable in source.iter().flat_map(|source| &source.variables) {
            if !self.facts.optimized || types::survives_optimization(variable) {
                self.variable(variable);
            }
        }
        DebugScope { subprogram, variables: std::mem::take(&mut self.variables) }
    }

    /// What the subprogram lists itself: its modules, and the variables that should be known even when they are gone.
    fn retained(&mut self, source: &SourceScope, itself: &str) -> String {
        self.scope = self.define(format!("subprogram<recId = {itself}, isRecSelf = true>"));
        let mut nodes = Vec::new();
        for name in &source.uses {
            let (entity, scope) = (self.fortran_module(name), self.scope);
            let import = format!("imported_entity<tag = DW_TAG_imported_module, scope = {scope}, entity = {entity}>");
            nodes.push(self.define(import));
        }
        if self.facts.optimized {
            let is_plain = |variable: &&SourceVariable| {
                !matches!(variable.home, Home::Static { .. }) && matches!(variable.ty, SourceType::Number { .. })
            };
            source.variables.iter().filter(is_plain).for_each(|variable| self.variable(variable));
            nodes.extend(self.variables.drain(..).map(|(alias, _)| alias));
        }
        list(nodes)
    }

    fn variable(&mut self, variable: &SourceVariable) {
        let (ty, place) = (self.ty(&variable.ty), self.place(variable.span));
        let argument = variable.argument.map(|position| format!(", arg = {position}")).unwrap_or_default();
        self.housed(&format!("name = {}, {place}", quoted(&variable.name)), &argument, ty, &variable.home);
    }

    /// A variable with these fields. Only one that is in a frame gets `local_fields` too.
    fn housed(&mut self, fields: &str, local_fields: &str, ty: Alias, home: &Home) -> Alias {
        let mut scope = self.scope;
        let Home::Static { symbol, offset, common_block } = home else {
            let alias = self.define(format!("local_variable<scope = {scope}, {fields}, type = {ty}{local_fields}>"));
            self.variables.push((alias, home.clone()));
            return alias;
        };
        if let Some(name) = common_block {
            scope = self.define(format!("common_block<scope = {scope}, name = {}>", quoted(name)));
        }
        let alias = self.define(format!("global_variable<scope = {scope}, {fields}, type = {ty}, isDefined = true>"));
        let address = expression(&[Step::Offset(*offset)]);
        let placed = self.define(format!("global_variable_expression<var = {alias}, expr = {address}>"));
        self.statics.push((symbol.clone(), placed));
        alias
    }
}

fn list(items: impl IntoIterator<Item = impl ToString>) -> String {
    Vec::from_iter(items.into_iter().map(|item| item.to_string())).join(", ")
}

fn quoted(text: &str) -> String {
    let escape =
        |byte: u8| if byte.is_ascii_alphanumeric() { char::from(byte).into() } else { format!("\\{byte:02X}") };
    format!("\"{}\"", String::from_iter(text.bytes().map(escape)))
}
