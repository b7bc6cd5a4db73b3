//! Why a transform does not apply.

use fhoist_dialects::loops::{Locals, ObjectId, VarId};
use fhoist_frontend::Span;

use crate::{Pass, Remark};

const OUTER_LOOP: &str = "a loop over independent problems around this one can be vectorized instead";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// The access at `first` must stay before that at `second`, which a later iteration makes.
    Dependence {
        first: (ObjectId, Span),
        second: (ObjectId, Span),
    },
    /// The same, where the subscripts show how many iterations apart they are.
    Recurrence {
        array: ObjectId,
        first: Span,
        second: Span,
    },
    /// One iteration reads what an earlier one left in the variable.
    Carried(VarId),
    /// The variable is a sum or product of reals, which keeps its order.
    Ordered(VarId),
    /// The variable's last value is read after the loop.
    LiveAfter(VarId),
    /// The variable does not advance by the same amount in each iteration.
    Uneven(VarId),
    /// Something keeps this array out of the transform; the text follows its name.
    Array(ObjectId, &'static str),
    Call(Span),
    Jump,
    TooLarge,
    NoGain,
    Disabled,
    /// The code has a form that the transform does not handle; the text completes "because".
    Form(&'static str),
}

impl Obstacle {
    pub const CHANGING_RANGE: Self = Self::Form("its step is not one, or it may change its own bounds");

    /// The remark that `what` (such as "not vectorized") holds because of this.
    pub fn remark(&self, pass: Pass, span: Span, what: &str, locals: &Locals) -> Remark {
        let mut related = Vec::new();
        let (cause, advice) = match self {
            Self::Dependence { first, second } => {
                related.push((first.1, "one iteration uses this element".to_owned()));
                related.push((second.1, "a later iteration may use the same element here".to_owned()));
                let (one, other) = (&locals[first.0].name, &locals[second.0].name);
                let cause = if first.0 == second.0 {
                    format!("iterations may depend on each other through `{one}`")
                } else {
                    format!("`{one}` and `{other}` may overlap")
                };
                (cause, Some("if the iterations are independent, say so with DO CONCURRENT or `!$omp simd`"))
            }
            Self::Recurrence { array, first, second } => {
                related.push((*first, "one iteration uses this element".to_owned()));
                related.push((*second, "a later iteration uses the same element here".to_owned()));
                (format!("iterations depend on each other through `{}`", locals[*array].name), Some(OUTER_LOOP))
            }
            Self::Carried(var) => {
                (format!("each iteration needs the `{}` of the one before", locals[*var].name), Some(OUTER_LOOP))
            }
            Self::Ordered(var) => (
                format!("the operations on `{}` must keep their order", locals[*var].name),
                Some("-ffast-math lets them be reordered, which changes the rounding"),
            ),
            Self::LiveAfter(var) => (format!("`{}` is read after the loop", locals[*var].name), None),
            Self::Uneven(var) => (format!("`{}` does not advance by a fixed amount", locals[*var].name), None),
            Self::Array(array, cause) => (format!("`{}` {cause}", locals[*array].name), None),
            Self::Call(call) => {
                related.push((*call, "here".to_owned()));
                let advice =
                    "a procedure in another file can be inlined if the program is compiled and linked with -flto";
                ("the loop calls a procedure or allocates memory".to_owned(), Some(advice))
            }
            Self::Jump => ("a jump leaves the loop or goes backwards in it".to_owned(), None),
            Self::TooLarge => ("the loop is too large".to_owned(), Some("split it into smaller loops")),
            Self::NoGain => ("it is estimated to be no faster".to_owned(), None),
            Self::Disabled => ("it is turned off".to_owned(), None),
            Self::Form(cause) => ((*cause).to_owned(), None),
        };
        Remark {
            related,
            advice: advice.map(str::to_owned),
            ..Remark::declined(pass, span, format!("{what}: {cause}"))
        }
    }
}
