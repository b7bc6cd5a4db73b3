//! Expressions, accesses and names as text.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{list, word};
use crate::loops::{Access, Comparison, Expr, ExprKind, Locals, ObjectId, Op, Scalar, VarId, View};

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
            vars: distinct(locals.vars.iter().map(|var| &*var.name)),
            objects: distinct(locals.objects.iter().map(|object| &*object.name)),
        }
    }
}

/// Later bearers of a name get `.1`, `.2` and so on.
fn distinct<'a>(names: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut earlier = FxHashMap::default();
    let rename = |name: &'a str| match *earlier.entry(name).and_modify(|count| *count += 1).or_insert(0) {
        0 => name.to_owned(),
        count => format!("{name}.{count}"),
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
    /// The views met so far, in order.
    pub views: Vec<Rc<View>>,
    view_names: FxHashMap<Rc<View>, String>,
    views_of_object: FxHashMap<ObjectId, usize>,
}

impl<'a> ExprPrinter<'a> {
    pub fn new(locals: &'a Locals, style: Style) -> Self {
        Self { locals, style, views: Vec::new(), view_names: Default::default(), views_of_object: Default::default() }
    }

    pub fn var(&self, var: VarId) -> String {
        match &self.style {
            Style::Source => self.locals[var].name.to_string(),
            Style::Exact { vars, .. } => vars.get(var.0 as usize).cloned().unwrap_or_else(|| word(var)),
        }
    }

    pub fn object(&self, object: ObjectId) -> String {
        match &self.style {
            Style::Source => self.locals[object].name.to_string(),
            Style::Exact { objects, .. } => objects.get(object.0 as usize).cloned().unwrap_or_else(|| word(object)),
        }
    }

    /// The first view of `a` is `a`, and later ones are `a'1`, `a'2` and so on.
    pub fn view(&mut self, view: &Rc<View>) -> String {
        if let Some(name) = self.view_names.get(view) {
            return name.clone();
        }
        let object = self.object(view.object);
        let earlier = *self.views_of_object.entry(view.object).and_modify(|count| *count += 1).or_insert(0);
        let name = if earlier == 0 { object } else { format!("{object}'{earlier}") };
        self.views.push(view.clone());
        self.view_names.insert(view.clone(), name.clone());
        name
    }

    /// `a(i, j)`, then `@offset`, `:type` and `{mask}` where they say something.
    pub fn access(&mut self, access: &Access) -> String {
        let subscripts = self.exprs(&access.subscripts);
        if matches!(self.style, Style::Source) {
            let name = self.object(access.object());
            return if subscripts.is_empty() { name } else { format!("{name}({subscripts})") };
        }
        let mut text = format!("{}({subscripts})", self.view(&access.view));
        if access.offset != 0 {
            text += &format!("@{}", access.offset);
        }
        if access.ty.is_vector() || access.ty.scalar.bytes() != access.view.element_bytes {
            text += &format!(":{}", access.ty);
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
        self.operand(expr, Binding::Loosest)
    }

    pub fn exprs(&mut self, exprs: &[Expr]) -> String {
        list(exprs.iter().map(|expr| self.expr(expr)))
    }

    fn operand(&mut self, expr: &Expr, least: Binding) -> String {
        let (text, binding) = self.bound(expr);
        if binding < least { format!("({text})") } else { text }
    }

    fn bound(&mut self, expr: &Expr) -> (String, Binding) {
        let atom = match expr.kind() {
            ExprKind::Int(value) if expr.scalar() == Scalar::Bool => (*value != 0).to_string(),
            ExprKind::Int(0) if expr.scalar() == Scalar::Ptr => "null".to_owned(),
            ExprKind::Int(value) => value.to_string(),
            ExprKind::Real(bits) if expr.scalar() == Scalar::F32 => format!("{:?}f", f64::from_bits(*bits) as f32),
            ExprKind::Real(bits) => format!("{:?}", f64::from_bits(*bits)),
            ExprKind::Var(var) => self.var(*var),
            ExprKind::Address(object) => format!("&{}", self.object(*object)),
            ExprKind::Procedure(symbol) => format!("@{symbol}"),
            ExprKind::Load(access) => self.access(access),
            ExprKind::Op(op, operands) => return self.operation(expr, op, operands),
        };
        (atom, Binding::Atom)
    }

    fn operation(&mut self, expr: &Expr, op: &Op, operands: &[Expr]) -> (String, Binding) {
        match (op, operands, infix(op)) {
            (Op::Add, [left, right], _) if right.as_int().is_some_and(i64::is_negative) => {
                let amount = right.as_int().unwrap_or_default().unsigned_abs();
                (format!("{} - {amount}", self.operand(left, Binding::Sum)), Binding::Sum)
            }
            (_, [left, right], Some((symbol, binding, right_binding))) => {
                (format!("{} {symbol} {}", self.operand(left, binding), self.operand(right, right_binding)), binding)
            }
            (Op::Neg, [value], _) => (format!("-{}", self.operand(value, Binding::Atom)), Binding::Prefix),
            (Op::Not, [value], _) => (format!("!{}", self.operand(value, Binding::Atom)), Binding::Prefix),
            (Op::Convert | Op::Splat, [value], _)
                if matches!(self.style, Style::Source) && expr.scalar().is_real() == value.scalar().is_real() =>
            {
                self.bound(value)
            }
            _ => (format!("{}({})", function_name(expr, op), self.exprs(operands)), Binding::Atom),
        }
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

fn function_name(expr: &Expr, op: &Op) -> String {
    match op {
        Op::Convert => expr.ty().to_string(),
        Op::ZeroExtend | Op::Bitcast | Op::Iota | Op::ActiveLanes => format!("{}.{}", word(op), expr.ty()),
        Op::Rem => "mod".to_owned(),
        Op::Math(function) => word(function),
        Op::Lookup(table) => {
            format!("lookup{:?}", Vec::from_iter(table.iter().copied().map(f64::from_bits))).replace(", ", " ")
        }
        Op::Reduce(reduction) => format!("reduce.{}", word(reduction)),
        Op::Shuffle(lanes) => format!("shuffle{lanes:?}").replace(", ", " "),
        _ => word(op),
    }
}
