//! Read-only walks over statements and expressions.

use super::*;

impl Expr {
    /// The expressions directly inside this one, subscripts included.
    pub fn children(&self) -> Vec<&Expr> {
        match &self.kind {
            ExprKind::Constant(_) | ExprKind::Procedure(_) => Vec::new(),
            ExprKind::Designator(designator) => designator.expressions(),
            ExprKind::Unary(_, operand) | ExprKind::Convert(operand) => vec![operand],
            ExprKind::Binary(_, left, right) | ExprKind::Compare(_, left, right) => vec![left, right],
            ExprKind::Call(call) => call.expressions(),
            ExprKind::Elemental(_, list) | ExprKind::Inquiry(_, list) | ExprKind::Structure(list) => {
                list.iter().collect()
            }
            ExprKind::Reduce(reduce) => {
                let optional = [&reduce.dim, &reduce.mask, &reduce.value, &reduce.back];
                std::iter::once(&reduce.array).chain(optional.into_iter().flatten()).collect()
            }
            ExprKind::ArrayFunction(_, arguments) => arguments.iter().flatten().collect(),
            ExprKind::Array { items, length } => {
                items.iter().flat_map(ArrayItem::expressions).chain(length.as_deref()).collect()
            }
            ExprKind::Let { bindings, value } => bindings.iter().map(|(_, bound)| bound).chain([&**value]).collect(),
        }
    }

    /// Visits this expression, then everything inside it.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        visit(self);
        self.children().into_iter().for_each(|child| child.walk(visit));
    }
}

impl ArrayItem {
    fn expressions(&self) -> Vec<&Expr> {
        match self {
            ArrayItem::Value(value) => vec![value],
            ArrayItem::Loop { range, items } => {
                range.expressions().into_iter().chain(items.iter().flat_map(ArrayItem::expressions)).collect()
            }
        }
    }
}

impl LoopRange {
    pub fn expressions(&self) -> [&Expr; 3] {
        [&self.start, &self.end, &self.step]
    }
}

impl IndexSpace {
    pub fn expressions(&self) -> Vec<&Expr> {
        self.ranges.iter().flat_map(LoopRange::expressions).chain(&self.mask).collect()
    }
}

impl Designator {
    /// Its subscripts and substring bounds.
    pub fn expressions(&self) -> Vec<&Expr> {
        let mut found = Vec::new();
        for selector in &self.path {
            match selector {
                Selector::Subscripts(subscripts) => found.extend(subscripts.iter().flat_map(Subscript::expressions)),
                Selector::Substring { start, end } => found.extend(start.as_deref().into_iter().chain(end.as_deref())),
                Selector::Component(_) | Selector::RealPart | Selector::ImaginaryPart => {}
            }
        }
        found
    }
}

impl Subscript {
    pub fn expressions(&self) -> Vec<&Expr> {
        match self {
            Subscript::Index(index) | Subscript::Vector(index) => vec![index],
            Subscript::Triplet { lower, upper, stride } => [lower, upper, stride].into_iter().flatten().collect(),
        }
    }
}

impl Call {
    pub fn expressions(&self) -> Vec<&Expr> {
        let mut found = match &self.callee {
            Callee::Direct(_) => Vec::new(),
            Callee::Indirect(designator) => designator.expressions(),
        };
        found.extend(self.arguments.iter().flatten());
        found
    }
}

fn bounds_expressions(bounds: &[Bounds]) -> impl Iterator<Item = &Expr> {
    bounds.iter().flat_map(|bounds| [&bounds.lower, &bounds.upper])
}

impl Declared {
    /// Its bounds and length.
    pub fn expressions(&self) -> Vec<&Expr> {
        let mut found: Vec<&Expr> = match &self.shape {
            Shape::Scalar | Shape::Deferred(_) => Vec::new(),
            Shape::Explicit(bounds) => bounds_expressions(bounds).collect(),
            Shape::AssumedSize { leading, last_lower } => bounds_expressions(leading).chain([last_lower]).collect(),
            Shape::Assumed(lower) => lower.iter().collect(),
        };
        if let Some(Length::Explicit(length)) = &self.length {
            found.push(length);
        }
        found
    }
}

impl Stmt {
    /// The blocks directly inside this statement.
    pub fn blocks(&self) -> Vec<&Block> {
        match &self.kind {
            StmtKind::If { arms, otherwise } => arms.iter().map(|(_, body)| body).chain([otherwise]).collect(),
            StmtKind::Select { cases, default, .. } => cases.iter().map(|case| &case.body).chain([default]).collect(),
            StmtKind::Loop(looped) => vec![&looped.body],
            StmtKind::Where(arms) => arms.iter().map(|(_, body)| body).collect(),
            StmtKind::Forall { body, .. } | StmtKind::Block { body, .. } | StmtKind::Associate { body, .. } => {
                vec![body]
            }
            StmtKind::Unsupported { bodies, .. } => bodies.iter().collect(),
            _ => Vec::new(),
        }
    }

    /// The statement's own expressions, without those of nested blocks.
    pub fn expressions(&self) -> Vec<&Expr> {
        match &self.kind {
            StmtKind::Assign(assignment) => vec![&assignment.target, &assignment.value],
            StmtKind::PointerAssign { pointer, bounds, value } => {
                let mut found = vec![&**pointer, &**value];
                match bounds {
                    PointerBounds::OfTarget => {}
                    PointerBounds::Lower(lower) => found.extend(lower),
                    PointerBounds::Remapped(bounds) => found.extend(bounds_expressions(bounds)),
                }
                found
            }
            StmtKind::Call { call, .. } => call.expressions(),
            StmtKind::If { arms, .. } => arms.iter().map(|(condition, _)| condition).collect(),
            StmtKind::Select { selector, .. } => vec![selector],
            StmtKind::Loop(looped) => match &looped.control {
                LoopControl::Counted(range) => range.expressions().to_vec(),
                LoopControl::While(condition) => vec![condition],
                LoopControl::Forever => Vec::new(),
                LoopControl::Concurrent { space, .. } => space.expressions(),
            },
            StmtKind::Return(number) => number.as_deref().into_iter().collect(),
            StmtKind::Where(arms) => arms.iter().filter_map(|(mask, _)| mask.as_ref()).collect(),
            StmtKind::Forall { space, .. } => space.expressions(),
            StmtKind::Associate { names, .. } => names.iter().map(|(_, selector)| selector).collect(),
            StmtKind::Allocate(allocate) => {
                let Allocate { objects, source, mold, length, status } = &**allocate;
                let objects = objects.iter().flat_map(|(object, bounds)| bounds_expressions(bounds).chain([object]));
                objects.chain([source, mold, length, &status.stat, &status.message].into_iter().flatten()).collect()
            }
            StmtKind::Deallocate { objects, status } => {
                objects.iter().chain(&status.stat).chain(&status.message).collect()
            }
            StmtKind::MoveAlloc { from, to } => vec![from, to],
            StmtKind::PointAt { pointer, address, extents } => extents.iter().chain([&**pointer, &**address]).collect(),
            StmtKind::Exit(_)
            | StmtKind::Cycle(_)
            | StmtKind::Label(_)
            | StmtKind::Goto(_)
            | StmtKind::Block { .. }
            | StmtKind::Unsupported { .. } => Vec::new(),
        }
    }

    /// Visits this statement, then every statement nested in it.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Stmt)) {
        visit(self);
        self.blocks().into_iter().flatten().for_each(|nested| nested.walk(visit));
    }
}
