//! Finds the names that an expression uses. Components, keywords and the counters of implied DOs are not among them.

use super::*;

impl Expr {
    pub fn for_each_name(&self, visit: &mut dyn FnMut(&Name)) {
        match &self.kind {
            ExprKind::Name(name) => visit(name),
            ExprKind::Integer { kind, .. }
            | ExprKind::Real { kind, .. }
            | ExprKind::Logical { kind, .. }
            | ExprKind::Character { kind, .. } => visit_all(kind.as_deref(), visit),
            ExprKind::Boz { .. } => {}
            ExprKind::Apply { base, arguments } => {
                base.for_each_name(visit);
                arguments.iter().for_each(|argument| argument.for_each_name(visit));
            }
            ExprKind::Component { base: inner, .. } | ExprKind::Parenthesized(inner) | ExprKind::Unary(_, inner) => {
                inner.for_each_name(visit);
            }
            ExprKind::Complex(left, right) | ExprKind::Binary(_, left, right) => visit_all([&**left, right], visit),
            ExprKind::Constructor { type_spec, items } => {
                type_spec.iter().for_each(|type_spec| type_spec.for_each_name(visit));
                visit_all(items, visit);
            }
            ExprKind::ImpliedDo(implied) => {
                let Counter { variable, start, end, step } = &implied.control;
                visit_all([start, end].into_iter().chain(step), visit);
                visit_all(&implied.items, &mut |name| {
                    if name.text != variable.text {
                        visit(name);
                    }
                });
            }
            ExprKind::Unsupported { operands, .. } => visit_all(operands, visit),
        }
    }
}

impl Argument {
    pub fn for_each_name(&self, visit: &mut dyn FnMut(&Name)) {
        match &self.value {
            ArgumentValue::Expr(value) => value.for_each_name(visit),
            ArgumentValue::Range(range) => {
                visit_all(range.lower.iter().chain(&range.upper).chain(&range.stride), visit)
            }
            ArgumentValue::AlternateReturn(_) | ArgumentValue::Star => {}
        }
    }
}

impl TypeSpec {
    pub fn for_each_name(&self, visit: &mut dyn FnMut(&Name)) {
        match &self.kind {
            TypeKind::Integer(kind) | TypeKind::Real(kind) | TypeKind::Complex(kind) | TypeKind::Logical(kind) => {
                visit_all(kind, visit);
            }
            TypeKind::Character { length, kind } => {
                if let Some(Length::Expr(length)) = length {
                    length.for_each_name(visit);
                }
                visit_all(kind, visit);
            }
            TypeKind::Derived { name, parameters } => {
                visit(name);
                parameters.iter().for_each(|parameter| parameter.for_each_name(visit));
            }
            TypeKind::Class(Some(name)) | TypeKind::Procedure(Some(ProcedureInterface::Named(name))) => visit(name),
            TypeKind::Procedure(Some(ProcedureInterface::Result(result))) => result.for_each_name(visit),
            _ => {}
        }
    }
}

impl Shape {
    pub fn for_each_name(&self, visit: &mut dyn FnMut(&Name)) {
        let Shape::Dimensions(dimensions) = self else { return };
        for Dimension { lower, upper } in dimensions {
            visit_all(lower, visit);
            if let UpperBound::Expr(upper) = upper {
                upper.for_each_name(visit);
            }
        }
    }
}

fn visit_all<'a>(expressions: impl IntoIterator<Item = &'a Expr>, visit: &mut dyn FnMut(&Name)) {
    expressions.into_iter().for_each(|expression| expression.for_each_name(visit));
}
