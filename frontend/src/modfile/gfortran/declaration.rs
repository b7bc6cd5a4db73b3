//! Symbols as Fortran declarations. `None` means that the symbol has no such form here.

use super::symbol::{Attributes, Object, Symbol, SymbolId};
use super::tree::Node;
use super::writer::Writer;

/// gfortran's flags that are attributes of an object, as Fortran spells them.
const PLAIN_ATTRIBUTES: [(&str, &str); 10] = [
    ("ALLOCATABLE", "allocatable"),
    ("ASYNCHRONOUS", "asynchronous"),
    ("CONTIGUOUS", "contiguous"),
    ("OPTIONAL", "optional"),
    ("POINTER", "pointer"),
    ("PROC_POINTER", "pointer"),
    ("PROTECTED", "protected"),
    ("TARGET", "target"),
    ("VALUE", "value"),
    ("VOLATILE", "volatile"),
];

/// Those that a polymorphic object has on the data in its container.
const CLASS_ATTRIBUTES: [(&str, &str); 2] = [("ALLOCATABLE", "allocatable"), ("CLASS_POINTER", "pointer")];

const ARRAY_FORMS: [&str; 6] =
    ["EXPLICIT", "ASSUMED_SHAPE", "DEFERRED", "ASSUMED_SIZE", "IMPLIED_SHAPE", "ASSUMED_RANK"];
const RESULT: &str = "_result";

fn plain_attributes(attributes: Attributes) -> Vec<String> {
    let flags = PLAIN_ATTRIBUTES.iter().filter(|(flag, _)| attributes.has(flag)).map(|(_, word)| word.to_string());
    flags.chain(attributes.intent().map(|intent| format!("intent({intent})"))).collect()
}

fn bind(symbol: &Symbol) -> Option<String> {
    let attributes = symbol.object.attributes;
    attributes.has("IS_BIND_C").then(|| match attributes.has("ABSTRACT") || attributes.has("DUMMY") {
        true => "bind(c)".to_owned(),
        false => format!("bind(c, name='{}')", symbol.binding_label),
    })
}

/// The procedure that `procedure(name)` names, if that is how the object was declared.
fn named_interface(object: Object) -> Option<SymbolId> {
    object.type_spec.at(2)?.number().filter(|&id| id != 0)
}

impl<'a> Writer<'a> {
    pub fn module_entity(&mut self, symbol: &'a Symbol<'a>) -> Option<()> {
        let attributes = Some(symbol.object.attributes).filter(|attributes| attributes.are_expressible())?;
        let is_defined = attributes.flavor() == "PROCEDURE"
            && !attributes.has("INTRINSIC")
            && attributes.has_explicit_interface()
            && !attributes.is_interface_body()
            && named_interface(symbol.object).is_none();
        if is_defined {
            let procedure = self.procedure(symbol)?;
            self.define(procedure);
            return Some(());
        }
        let declaration = match attributes.flavor() {
            "DERIVED" => self.derived_type(symbol)?,
            _ => self.entity(symbol, &symbol.name)?,
        };
        self.declare(declaration);
        if attributes.has("THREADPRIVATE") {
            self.declare(format!("!$omp threadprivate({})", symbol.name));
        }
        Some(())
    }

    /// A variable, a constant, or a procedure that is defined elsewhere.
    pub fn entity(&mut self, symbol: &'a Symbol<'a>, name: &str) -> Option<String> {
        let attributes = Some(symbol.object.attributes).filter(|attributes| attributes.are_expressible())?;
        let binding = bind(symbol).filter(|_| !attributes.has("IN_COMMON"));
        match attributes.flavor() {
            "VARIABLE" => self.object(symbol.object, name, binding),
            "PARAMETER" => self.object(symbol.object, name, Some("parameter".into())),
            "PROCEDURE" if attributes.has("INTRINSIC") => Some(format!("intrinsic :: {name}")),
            "PROCEDURE" if attributes.is_interface_body() && named_interface(symbol.object).is_none() => {
                let kind = if attributes.has("ABSTRACT") { "abstract interface" } else { "interface" };
                let block = format!("{kind}\n{}\nend interface", self.procedure(symbol)?);
                let own = |word: &String| attributes.has("PROC_POINTER") || word == "optional";
                let statements = plain_attributes(attributes).into_iter().filter(own);
                Some(statements.fold(block, |text, attribute| format!("{text}\n{attribute} :: {name}")))
            }
            "PROCEDURE" => self.procedure_object(symbol.object, name, binding),
            _ => None,
        }
    }

    fn object(&mut self, object: Object<'a>, name: &str, extra: Option<String>) -> Option<String> {
        let head = object.attributes.are_expressible().then(|| self.type_spec(object.type_spec))??;
        let mut words: Vec<_> = [head].into_iter().chain(plain_attributes(object.attributes)).chain(extra).collect();
        if let Some(data) = self.class_data(object) {
            let held = CLASS_ATTRIBUTES.iter().find(|(flag, _)| data.attributes.has(flag));
            words.extend(held.map(|(_, word)| word.to_string()).filter(|word| !words.contains(word)));
        }
        let shape = self.shape(self.class_data(object).unwrap_or(object))?;
        let initializer = match object.value.filter(|value| !self.is_implied_default(value)) {
            None => String::new(),
            // gfortran gives an allocatable component a null default of its own accord.
            Some(_) if object.attributes.has("ALLOCATABLE") || object.type_spec.tag()? == "CLASS" => String::new(),
            Some(target) if object.attributes.has("POINTER") => format!(" => {}", self.expression(target)?),
            Some(value) => format!(" = {}", self.value_of(object, value)?),
        };
        Some(format!("{} :: {name}{shape}{initializer}", words.join(", ")))
    }

    fn procedure_object(&mut self, object: Object<'a>, name: &str, extra: Option<String>) -> Option<String> {
        object.attributes.are_expressible().then_some(())?;
        let interface = match (named_interface(object), object.type_spec.tag()?) {
            (Some(id), _) => self.refer(id)?,
            (None, "UNKNOWN") => String::new(),
            (None, _) => self.type_spec(object.type_spec)?,
        };
        let head = format!("procedure({interface})");
        // The other flags of a function describe its result.
        let own = |word: &String| word == "optional" || (word == "pointer" && object.attributes.has("PROC_POINTER"));
        let mut words = vec![head];
        words.extend(plain_attributes(object.attributes).into_iter().filter(own).chain(extra));
        words.dedup();
        let initializer = match object.value {
            Some(target) => format!(" => {}", self.expression(target)?),
            None => String::new(),
        };
        Some(format!("{} :: {name}{initializer}", words.join(", ")))
    }

    /// A polymorphic object has a type made up for it, whose first component has the declared type and shape.
    fn class_data(&self, object: Object<'a>) -> Option<Object<'a>> {
        let container = object.type_spec.at(1).filter(|_| object.type_spec.tag() == Some("CLASS"))?;
        Some(self.symbols.get(&container.number()?)?.components.first()?.object)
    }

    pub fn type_spec(&mut self, node: &Node) -> Option<String> {
        let (base, parameter) = (node.tag()?, node.at(1)?.number()?);
        let is_deferred = match node.list()?.get(7..)? {
            [] => false,
            [flag] if flag.word() == Some("DEFERRED_CL") => true,
            _ => return None,
        };
        Some(match base {
            "INTEGER" | "REAL" | "COMPLEX" | "LOGICAL" => format!("{}({parameter})", base.to_ascii_lowercase()),
            "CHARACTER" => {
                let length = match node.at(6)?.at(0).filter(|length| !length.is_empty()) {
                    _ if is_deferred => ":".to_owned(),
                    Some(length) => self.expression(length)?,
                    None => "*".to_owned(),
                };
                format!("character({length}, {parameter})")
            }
            "DERIVED" => format!("type({})", self.refer(parameter)?),
            "ASSUMED" => "type(*)".to_owned(),
            "CLASS" => {
                let declared = self.symbols.get(&parameter)?.components.first()?.object.type_spec.at(1)?.number()?;
                match self.symbols.get(&declared)?.object.attributes.has("UNLIMITED_POLY") {
                    true => "class(*)".to_owned(),
                    false => format!("class({})", self.refer(declared)?),
                }
            }
            _ => return None,
        })
    }

    fn shape(&mut self, object: Object<'a>) -> Option<String> {
        let [_rank, corank, form, bounds @ ..] = object.shape.list()? else { return Some(String::new()) };
        let form = form.word().filter(|form| ARRAY_FORMS.contains(form) && corank.number() == Some(0))?;
        if form == "ASSUMED_RANK" {
            return Some("(..)".to_owned());
        }
        let is_deferred =
            form == "DEFERRED" || ["ALLOCATABLE", "POINTER"].iter().any(|flag| object.attributes.has(flag));
        let mut dimension = |pair: &[Node]| {
            Some(match (pair, form) {
                _ if is_deferred => ":".to_owned(),
                ([lower, _], "ASSUMED_SHAPE") => format!("{}:", self.expression(lower)?),
                ([lower, upper], _) if upper.is_empty() => format!("{}:*", self.expression(lower)?),
                ([lower, upper], _) => format!("{}:{}", self.expression(lower)?, self.expression(upper)?),
                _ => return None,
            })
        };
        Some(format!("({})", bounds.chunks(2).map(&mut dimension).collect::<Option<Vec<_>>>()?.join(", ")))
    }

    fn procedure(&mut self, symbol: &'a Symbol<'a>) -> Option<String> {
        let attributes = symbol.object.attributes;
        let mut dummies = Vec::new();
        for &id in &symbol.dummies {
            dummies.push(if id == 0 { None } else { Some(self.locals.insert(id).then(|| self.symbols.get(&id))??) });
        }
        let names: Vec<_> = dummies.iter().map(|dummy| dummy.map_or("*", |dummy| &dummy.name)).collect();
        let prefixes = [
            (attributes.has("MODULE_PROCEDURE") && attributes.is_interface_body(), "module "),
            (attributes.has("RECURSIVE"), "recursive "),
            (attributes.has("PURE"), "pure "),
            (attributes.has("ELEMENTAL") && !attributes.has("PURE"), "impure "),
            (attributes.has("ELEMENTAL"), "elemental "),
        ];
        let prefixes: String = prefixes.into_iter().filter_map(|(applies, word)| applies.then_some(word)).collect();
        let is_function = !attributes.has("SUBROUTINE");
        // The body of a separate module procedure may be written without its header, and uses the result's own name.
        let own_result = self.symbols.get(&symbol.result).unwrap_or(symbol);
        let result_name = if attributes.has("MODULE_PROCEDURE") { &own_result.name } else { RESULT };
        let kind = if is_function { "function" } else { "subroutine" };
        let result =
            if is_function && result_name != symbol.name { format!("result({result_name})") } else { "".into() };
        let binding = bind(symbol).unwrap_or_default();
        let mut lines = vec![format!("{prefixes}{kind} {}({}) {result} {binding}", symbol.name, names.join(", "))];
        lines.extend(attributes.is_interface_body().then(|| "import".to_owned()));
        for dummy in dummies.into_iter().flatten() {
            lines.push(self.entity(dummy, &dummy.name)?);
        }
        if is_function {
            lines.push(self.result(symbol, result_name)?);
        }
        lines.push("end".into());
        Some(lines.join("\n"))
    }

    fn result(&mut self, function: &'a Symbol<'a>, name: &str) -> Option<String> {
        let result = self.symbols.get(&function.result).unwrap_or(function);
        let is_separate = !std::ptr::eq(result, function);
        if is_separate && result.object.attributes.has("PROC_POINTER") {
            return self.procedure_object(result.object, name, None);
        }
        // The flags of a dummy function or a procedure pointer are mixed with those of its result.
        let object = result.object;
        let is_mixed = !is_separate && ["OPTIONAL", "PROC_POINTER"].iter().any(|flag| object.attributes.has(flag));
        if is_mixed { None } else { self.object(object, name, None) }
    }

    fn derived_type(&mut self, symbol: &'a Symbol<'a>) -> Option<String> {
        let attributes = symbol.object.attributes;
        let (parent, components) = symbol.components.split_at_checked(usize::from(attributes.extends_a_type()))?;
        let mut words = vec!["type".to_owned()];
        if let Some(parent) = parent.first() {
            words.push(format!("extends({})", self.refer_as(parent.object.type_spec.at(1)?.number()?, parent.name)?));
        }
        words.extend(attributes.has("ABSTRACT").then(|| "abstract".to_owned()));
        words.extend(attributes.has("IS_BIND_C").then(|| "bind(c)".to_owned()));
        let mut lines = vec![format!("{} :: {}", words.join(", "), symbol.name)];
        lines.extend(attributes.has("SEQUENCE").then(|| "sequence".to_owned()));
        // Names that start with an underscore hold the lengths of deferred-length components.
        for component in components.iter().filter(|component| !component.name.starts_with('_')) {
            lines.push(match component.object.attributes.has("PROC_POINTER") {
                true => self.procedure_object(component.object, component.name, Some(component.passing()?))?,
                false => self.object(component.object, component.name, None)?,
            });
        }
        lines.push("contains".into());
        lines.extend(self.bindings(symbol)?);
        lines.push("end type".into());
        Some(lines.join("\n"))
    }
}
