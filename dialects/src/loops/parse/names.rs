//! The variables, objects and views that a procedure declares, and the expressions made of them.

use std::rc::Rc;
use std::str::FromStr;

use fhoist_frontend::Span;
use rustc_hash::FxHashMap;

use super::syntax::{Applied, Notes, Term, ViewText};
use super::{Parsed, named, notes};
use crate::loops::spelling::{literal_type, usual_type};
use crate::loops::{
    Access, ArrayComponent, Dim, Expr, ExprKind, Global, GlobalId, Locals, Object, ObjectId, Op, Origin, Role, Scalar,
    Storage, Type, VarId, View,
};

/// A view, with the type and the role of the accesses that name none.
type Usual = (Rc<View>, Option<Scalar>, Role);

#[derive(Default)]
pub struct Names {
    pub locals: Locals,
    /// Of the line being read.
    pub span: Span,
    vars: FxHashMap<String, VarId>,
    objects: FxHashMap<String, ObjectId>,
    views: FxHashMap<String, Usual>,
    /// A view is made when it is first used, since it may load from one that is declared after it.
    unmade_views: FxHashMap<String, ViewText>,
}

impl Names {
    pub fn declare_var(&mut self, name: &str, ty: Type) -> VarId {
        let var = self.locals.new_var(name, ty);
        self.vars.insert(name.to_owned(), var);
        var
    }

    pub fn declare_object(&mut self, name: &str, traits: &Notes, globals: &[Global]) -> Parsed<()> {
        let mut object = Object::private(name, Storage::Indirect);
        for note in notes(traits) {
            match note[..] {
                [bytes, "bytes", "of", "stack", "aligned", align] => {
                    object.storage = Storage::Stack { bytes: named(bytes)?, align: named(align)? }
                }
                ["scratch"] => object.storage = Storage::Scratch,
                ["global", symbol] => {
                    let position = globals.iter().position(|global| symbol.strip_prefix('@') == Some(&global.symbol));
                    object.storage =
                        Storage::Global(GlobalId(position.ok_or(format!("{symbol} is not declared"))? as u32));
                }
                ["visible", "to", "calls"] => object.visible_to_calls = true,
                ["read-only"] => object.read_only = true,
                ["present"] => object.always_present = true,
                _ => object.sharing = named(&note.join(" "))?,
            }
        }
        self.objects.insert(name.to_owned(), self.locals.new_object(object));
        Ok(())
    }

    pub fn declare_view(&mut self, view: ViewText) {
        self.unmade_views.insert(view.name.clone(), view);
    }

    pub fn var(&self, name: &str) -> Parsed<VarId> {
        self.vars.get(name).copied().ok_or_else(|| format!("there is no variable `{name}`"))
    }

    pub fn object(&self, name: &str) -> Parsed<ObjectId> {
        self.objects.get(name).copied().ok_or_else(|| format!("there is no object `{name}`"))
    }

    fn view(&mut self, name: &str) -> Parsed<Option<Usual>> {
        if let Some(text) = self.unmade_views.remove(name) {
            let made = self.make_view(&text)?;
            self.views.insert(text.name, made);
        }
        Ok(self.views.get(name).cloned())
    }

    fn make_view(&mut self, text: &ViewText) -> Parsed<Usual> {
        let object = self.object(text.name.split('\'').next().unwrap_or_default())?;
        let mut dims = Vec::new();
        for (extent, lower, stride) in &text.dims {
            let extent = extent.as_ref().map(|extent| self.expr(extent)).transpose()?;
            dims.push(Dim { lower: self.expr(lower)?, extent, stride: self.expr(stride)? });
        }
        let (mut components, mut scalar, mut role) = (Vec::new(), None, Role::Data);
        for note in notes(&text.notes) {
            match note[..] {
                ["rank", rank, "at", offset, "in", bytes, "bytes"] => components.push(ArrayComponent {
                    rank: named(rank)?,
                    offset: named(offset)?,
                    record_bytes: named(bytes)?,
                }),
                [word] if Scalar::from_str(word).is_ok() => scalar = word.parse().ok(),
                _ => role = named(&note.join(" "))?,
            }
        }
        let view = View { object, base: self.expr(&text.base)?, element_bytes: text.element_bytes, dims, components };
        Ok((Rc::new(view), scalar, role))
    }

    pub fn expr(&mut self, term: &Term) -> Parsed<Expr> {
        Ok(match term {
            Term::Int(value, scalar) => Expr::int(scalar.unwrap_or(Scalar::I64), *value),
            Term::Real(value, scalar) => Expr::new(*scalar, ExprKind::Real(value.to_bits())),
            Term::Name(name) => match name.as_str() {
                "true" | "false" => Expr::bool(name == "true"),
                "null" => Expr::int(Scalar::Ptr, 0),
                _ => self.locals.read(self.var(name)?),
            },
            Term::Address(name) => Expr::address(self.object(name)?),
            Term::Symbol(symbol) => Expr::new(Scalar::Ptr, ExprKind::Procedure(symbol.as_str().into())),
            Term::Operator(op, operands) => self.operation(op.clone(), None, operands)?,
            Term::Applied(applied) => match self.view(&applied.name)? {
                Some(view) => Expr::load(self.access(view, applied)?),
                None => {
                    let (op, ty) = self.function(applied)?;
                    self.operation(op, ty, &applied.operands)?
                }
            },
        })
    }

    pub fn exprs(&mut self, terms: &[Term]) -> Parsed<Vec<Expr>> {
        terms.iter().map(|term| self.expr(term)).collect()
    }

    /// Nothing is folded, so that the text prints again as it was.
    fn operation(&mut self, op: Op, ty: Option<Type>, terms: &[Term]) -> Parsed<Expr> {
        let mut operands = self.exprs(terms)?;
        let scalar = literal_type(&operands);
        for (operand, term) in operands.iter_mut().zip(terms) {
            if let Term::Int(value, None) = term {
                *operand = Expr::int(scalar, *value);
            }
        }
        Ok(Expr::new(ty.unwrap_or_else(|| usual_type(&op, &operands)), ExprKind::Op(op, operands)))
    }

    /// The operation of this name, and its type if the name gives that.
    fn function(&mut self, applied: &Applied) -> Parsed<(Op, Option<Type>)> {
        if let Ok(ty) = applied.name.parse() {
            return Ok((Op::Convert, Some(ty)));
        }
        let typed = applied.name.rsplit_once('.').and_then(|(name, ty)| Some((name, Some(ty.parse().ok()?))));
        let (name, ty) = typed.unwrap_or((&applied.name, None));
        let table = self.exprs(&applied.table)?;
        let bits = |entry: &Expr| if let ExprKind::Real(bits) = entry.kind() { Some(*bits) } else { None };
        let op = match name {
            "shuffle" => {
                table.iter().map(|lane| lane.as_int()?.try_into().ok()).collect::<Option<_>>().map(Op::Shuffle)
            }
            "lookup" => table.iter().map(bits).collect::<Option<_>>().map(Op::Lookup),
            _ => Op::spelled(name),
        };
        Ok((op.ok_or_else(|| format!("`{name}` is neither a view nor an operation"))?, ty))
    }

    fn access(&mut self, (view, scalar, role): Usual, applied: &Applied) -> Parsed<Access> {
        let ty = applied.ty.as_deref().map(named::<Type>).transpose()?.or(scalar.map(Type::from));
        Ok(Access {
            view,
            subscripts: self.exprs(&applied.operands)?,
            offset: applied.offset,
            ty: ty.ok_or_else(|| format!("neither this access nor the view `{}` has a type", applied.name))?,
            role: applied.role.as_deref().map(named).transpose()?.unwrap_or(role),
            mask: applied.mask.as_ref().map(|mask| self.expr(mask)).transpose()?,
            streams: applied.streams,
            origin: Origin(self.span),
        })
    }
}
