//! Input and output statements, and STOP. A form that is not known to be handled is left to the host.

use crate::Span;
use crate::ast::{self, ArgumentValue};
use crate::sema::expr::{integer, scalar};
use crate::sema::names::generic_name;
use crate::sema::{Analyzer, Result, error, unsupported};
use crate::typed::*;

const INPUT_UNIT: i64 = 5;
const OUTPUT_UNIT: i64 = 6;

/// The keywords that an action takes, by the type of their values.
#[derive(Default)]
struct Keywords {
    strings: &'static str,
    integers: &'static str,
    logicals: &'static str,
}

impl Keywords {
    fn settings(action: IoAction) -> Self {
        let (strings, integers) = match action {
            IoAction::Read => ("advance blank decimal pad round", "rec pos"),
            IoAction::Write => ("advance decimal delim round sign", "rec pos"),
            IoAction::Open => {
                ("file status access form blank position action delim pad convert decimal encoding round sign", "recl")
            }
            IoAction::Close => ("status", ""),
            IoAction::Inquire => ("file", ""),
            IoAction::Rewind | IoAction::Backspace | IoAction::Endfile | IoAction::Flush => ("", ""),
        };
        Self { strings, integers, logicals: "" }
    }

    fn answers(action: IoAction) -> Self {
        match action {
            IoAction::Read => Self { integers: "size", ..Self::default() },
            IoAction::Open => Self { integers: "newunit", ..Self::default() },
            IoAction::Inquire => Self {
                strings: "access form blank position action delim pad name sequential direct formatted unformatted \
                          read write readwrite decimal encoding round sign stream",
                integers: "number nextrec recl pos size",
                logicals: "exist opened named",
            },
            _ => Self::default(),
        }
    }

    fn lists(&self, keyword: &str) -> bool {
        [Type::Character, Type::Integer(4), Type::Logical(4)].into_iter().any(|ty| self.accepts(keyword, ty))
    }

    fn accepts(&self, keyword: &str, ty: Type) -> bool {
        let listed = match ty {
            Type::Character => self.strings,
            Type::Integer(_) => self.integers,
            Type::Logical(_) => self.logicals,
            _ => "",
        };
        listed.split_whitespace().any(|known| known == keyword)
    }
}

fn value_of(argument: &ast::Argument) -> Result<&ast::Expr> {
    match &argument.value {
        ArgumentValue::Expr(value) => Ok(value),
        _ => error(argument.span, "an expression is needed here"),
    }
}

fn is_transfer(action: IoAction) -> bool {
    matches!(action, IoAction::Read | IoAction::Write)
}

/// Refuses the combinations that the run-time libraries are not prepared for.
fn check_complete(io: &Io, span: Span) -> Result<()> {
    let has = |list: &[Specifier], keyword: &str| list.iter().any(|specifier| specifier.keyword == keyword);
    let names_no_unit = match io.action {
        IoAction::Open => has(&io.answers, "newunit"),
        IoAction::Inquire => has(&io.settings, "file"),
        _ => false,
    };
    if io.unit.is_some() == names_no_unit {
        return error(span, "this statement must name one unit or file");
    }
    if !is_transfer(io.action) && !io.items.is_empty() {
        return error(span, "this statement takes no list");
    }
    if io.internal_unit().is_some() && io.format == IoFormat::None {
        return unsupported(span, "an internal unit without a format");
    }
    Ok(())
}

impl<'a> Analyzer<'a> {
    pub(super) fn stop_statement(&mut self, is_error: bool, operands: &'a [ast::Argument]) -> Result<StmtKind> {
        let mut stop = Stop { is_error, code: None, quiet: None };
        for (position, operand) in operands.iter().enumerate() {
            let value = value_of(operand)?;
            match &operand.keyword {
                Some(keyword) if keyword.text == "quiet" => stop.quiet = Some(self.condition(value)?),
                None if position == 0 => {
                    let code = self.expr(value)?;
                    self.require_scalar(&code)?;
                    if !matches!(code.ty, Type::Integer(_) | Type::Character) {
                        return self.wrong_type(&code, "an integer or a string");
                    }
                    stop.code = Some(code);
                }
                _ => return error(operand.span, "STOP takes only a code and QUIET="),
            }
        }
        Ok(StmtKind::Runtime(Runtime::Stop(Box::new(stop))))
    }

    pub(super) fn io_statement(&mut self, statement: &'a ast::Io, span: Span) -> Result<StmtKind> {
        let (settings, answers, status, items, handlers) = Default::default();
        let action = statement.action;
        let mut io = Io { action, unit: None, format: IoFormat::None, settings, answers, status, items, handlers };
        let mut seen = Vec::new();
        for (position, control) in statement.controls.iter().enumerate() {
            let keyword = match (&control.keyword, position) {
                (Some(keyword), _) => keyword.text.as_str(),
                (None, 0) => "unit",
                (None, 1) if is_transfer(action) => "fmt",
                (None, _) => return error(control.span, "this specifier needs its keyword"),
            };
            if seen.contains(&keyword) {
                return error(control.span, format!("{}= is given twice", keyword.to_uppercase()));
            }
            seen.push(keyword);
            self.io_control(&mut io, keyword, control)?;
        }
        for item in &statement.items {
            if item.keyword.is_some() {
                return error(item.span, "an item of a list takes no keyword");
            }
            io.items.push(self.io_item(value_of(item)?, action)?);
        }
        check_complete(&io, span)?;
        Ok(StmtKind::Runtime(Runtime::Io(Box::new(io))))
    }

    fn io_control(&mut self, io: &mut Io, keyword: &str, control: &'a ast::Argument) -> Result<()> {
        let handler = || match control.as_label() {
            Some(label) => Ok(Some(Label(label.value))),
            None => error(control.span, "a label is needed here"),
        };
        match keyword {
            "unit" => io.unit = Some(self.io_unit(io.action, control)?),
            "fmt" if is_transfer(io.action) => io.format = self.io_format(control)?,
            "err" => io.handlers.error = handler()?,
            "end" if io.action == IoAction::Read => io.handlers.end_of_file = handler()?,
            "eor" if io.action == IoAction::Read => io.handlers.end_of_record = handler()?,
            "iostat" | "iomsg" => {
                let variable = self.defined_scalar(value_of(control)?)?;
                match (keyword, variable.ty) {
                    ("iostat", Type::Integer(_)) => io.status.stat = Some(variable),
                    ("iomsg", Type::Character) => io.status.message = Some(variable),
                    _ => return error(control.span, "IOSTAT= takes an integer, and IOMSG= a string"),
                }
            }
            _ => self.io_specifier(io, keyword, control)?,
        }
        Ok(())
    }

    fn io_specifier(&mut self, io: &mut Io, keyword: &str, control: &'a ast::Argument) -> Result<()> {
        let (settings, answers) = (Keywords::settings(io.action), Keywords::answers(io.action));
        let (value, known, list) = if settings.lists(keyword) {
            (self.expr(value_of(control)?)?, settings, &mut io.settings)
        } else if answers.lists(keyword) {
            (self.defined_scalar(value_of(control)?)?, answers, &mut io.answers)
        } else {
            return unsupported(control.span, format!("{}= in this statement", keyword.to_uppercase()));
        };
        self.require_scalar(&value)?;
        if !known.accepts(keyword, value.ty) {
            return error(value.span, format!("{}= cannot be {}", keyword.to_uppercase(), self.type_name(value.ty)));
        }
        list.push(Specifier { keyword: keyword.to_owned(), value });
        Ok(())
    }

    fn defined_scalar(&mut self, variable: &'a ast::Expr) -> Result<Expr> {
        let variable = self.variable(variable)?;
        self.require_scalar(&variable)?;
        self.require_definable(&variable, false)?;
        Ok(variable)
    }

    fn io_unit(&mut self, action: IoAction, control: &'a ast::Argument) -> Result<Expr> {
        if control.value == ArgumentValue::Star && is_transfer(action) {
            return Ok(integer(if action == IoAction::Read { INPUT_UNIT } else { OUTPUT_UNIT }, control.span));
        }
        let unit = self.expr(value_of(control)?)?;
        match unit.ty {
            Type::Integer(_) => self.require_scalar(&unit)?,
            Type::Character if is_transfer(action) => {
                if unit.as_designator().is_none_or(Designator::has_vector_subscript) {
                    return unsupported(unit.span, "an internal unit that is no plain variable");
                }
                self.require_known_size(&unit)?;
                if action == IoAction::Write {
                    self.require_definable(&unit, false)?;
                }
            }
            _ => return self.wrong_type(&unit, "a unit"),
        }
        Ok(unit)
    }

    fn io_format(&mut self, control: &'a ast::Argument) -> Result<IoFormat> {
        if control.value == ArgumentValue::Star {
            return Ok(IoFormat::ListDirected);
        }
        let Some(label) = control.as_label() else {
            let format = self.expr(value_of(control)?)?;
            if format.ty != Type::Character {
                return unsupported(format.span, "a format that is no string");
            }
            self.require_known_size(&format)?;
            return Ok(IoFormat::Text(format));
        };
        match self.body.labels.format(label.value) {
            Some(Some(text)) => Ok(IoFormat::Text(scalar(Value::Character(text), Type::Character, label.span))),
            Some(None) => unsupported(label.span, "a Hollerith constant with no comma before it"),
            None => error(label.span, format!("no FORMAT statement has label {}", label.value)),
        }
    }

    fn io_item(&mut self, item: &'a ast::Expr, action: IoAction) -> Result<ArrayItem> {
        let value = match &item.kind {
            ast::ExprKind::ImpliedDo(implied) => return self.io_loop(implied, action),
            ast::ExprKind::Boz { .. } => return unsupported(item.span, "a BOZ constant in a list"),
            _ if action == IoAction::Write => self.expr(item)?,
            _ => {
                let variable = self.variable(item)?;
                self.require_definable(&variable, false)?;
                variable
            }
        };
        self.require_known_size(&value)?;
        self.require_monomorphic(&value, "in a list")?;
        self.require_plain_transfer(value.ty, value.span)?;
        Ok(ArrayItem::Value(value))
    }

    fn io_loop(&mut self, implied: &'a ast::ImpliedDo, action: IoAction) -> Result<ArrayItem> {
        self.in_loop_scope(|this| {
            let range = Box::new(this.counted_range(&implied.control)?);
            let items = implied.items.iter().map(|item| this.io_item(item, action)).collect::<Result<_>>()?;
            Ok(ArrayItem::Loop { range, items })
        })
    }

    /// A record must stand for its components, with no procedure of the user's to transfer it.
    fn require_plain_transfer(&mut self, ty: Type, span: Span) -> Result<()> {
        let Type::Record(id) = ty else {
            return if ty.kind().is_some() { Ok(()) } else { error(span, "this cannot be read or written") };
        };
        let has_generic = self.lookup(&generic_name(&ast::GenericName::InputOutput(span)))?.is_some();
        let is_defined = has_generic || self.program[id].has_bindings || self.program[id].is_c_address();
        let components: Vec<_> = self.program[id].components.iter().map(|part| part.declared.clone()).collect();
        if is_defined || components.iter().any(|declared| declared.indirection != Indirection::Direct) {
            return unsupported(span, "input or output of this derived type");
        }
        components.iter().try_for_each(|declared| self.require_plain_transfer(declared.ty, span))
    }
}
