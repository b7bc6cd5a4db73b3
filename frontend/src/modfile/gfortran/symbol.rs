//! The symbols of a gfortran module file, with names for their fields.

use std::collections::HashMap;

use super::tree::Node;

pub type SymbolId = u32;
pub type Symbols<'a> = HashMap<SymbolId, Symbol<'a>>;

/// `(flavor intent procedure-kind interface-source save extension-bits extension-level flags...)`.
#[derive(Clone, Copy)]
pub struct Attributes<'a>(&'a [Node<'a>]);

/// The bits of NO_ARG_CHECK and DEPRECATED, which leave the calling convention alone.
const HARMLESS_EXTENSIONS: u32 = 1 << 5 | 1 << 6;

/// The flags that the reader translates, or that change neither an entity's layout nor how it is called.
const UNDERSTOOD_FLAGS: &str = "ABSTRACT ALLOCATABLE ALLOC_COMP ALWAYS_EXPLICIT ARRAY_OUTER_DEPENDENCY ARTIFICIAL \
    ASYNCHRONOUS CLASS_POINTER CONTIGUOUS DATA DIMENSION DUMMY ELEMENTAL EXTERNAL FUNCTION GENERIC IMPLICIT_PURE \
    INTRINSIC IN_COMMON IN_NAMELIST IS_BIND_C IS_CLASS IS_C_INTEROP IS_ISO_C MODULE_PROCEDURE OPTIONAL POINTER \
    POINTER_COMP PRIVATE_COMP PROCEDURE PROC_POINTER PROC_POINTER_COMP PROTECTED PURE RECURSIVE RESULT SEQUENCE \
    SUBROUTINE TARGET THREADPRIVATE UNLIMITED_POLY VALUE VOLATILE VTAB VTYPE ZERO_COMP";

/// The flags that start so are about code for accelerators.
const OFFLOADING_FLAGS: [&str; 4] = ["OACC_DECLARE_", "OACC_ROUTINE_", "OMP_DECLARE_TARGET", "OMP_DEVICE_TYPE_"];

fn is_understood(flag: &str) -> bool {
    UNDERSTOOD_FLAGS.split(' ').any(|known| known == flag)
        || OFFLOADING_FLAGS.iter().any(|prefix| flag.starts_with(prefix))
}

impl<'a> Attributes<'a> {
    fn word(self, index: usize) -> &'a str {
        self.0.get(index).and_then(Node::word).unwrap_or_default()
    }

    pub fn flavor(self) -> &'a str {
        self.word(0)
    }

    pub fn intent(self) -> Option<&'a str> {
        Some(self.word(1)).filter(|intent| matches!(*intent, "IN" | "OUT" | "INOUT"))
    }

    pub fn has_explicit_interface(self) -> bool {
        self.word(3) != "UNKNOWN"
    }

    pub fn is_interface_body(self) -> bool {
        self.word(3) == "BODY"
    }

    /// Whether `!GCC$ ATTRIBUTES` changes how it is called or linked.
    fn has_special_linkage(self) -> bool {
        !self.word(5).parse::<u32>().is_ok_and(|bits| bits & !HARMLESS_EXTENSIONS == 0)
    }

    /// Whether a translation can say all that matters of them.
    pub fn are_expressible(self) -> bool {
        !self.has_special_linkage() && self.0.iter().skip(7).all(|flag| flag.word().is_some_and(is_understood))
    }

    pub fn extends_a_type(self) -> bool {
        self.word(6) != "0"
    }

    pub fn has(self, flag: &str) -> bool {
        self.0.iter().skip(7).any(|node| node.word() == Some(flag))
    }
}

/// What a variable, a component and a function result have in common.
#[derive(Clone, Copy)]
pub struct Object<'a> {
    pub attributes: Attributes<'a>,
    /// `(base kind-or-symbol interface c-interoperable iso-c base (length) flags...)`.
    pub type_spec: &'a Node<'a>,
    /// `(rank corank form lower upper...)`, or an empty list.
    pub shape: &'a Node<'a>,
    /// The value of a constant, or the default of a component.
    pub value: Option<&'a Node<'a>>,
}

pub struct Component<'a> {
    pub id: u32,
    pub name: &'a str,
    pub object: Object<'a>,
    /// For a procedure: `(access overriding passing genericity ppc 'passed-dummy' position)`.
    binding: Option<&'a Node<'a>>,
}

impl Component<'_> {
    /// The PASS or NOPASS attribute of a procedure component.
    pub fn passing(&self) -> Option<String> {
        passing(self.binding?)
    }
}

/// The PASS or NOPASS attribute of a binding.
pub fn passing(binding: &Node) -> Option<String> {
    Some(match (binding.at(2)?.word()?, binding.at(5)?.quoted()?) {
        ("NOPASS", _) => "nopass".to_owned(),
        (_, "") => "pass".to_owned(),
        (_, dummy) => format!("pass({dummy})"),
    })
}

pub struct Symbol<'a> {
    /// In lower case, though the file capitalizes the names of types.
    pub name: String,
    pub module: &'a str,
    pub binding_label: &'a str,
    pub object: Object<'a>,
    pub components: Vec<Component<'a>>,
    pub next_in_common: SymbolId,
    /// 0 stands for an alternate return.
    pub dummies: Vec<SymbolId>,
    pub result: SymbolId,
    /// `((finalizers) (bindings) (defined operators) (intrinsic operators))`, or an empty list.
    pub type_bound: &'a Node<'a>,
}

pub fn read_all<'a>(section: &'a Node<'a>) -> Option<Symbols<'a>> {
    section.list()?.chunks(6).map(|entry| Some((entry[0].number()?, read(entry)?))).collect()
}

fn read<'a>(entry: &'a [Node<'a>]) -> Option<Symbol<'a>> {
    let [_, name, module, binding_label, _namespace, Node::List(fields)] = entry else { return None };
    let [attributes, components, fields @ ..] = &fields[..] else { return None };
    let attributes = Attributes(attributes.list()?);
    let component_access = usize::from(!components.is_empty());
    let [type_spec, _namespace, next_in_common, dummies, fields @ ..] = fields.get(component_access..)? else {
        return None;
    };
    let (value, fields) = fields.split_at_checked(usize::from(attributes.flavor() == "PARAMETER"))?;
    let [shape, result, type_bound, ..] = fields else { return None };
    Some(Symbol {
        name: name.quoted()?.to_ascii_lowercase(),
        module: module.quoted()?,
        binding_label: binding_label.quoted()?,
        object: Object { attributes, type_spec, shape, value: value.first() },
        components: components.list()?.iter().map(read_component).collect::<Option<_>>()?,
        next_in_common: next_in_common.number()?,
        dummies: ids(dummies.list()?)?,
        result: result.number()?,
        type_bound,
    })
}

fn read_component<'a>(node: &'a Node<'a>) -> Option<Component<'a>> {
    let [id, name, type_spec, shape, _kind, _parameters, attributes, _access, rest @ ..] = node.list()? else {
        return None;
    };
    let value = rest.first().filter(|value| !value.is_empty());
    let object = Object { attributes: Attributes(attributes.list()?), type_spec, shape, value };
    Some(Component { id: id.number()?, name: name.quoted()?, object, binding: rest.get(1) })
}

pub fn ids(nodes: &[Node]) -> Option<Vec<SymbolId>> {
    nodes.iter().map(Node::number).collect()
}
