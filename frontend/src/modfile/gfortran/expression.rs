//! Constants and specification expressions as Fortran. A node is `(form type rank fields...)`.

use super::symbol::Object;
use super::tree::Node;
use super::writer::{C_BINDING, Writer};

const OPERATORS: [(&str, &str); 7] =
    [("PLUS", "+"), ("MINUS", "-"), ("TIMES", "*"), ("DIVIDE", "/"), ("POWER", "**"), ("AND", ".and."), ("OR", ".or.")];
const COMPARISONS: [(&str, &str); 6] =
    [("EQ", "=="), ("NE", "/="), ("LT", "<"), ("LE", "<="), ("GT", ">"), ("GE", ">=")];

impl<'a> Writer<'a> {
    pub fn expression(&mut self, node: &Node) -> Option<String> {
        let [form, type_spec, _rank, fields @ ..] = node.list()? else { return None };
        match (form.word()?, fields) {
            ("CONSTANT", _) => constant(type_spec, fields),
            ("NULL", _) => Some("null()".to_owned()),
            ("OP", [operator, operands @ ..]) => self.operation(operator.word()?, operands),
            ("VARIABLE", [id, parts, ..]) => {
                let name = self.refer(id.number()?)?;
                parts.list()?.iter().try_fold(name, |text, part| Some(text + &self.selection(part)?))
            }
            ("FUNCTION", [_, arguments, _, _, callee, ..]) => self.call(type_spec, callee, arguments),
            ("ARRAY", [items, shape, ..]) => self.array(type_spec, items, shape),
            ("STRUCTURE", [items, ..]) => self.structure(type_spec, items),
            _ => None,
        }
    }

    /// A constant that is given to `object`. The only constant C address is null, however the file spells it.
    pub fn value_of(&mut self, object: Object, value: &Node) -> Option<String> {
        let derived = object.type_spec.at(1).filter(|_| object.type_spec.tag() == Some("DERIVED"));
        match derived.and_then(|id| self.symbols.get(&id.number()?)) {
            Some(address) if address.module == C_BINDING => {
                let null = address.name.replace("c_", "c_null_");
                Some(self.import(C_BINDING, &format!("_{null}"), &null))
            }
            _ => self.expression(value),
        }
    }

    fn operation(&mut self, operator: &str, operands: &[Node]) -> Option<String> {
        let first = self.expression(operands.first()?)?;
        Some(match operator {
            "PARENTHESES" | "UPLUS" => format!("({first})"),
            "UMINUS" => format!("(-{first})"),
            "NOT" => format!("(.not. {first})"),
            _ => {
                let name = operator.trim_end_matches("_SIGN");
                let (_, spelling) = OPERATORS.iter().chain(&COMPARISONS).find(|(known, _)| *known == name)?;
                format!("({first} {spelling} {})", self.expression(operands.get(1)?)?)
            }
        })
    }

    fn all(&mut self, nodes: &[Node]) -> Option<String> {
        Some(nodes.iter().map(|node| self.expression(node)).collect::<Option<Vec<_>>>()?.join(", "))
    }

    /// Subscripts, a component or a substring.
    fn selection(&mut self, part: &Node) -> Option<String> {
        match (part.tag()?, part.list()?) {
            ("COMPONENT", [_, parent, id]) => {
                let components = &self.symbols.get(&parent.number()?)?.components;
                Some(format!("%{}", components.iter().find(|component| Some(component.id) == id.number())?.name))
            }
            ("SUBSTRING", [_, first, last, ..]) => {
                Some(format!("({}:{})", self.expression(first)?, self.expression(last)?))
            }
            ("ARRAY", [_, reference]) => match (reference.tag()?, reference.list()?) {
                ("FULL", _) => Some(String::new()),
                ("ELEMENT", [_, rank, rest @ ..]) => {
                    Some(format!("({})", self.all(rest.get(..rank.number()? as usize)?)?))
                }
                _ => None,
            },
            _ => None,
        }
    }

    /// `callee` is the id of a procedure, or the name of an intrinsic.
    fn call(&mut self, type_spec: &Node, callee: &Node, arguments: &Node) -> Option<String> {
        let mut texts = Vec::new();
        let mut after_gap = false;
        for argument in arguments.list()? {
            let (keyword, value) = (argument.at(0)?.quoted()?, argument.at(1)?);
            match keyword {
                _ if value.is_empty() => after_gap = true,
                "" if after_gap => return None,
                "" => texts.push(self.expression(value)?),
                _ => {
                    texts.push(format!("{keyword}={}", self.expression(value)?));
                    after_gap = true;
                }
            }
        }
        let arguments = texts.join(", ");
        Some(match (callee.quoted(), type_spec.tag()?) {
            (Some(name), base) if name.starts_with("__convert") => {
                let conversion =
                    [("INTEGER", "int"), ("REAL", "real")].into_iter().find(|(known, _)| *known == base)?.1;
                format!("{conversion}({arguments}, {})", type_spec.at(1)?.number()?)
            }
            (Some(name), _) => format!("{name}({arguments})"),
            (None, _) => format!("{}({arguments})", self.refer(callee.number()?)?),
        })
    }

    fn array(&mut self, type_spec: &Node, items: &Node, shape: &Node) -> Option<String> {
        let mut item = |item: &Node| self.expression(item.at(0).filter(|_| item.at(1).is_some_and(Node::is_empty))?);
        let items = items.list()?.iter().map(&mut item).collect::<Option<Vec<_>>>()?;
        let vector = match items.is_empty() {
            true if type_spec.tag()? == "DERIVED" => format!("[{} ::]", self.refer(type_spec.at(1)?.number()?)?),
            true => format!("[{} ::]", self.type_spec(type_spec)?.replace('*', "0")),
            false => format!("[{}]", items.join(", ")),
        };
        let extents = shape.list()?.iter().map(Node::quoted).collect::<Option<Vec<_>>>()?;
        Some(if extents.len() > 1 { format!("reshape({vector}, [{}])", extents.join(", ")) } else { vector })
    }

    /// gfortran spells out the default of a component whose type has defaults, with gaps that no source could leave.
    pub fn is_implied_default(&self, value: &Node) -> bool {
        let has_gap = || {
            let components = &self.symbols.get(&value.at(1)?.at(1)?.number()?)?.components;
            let mut pairs = components.iter().zip(value.at(3)?.list()?);
            pairs.find(|(component, item)| {
                let is_optional = component.object.attributes.has("ALLOCATABLE") || component.name.starts_with('_');
                !is_optional && item.at(0).is_some_and(Node::is_empty)
            })
        };
        value.tag() == Some("STRUCTURE") && has_gap().is_some()
    }

    fn structure(&mut self, type_spec: &Node, items: &Node) -> Option<String> {
        let id = type_spec.at(1)?.number()?;
        let mut arguments = Vec::new();
        for (component, item) in self.symbols.get(&id)?.components.iter().zip(items.list()?) {
            let value = item.at(0)?;
            if !value.is_empty() && !self.is_implied_default(value) && !component.name.starts_with('_') {
                arguments.push(format!("{}={}", component.name, self.value_of(component.object, value)?));
            }
        }
        Some(format!("{}({})", self.refer(id)?, arguments.join(", ")))
    }
}

fn constant(type_spec: &Node, fields: &[Node]) -> Option<String> {
    let kind = type_spec.at(1)?.number()?;
    match (type_spec.tag()?, fields) {
        ("INTEGER", [value, ..]) => Some(integer(value.quoted()?.parse().ok()?, kind)),
        ("REAL", [value, ..]) => real(value.quoted()?, kind),
        ("COMPLEX", [re, im, ..]) => {
            Some(format!("cmplx({}, {}, {kind})", real(re.quoted()?, kind)?, real(im.quoted()?, kind)?))
        }
        ("LOGICAL", [value, ..]) => Some(format!(".{}._{kind}", value.number()? != 0)),
        ("CHARACTER", [_length, text, ..]) if kind == 1 => character(text.quoted()?),
        _ => None,
    }
}

/// The most negative value of a kind has no literal.
fn integer(value: i128, kind: u32) -> String {
    match value {
        0.. => format!("{value}_{kind}"),
        _ => format!("(-{}_{kind} - 1_{kind})", -(value + 1)),
    }
}

/// `0.18@1` is hexadecimal, times a power of 16.
fn real(text: &str, kind: u32) -> Option<String> {
    let magnitude = match text.trim_start_matches('-').trim_start_matches("0.").split_once('@')? {
        ("", rest) if rest.starts_with("Inf") => f64::INFINITY,
        ("", _) => f64::NAN,
        (digits, exponent) => {
            let power = exponent.parse::<i16>().ok().map(|exponent| 4 * (i64::from(exponent) - digits.len() as i64))?;
            // In two steps, since the scale of a subnormal number is itself too small.
            let [half, rest] = [power / 2, power - power / 2].map(|power| (power as f64).exp2());
            u64::from_str_radix(digits, 16).ok()? as f64 * half * rest
        }
    };
    let value = if text.starts_with('-') { -magnitude } else { magnitude };
    let bits = match kind {
        4 => i128::from((value as f32).to_bits() as i32),
        8 => i128::from(value.to_bits() as i64),
        _ => return None,
    };
    Some(match value.is_finite() {
        true => format!("({value:e}_{kind})"),
        false => format!("transfer({}, 0._{kind})", integer(bits, kind)),
    })
}

/// The file doubles quotes and backslashes, and writes what is not printable as `\U` and eight hexadecimal digits.
fn character(mut escaped: &str) -> Option<String> {
    let mut text = String::from("('");
    while let Some((plain, rest)) = escaped.split_once('\\') {
        text.push_str(plain);
        escaped = match rest.strip_prefix('U') {
            Some(code) => {
                text.push_str(&format!("' // char({}) // '", u8::from_str_radix(code.get(..8)?, 16).ok()?));
                &code[8..]
            }
            None => {
                text.push('\\');
                rest.strip_prefix('\\')?
            }
        };
    }
    Some(text + escaped + "')")
}
