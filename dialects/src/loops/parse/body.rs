//! A procedure, from its lines.

use std::iter::Peekable;
use std::rc::Rc;
use std::vec::IntoIter;

use fhoist_frontend::Span;

use super::names::Names;
use super::syntax::{Line, Notes, Term};
use super::{Parsed, named, notes};
use crate::loops::{
    Call, Expr, Global, Hints, LabelId, Linkage, Loop, Passing, Procedure, Reach, Signature, Stmt, StmtKind, Type,
};

pub type Lines = Peekable<IntoIter<(Line, Span)>>;

pub struct Reader<'a> {
    pub lines: &'a mut Lines,
    pub globals: &'a [Global],
    pub names: Names,
}

impl Reader<'_> {
    pub fn procedure(&mut self, heading: Line) -> Parsed<Procedure> {
        let Line::Procedure { name, symbol, parameters, results, notes: traits } = heading else {
            return Err("a global or a procedure is expected here".to_owned());
        };
        let span = self.names.span;
        let types = parameters.iter().map(|(_, ty)| named(ty)).collect::<Parsed<Vec<Type>>>()?;
        let parameters =
            parameters.iter().zip(&types).map(|((name, _), ty)| self.names.declare_var(name, *ty)).collect();
        let mut signature = Signature::direct(types, results.iter().map(|ty| named(ty)).collect::<Parsed<Vec<_>>>()?);
        let mut linkage = Linkage::Public;
        for note in notes(&traits) {
            match note[..] {
                [word] => linkage = named(word)?,
                _ => set_passing(&mut signature, &note)?,
            }
        }
        let (body, ..) = self.block(&["end procedure"])?;
        let (symbol, signature, locals) = (symbol.into(), Rc::new(signature), std::mem::take(&mut self.names.locals));
        Ok(Procedure { name, symbol, linkage, span, signature, parameters, locals, body })
    }

    /// The statements up to one of these commands, which of them it was, and its expressions.
    fn block(&mut self, ends: &[&str]) -> Parsed<(Vec<Stmt>, usize, Vec<Term>)> {
        let mut block = Vec::new();
        while let Some((line, span)) = self.lines.next() {
            self.names.span = span;
            if let Line::Command(words, terms) = &line
                && let Some(position) = ends.iter().position(|end| end == words)
            {
                return Ok((block, position, terms.clone()));
            }
            block.extend(self.line(line)?.map(|kind| kind.at(span)));
        }
        Err(format!("the text ends before `{}`", ends[0]))
    }

    /// A declaration gives no statement.
    fn line(&mut self, line: Line) -> Parsed<Option<StmtKind>> {
        match line {
            Line::Vars { ty, names } => {
                let ty = named(&ty)?;
                names.iter().for_each(|name| _ = self.names.declare_var(name, ty));
            }
            Line::Object(name, traits) => self.names.declare_object(&name, &traits, self.globals)?,
            Line::View(view) => self.names.declare_view(view),
            Line::Assign(target, value) => return self.assignment(&target, &value).map(Some),
            Line::Call { results, callee, arguments, notes } => {
                return self.call(&results, &callee, &arguments, &notes).map(Some);
            }
            Line::For { counter, start, end, step, notes } => {
                let [start, end, step] =
                    [&start, &end, &step.unwrap_or(Term::Int(1, None))].map(|term| self.names.expr(term));
                let heading = Loop::new(self.names.var(&counter)?, start?, end?, Vec::new());
                let (step, hints) = (step?, hints(&notes)?);
                return Ok(Some(StmtKind::Loop(Loop { step, hints, body: self.block(&["end for"])?.0, ..heading })));
            }
            Line::Label(name) => return Ok(Some(StmtKind::Label(self.label(&name)?))),
            Line::Command(words, terms) => return self.command(&words, &terms).map(Some),
            Line::Global { .. } | Line::Procedure { .. } => return Err("`end procedure` is missing".to_owned()),
        }
        Ok(None)
    }

    fn assignment(&mut self, target: &Term, value: &Term) -> Parsed<StmtKind> {
        let target = self.names.expr(target)?;
        let value = match value {
            Term::Int(value, None) if target.scalar().is_integer() => Expr::int(target.scalar(), *value),
            _ => self.names.expr(value)?,
        };
        match (target.as_var(), target.as_load()) {
            (Some(var), _) => Ok(StmtKind::Assign(var, value)),
            (_, Some(access)) => Ok(StmtKind::Store(access.clone(), value)),
            _ => Err("only a variable or an access can be assigned".to_owned()),
        }
    }

    fn command(&mut self, words: &str, terms: &[Term]) -> Parsed<StmtKind> {
        Ok(match (words, terms) {
            ("if", [condition]) => {
                let condition = self.names.expr(condition)?;
                let (then, end, _) = self.block(&["end if", "else"])?;
                let otherwise = if end == 0 { Vec::new() } else { self.block(&["end if"])?.0 };
                StmtKind::If { condition, then, otherwise }
            }
            ("repeat", []) => {
                let (head, _, condition) = self.block(&["then while"])?;
                self.while_loop(head, &condition)?
            }
            ("while", _) => self.while_loop(Vec::new(), terms)?,
            ("goto", [Term::Name(label)]) => StmtKind::Goto(self.label(label)?),
            ("prefetch", [access]) => {
                StmtKind::Prefetch(self.names.expr(access)?.as_load().ok_or("this is no access")?.clone())
            }
            ("reserve", [Term::Name(object), bytes]) => {
                StmtKind::Reserve(self.names.object(object)?, self.names.expr(bytes)?)
            }
            ("release", [Term::Name(object)]) => StmtKind::Release(self.names.object(object)?),
            ("return", _) => StmtKind::Return(self.names.exprs(terms)?),
            ("store fence", []) => StmtKind::StoreFence,
            ("unreachable", []) => StmtKind::Unreachable,
            _ => return Err(format!("`{words}` is out of place, or has the wrong operands")),
        })
    }

    fn while_loop(&mut self, head: Vec<Stmt>, condition: &[Term]) -> Parsed<StmtKind> {
        let [condition] = condition else { return Err("`while` takes one condition".to_owned()) };
        Ok(StmtKind::While { head, condition: self.names.expr(condition)?, body: self.block(&["end while"])?.0 })
    }

    fn label(&mut self, name: &str) -> Parsed<LabelId> {
        let number: u16 = named(name.trim_start_matches('L'))?;
        self.names.locals.labels = self.names.locals.labels.max(u32::from(number) + 1);
        Ok(LabelId(number.into()))
    }

    fn call(&mut self, results: &[String], callee: &Term, arguments: &[Term], traits: &Notes) -> Parsed<StmtKind> {
        let results = results.iter().map(|name| self.names.var(name)).collect::<Parsed<Vec<_>>>()?;
        let (callee, arguments) = (self.names.expr(callee)?, self.names.exprs(arguments)?);
        let result_types = results.iter().map(|&var| self.names.locals[var].ty);
        let mut signature = Signature::direct(arguments.iter().map(Expr::ty), result_types);
        let (mut reads, mut writes, mut reach) = (Vec::new(), Vec::new(), Reach::Nothing);
        let objects = |names: &[&str]| names.iter().map(|name| self.names.object(name)).collect::<Parsed<_>>();
        for note in notes(traits) {
            match &note[..] {
                ["reads", names @ ..] => reads = objects(names)?,
                ["writes", names @ ..] => writes = objects(names)?,
                ["reach", word] => reach = named(word)?,
                _ => set_passing(&mut signature, &note)?,
            }
        }
        let signature = Rc::new(signature);
        Ok(StmtKind::Call(Box::new(Call {
            callee,
            signature,
            arguments,
            results,
            reads,
            writes,
            reach,
            actuals: Vec::new(),
        })))
    }
}

fn set_passing(signature: &mut Signature, note: &[&str]) -> Parsed<()> {
    let passing = match note[1..] {
        ["signextended"] => Passing::SignExtended,
        ["chain"] => Passing::Chain,
        ["byvalue", bytes, align] => Passing::ByValue { bytes: named(bytes)?, align: named(align)? },
        ["structresult", bytes, align] => Passing::StructResult { bytes: named(bytes)?, align: named(align)? },
        _ => return Err(format!("`{}` is no note of a procedure or a call", note.join(" "))),
    };
    let position: usize = named(note[0])?;
    signature.parameters.get_mut(position).ok_or(format!("there is no parameter {position}"))?.passing = passing;
    Ok(())
}

fn hints(traits: &Notes) -> Parsed<Hints> {
    let mut hints = Hints::default();
    for note in notes(traits) {
        if let Some((_, flag)) = hints.flags().into_iter().find(|(name, _)| note == [*name]) {
            *flag = true;
            continue;
        }
        match note[..] {
            ["finalist", name] => hints.finalist = named(name)?,
            ["counts", scalar] => hints.source_type = Some(named(scalar)?),
            _ => hints.claim = named(&note.join(" "))?,
        }
    }
    Ok(hints)
}
