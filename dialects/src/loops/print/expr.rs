//! Expressions, accesses and names as text.

use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{list, word};
use crate::loops::spelling::{is_function, is_keyword, literal_type, usual_type};
use crate::loops::{Access, Comparison, Expr, ExprKind, Locals, ObjectId, Op, Role, Scalar, VarId, View};

pub(super) enum Style {
    Source,
    /// Holds a distinct name for each variable and each object.
    Exact {
        vars: Vec<String>,
        objects: Vec<String>,
    },
}

impl Style {
    pub fn exact(locals: &Locals) -> Self {
        Self::Exact {
            vars: distinct(locals.vars.iter().map(|var| &*var.name), is_keyword),
            objects: distinct(locals.objects.iter().map(|object| &*object.name), |name| {
                is_keyword(name) || is_function(name)
            }),
        }
    }
}

/// Later bearers of a name, and the first of one that is reserved, get `.1`, `.2` and so on.
fn distinct<'a>(names: impl Iterator<Item = &'a str>, is_reserved: impl Fn(&str) -> bool) -> Vec<String> {
    let (mut taken, mut suffixes) = (FxHashSet::default(), FxHashMap::<_, usize>::default());
    let rename = |name: &'a str| {
        let plain = name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '.', "_");
        let is_word = plain.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') && !plain.starts_with("nan_");
        let plain = if is_word { plain } else { format!("_{plain}") };
        let (mut name, suffix) = (plain.clone(), suffixes.entry(plain.clone()).or_default());
        while is_reserved(&name) || !taken.insert(name.clone()) {
            *suffix += 1;
            name = format!("{plain}.{suffix}");
        }
        name
    };
    names.map(rename).collect()
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Binding {
    Loosest,
    Or,
    And,
    Comparison,
    Sum,
    Product,
    Prefix,
    Atom,
}

pub(super) struct ExprPrinter<'a> {
    pub locals: &'a Locals,
    style: Style,
    /// The views met so far, in order, each with the type and the role of its first access.
    pub views: Vec<(Rc<View>, Scalar, Role)>,
    pub vars: BTreeSet<VarId>,
    pub objects: BTreeSet<ObjectId>,
    /// The name of each view, and its place in `views`.
    view_names: FxHashMap<Rc<View>, (String, usize)>,
    views_of_object: FxHashMap<ObjectId, usize>,
}

impl<'a> ExprPrinter<'a> {
    pub fn new(locals: &'a Locals, style: Style) -> Self {
        let (views, vars, objects) = (Vec::new(), BTreeSet::new(), BTreeSet::new());
        Self {
            locals,
            style,
            views,
            vars,
            objects,
            view_names: Default::default(),
            views_of_object: Default::default(),
        }
    }

    pub fn var(&mut self, var: VarId) -> String {
        self.vars.insert(var);
        match &self.style {
            Style::Source => self.locals[var].name.to_string(),
            Style::Exact { vars, .. } => vars.get(var.0 as usize).cloned().unwrap_or_else(|| word(var)),
        }
    }

    pub fn object(&mut self, object: ObjectId) -> String {
        self.objects.insert(object);
        match &self.style {
            Style::Source => self.locals[object].name.to_string(),
            Style::Exact { objects, .. } => objects.get(object.0 as usize).cloned().unwrap_or_else(|| word(object)),
        }
    }

    pub fn view_name(&self, view: &Rc<View>) -> &str {
        &self.view_names[view].0
    }

    /// The first view of `a` is `a`, and later ones are `a'1`, `a'2` and so on.
    fn view(&mut self, access: &Access) -> (String, usize) {
        let view = &access.view;
        if !self.view_names.contains_key(view) {
            let object = self.object(view.object);
            let earlier = *self.views_of_object.entry(view.object).and_modify(|count| *count += 1).or_insert(0);
            let name = if earlier == 0 { object } else { format!("{object}'{earlier}") };
            self.view_names.insert(view.clone(), (name, self.views.len()));
            self.views.push((view.clone(), access.ty.scalar, access.role));
        }
        self.view_names[view].clone()
    }

    /// `a(i, j)`, then `@offset`, `:type`, `~role` and `{mask}` where they say something.
    pub fn access(&mut self, access: &Access) -> String {
        let subscripts =
            list(access.subscripts.iter().map(|index| self.beside(index, index.scalar(), Binding::Loosest)));
        if matches!(self.style, Style::Source) {
            let name = self.object(access.object());
            return if subscripts.is_empty() { name } else { format!("{name}({subscripts})") };
        }
        let (name, position) = self.view(access);
        let (mut text, (_, scalar, role)) = (format!("{name}({subscripts})"), &self.views[position]);
        if access.offset != 0 {
            text += &format!("@{}", access.offset);
        }
        if access.ty != (*scalar).into() {
            text += &format!(":{}", access.ty);
        }
        if access.role != *role {
            text += &format!("~{}", word(access.role));
        }
        if let Some(mask) = &access.mask {
            text += &format!("{{{}}}", self.expr(mask));
        }
        if access.streams {
            text += " streaming";
        }
        text
    }

    pub fn expr(&mut self, expr: &Expr) -> String {
        self.beside(expr, Scalar::I64, Binding::Loosest)
    }

    /// The value of an assignment, whose type is its target's.
    pub fn value(&mut self, expr: &Expr) -> String {
        self.beside(expr, expr.scalar(), Binding::Loosest)
    }

    pub fn exprs(&mut self, exprs: &[Expr]) -> String {
        list(exprs.iter().map(|expr| self.expr(expr)))
    }

    /// A whole number gets a suffix unless its type is `implied`.
    fn beside(&mut self, expr: &Expr, implied: Scalar, least: Binding) -> String {
        let (text, binding) = self.bound(expr);
        let is_exact = matches!(self.style, Style::Exact { .. });
        if is_exact && expr.as_int().is_some() && expr.scalar().is_integer() && expr.scalar() != implied {
            format!("{text}_{}", expr.scalar())
        } else if binding < least {
            format!("({text})")
        } else {
            text
        }
    }

    fn bound(&mut self, expr: &Expr) -> (String, Binding) {
        let atom = match expr.kind() {
            ExprKind::Int(value) if expr.scalar() == Scalar::Bool => (*value != 0).to_string(),
            ExprKind::Int(0) if expr.scalar() == Scalar::Ptr => "null".to_owned(),
            ExprKind::Int(value) => value.to_string(),
            ExprKind::Real(bits) => real(*bits, expr.scalar()),
            ExprKind::Var(var) => self.var(*var),
            ExprKind::Address(object) => format!("&{}", self.object(*object)),
            ExprKind::Procedure(symbol) => format!("@{symbol}"),
            ExprKind::Load(access) => self.access(access),
            ExprKind::Op(op, operands) => return self.operation(expr, op, operands),
        };
        (atom, Binding::Atom)
    }

    fn operation(&mut self, expr: &Expr, op: &Op, operands: &[Expr]) -> (String, Binding) {
        let implied = literal_type(operands);
        let is_source = matches!(self.style, Style::Source);
        let is_constant = |value: &Expr| matches!(value.kind(), ExprKind::Int(_) | ExprKind::Real(_));
        let negated = |value: &Expr| value.unary(Op::Neg).as_int().filter(|amount| *amount > 0);
        let mut operand = |value, least| self.beside(value, implied, least);
        match (op, operands, infix(op)) {
            (Op::Add, [left, right], _)
                if right.scalar() == implied
                    && let Some(amount) = negated(right) =>
            {
                (format!("{} - {amount}", operand(left, Binding::Sum)), Binding::Sum)
            }
            (_, [left, right], Some((symbol, binding, right_binding))) => {
                (format!("{} {symbol} {}", operand(left, binding), operand(right, right_binding)), binding)
            }
            (Op::Neg, [value], _) if !is_constant(value) => {
                (format!("-{}", operand(value, Binding::Atom)), Binding::Prefix)
            }
            (Op::Not, [value], _) => (format!("!{}", operand(value, Binding::Atom)), Binding::Prefix),
            (Op::Convert | Op::Splat, [value], _)
                if is_source && expr.scalar().is_real() == value.scalar().is_real() =>
            {
                self.bound(value)
            }
            _ => {
                let arguments = list(operands.iter().map(|value| operand(value, Binding::Loosest)));
                (format!("{}({arguments})", function_name(expr, op, operands)), Binding::Atom)
            }
        }
    }
}

fn real(bits: u64, scalar: Scalar) -> String {
    match f64::from_bits(bits) {
        value if value.is_nan() => format!("nan_{bits:x}_{scalar}"),
        value if scalar == Scalar::F32 => format!("{:?}f", value as f32),
        value => format!("{value:?}"),
    }
}

/// The symbol, how tightly it binds, and how tightly its right operand must.
fn infix(op: &Op) -> Option<(&'static str, Binding, Binding)> {
    use Binding::{And, Or, Prefix, Product, Sum};
    Some(match op {
        Op::Or => ("|", Or, And),
        Op::And => ("&", And, Binding::Comparison),
        Op::Compare(comparison) => (comparison_symbol(*comparison), Binding::Comparison, Sum),
        Op::Add => ("+", Sum, Product),
        Op::Sub => ("-", Sum, Product),
        Op::Mul => ("*", Product, Prefix),
        Op::Div => ("/", Product, Prefix),
        _ => return None,
    })
}

fn comparison_symbol(comparison: Comparison) -> &'static str {
    match comparison {
        Comparison::Eq => "==",
        Comparison::Ne => "/=",
        Comparison::Lt => "<",
        Comparison::Le => "<=",
        Comparison::Gt => ">",
        Comparison::Ge => ">=",
    }
}

fn function_name(expr: &Expr, op: &Op, operands: &[Expr]) -> String {
    let (name, table): (_, Vec<_>) = match op {
        Op::Convert => return expr.ty().to_string(),
        Op::Rem => ("mod".to_owned(), Vec::new()),
        Op::Math(function) => (word(function), Vec::new()),
        Op::Reduce(reduction) => (format!("reduce.{}", word(reduction)), Vec::new()),
        Op::Lookup(table) => ("lookup".to_owned(), table.iter().map(|bits| real(*bits, Scalar::F64)).collect()),
        Op::Shuffle(lanes) => ("shuffle".to_owned(), lanes.iter().map(u16::to_string).collect()),
        _ => (word(op), Vec::new()),
    };
    let ty = if expr.ty() == usual_type(op, operands) { String::new() } else { format!(".{}", expr.ty()) };
    if table.is_empty() { name + &ty } else { format!("{name}{ty}[{}]", table.join(" ")) }
}
