//! A specific intrinsic function as an actual argument or a pointer's target: an internal procedure that calls it.

use super::BY_NAME;
use crate::sema::expr::{Actual, variable_expr};
use crate::sema::{Analyzer, Result, unsupported};
use crate::typed::*;
use crate::{Span, ast};

const OF_REAL: &str = "abs acos aint alog alog10 amod anint asin atan atan2 cos cosh dim dprod exp nint sign sin \
    sinh sqrt tan tanh";
const OF_DOUBLE: &str = "dabs dacos dasin datan datan2 dcos dcosh ddim dexp dint dlog dlog10 dmod dnint dsign dsin \
    dsinh dsqrt dtan dtanh idnint";
const OF_COMPLEX: &str = "aimag cabs ccos cexp clog conjg csin csqrt";
const OF_INTEGER: &str = "iabs idim isign mod";

impl Analyzer<'_> {
    fn specific_argument_type(&self, name: &str, span: Span) -> Result<Type> {
        let is_in = |list: &str| list.split(' ').any(|known| known == name);
        match name {
            _ if is_in(OF_REAL) => Ok(Type::Real(self.real_kind())),
            _ if is_in(OF_DOUBLE) => self.double_kind(span).map(Type::Real),
            _ if is_in(OF_COMPLEX) => Ok(Type::Complex(self.real_kind())),
            _ if is_in(OF_INTEGER) => Ok(self.default_integer()),
            _ => unsupported(span, format!("intrinsic `{name}` as a value")),
        }
    }

    pub(in crate::sema) fn intrinsic_wrapper(&mut self, name: &str, span: Span) -> Result<ProcId> {
        let ty = self.specific_argument_type(name, span)?;
        let host = match self.current().owner.map(|user| (user, self.program[user].linkage)) {
            Some((_, Linkage::Internal { host }) | (host, _)) => host,
            None => return unsupported(span, format!("intrinsic `{name}` as a value")),
        };
        let id =
            self.new_procedure(&format!("{name}.{}", self.program.procedures.len()), span, Linkage::Internal { host });
        let add_variable = |this: &mut Self, name: &str, ty, storage| {
            let variable = this.new_variable(&ast::Name { text: name.to_owned(), span }, Declared::scalar(ty), storage);
            this.program[variable].owner = Some(id);
            variable
        };
        let passed = Storage::Dummy(Dummy { intent: Intent::In, ..Dummy::default() });
        let keywords = BY_NAME[name].0.split(' ').filter(|keyword| !keyword.ends_with('?'));
        let dummies: Vec<_> = keywords.map(|keyword| add_variable(self, keyword, ty, passed)).collect();
        let actuals = dummies.iter().map(|&dummy| Actual::positional(variable_expr(&self.program, dummy, span)));
        let value = self.intrinsic_function(name, actuals.collect(), span)?;
        let result = add_variable(self, name, value.ty, Storage::Result);
        let statements = vec![self.copy_of(variable_expr(&self.program, result, span), value)];
        let body = Body { variables: [&dummies[..], &[result]].concat(), statements, end: span, ..Body::default() };
        let procedure = &mut self.program[id];
        (procedure.dummies, procedure.result, procedure.body) = (dummies, Some(result), Some(body));
        (procedure.explicit_interface, procedure.pure) = (true, true);
        self.wrappers.push(id);
        Ok(id)
    }
}
