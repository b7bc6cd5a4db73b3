//! Walks over statements and expressions.

use super::*;

/// Defines the accessors once for shared references and once for mutable ones.
macro_rules! accessors {
    ($children:ident, $expressions:ident, $blocks:ident, $named:ident, $iter:ident, $deref:ident $(, $mut:tt)?) => {
        impl Expr {
            /// The expressions directly inside this one, subscripts included.
            pub fn $children(&$($mut)? self) -> Vec<&$($mut)? Expr> {
                match &$($mut)? self.kind {
                    ExprKind::Constant(_) | ExprKind::Procedure(_) => Vec::new(),
                    ExprKind::Designator(designator) => designator.$expressions(),
                    ExprKind::Unary(_, operand) | ExprKind::Convert(operand) => vec![operand],
                    ExprKind::Binary(_, left, right) | ExprKind::Compare(_, left, right) => vec![left, right],
                    ExprKind::Call(call) => call.$expressions(),
                    ExprKind::Elemental(_, list) | ExprKind::Inquiry(_, list) | ExprKind::Structure(list) => {
                        list.$iter().collect()
                    }
                    ExprKind::Reduce(reduce) => {
                        let Reduce { array, dim, mask, value, back, .. } = &$($mut)? **reduce;
                        std::iter::once(array).chain([dim, mask, value, back].into_iter().flatten()).collect()
                    }
                    ExprKind::ArrayFunction(_, arguments) => arguments.$iter().flatten().collect(),
                    ExprKind::Array { items, length } => {
                        items.$iter().flat_map(ArrayItem::$expressions).chain(length.$deref()).collect()
                    }
                    ExprKind::Let { bindings, value } => {
                        bindings.$iter().map(|(_, bound)| bound).chain([&$($mut)? **value]).collect()
                    }
                }
            }
        }

        impl Expr {
            /// The variables that this node itself names: the base of a designator, counters and temporaries.
            pub fn $named(&$($mut)? self) -> Vec<&$($mut)? VarId> {
                match &$($mut)? self.kind {
                    ExprKind::Designator(designator) => vec![&$($mut)? designator.base],
                    ExprKind::Call(call) => call.$named(),
                    ExprKind::Array { items, .. } => items.$iter().flat_map(ArrayItem::$named).collect(),
                    ExprKind::Let { bindings, .. } => bindings.$iter().map(|(name, _)| name).collect(),
                    _ => Vec::new(),
                }
            }
        }

        impl ArrayItem {
            fn $named(&$($mut)? self) -> Vec<&$($mut)? VarId> {
                let ArrayItem::Loop { range, items } = self else { return Vec::new() };
                items.$iter().flat_map(ArrayItem::$named).chain([&$($mut)? range.counter]).collect()
            }

            pub fn $expressions(&$($mut)? self) -> Vec<&$($mut)? Expr> {
                match self {
                    ArrayItem::Value(value) => vec![value],
                    ArrayItem::Loop { range, items } => {
                        let inner = items.$iter().flat_map(ArrayItem::$expressions);
                        range.$expressions().into_iter().chain(inner).collect()
                    }
                }
            }
        }

        impl LoopRange {
            pub fn $expressions(&$($mut)? self) -> [&$($mut)? Expr; 3] {
                [&$($mut)? self.start, &$($mut)? self.end, &$($mut)? self.step]
            }
        }

        impl Bounds {
            pub fn $expressions(&$($mut)? self) -> [&$($mut)? Expr; 2] {
                [&$($mut)? self.lower, &$($mut)? self.upper]
            }
        }

        impl IndexSpace {
            fn $named(&$($mut)? self) -> impl Iterator<Item = &$($mut)? VarId> {
                self.ranges.$iter().map(|LoopRange { counter, .. }| counter)
            }

            pub fn $expressions(&$($mut)? self) -> Vec<&$($mut)? Expr> {
                self.ranges.$iter().flat_map(LoopRange::$expressions).chain(self.mask.$iter()).collect()
            }
        }

        impl Designator {
            /// Its subscripts and substring bounds.
            pub fn $expressions(&$($mut)? self) -> Vec<&$($mut)? Expr> {
                let mut found = Vec::new();
                for selector in self.path.$iter() {
                    match selector {
                        Selector::Subscripts(list) => found.extend(list.$iter().flat_map(Subscript::$expressions)),
                        Selector::Substring { start, end } => found.extend([start.$deref(), end.$deref()].into_iter().flatten()),
                        Selector::Component(_) | Selector::RealPart | Selector::ImaginaryPart => {}
                    }
                }
                found
            }
        }

        impl Subscript {
            pub fn $expressions(&$($mut)? self) -> Vec<&$($mut)? Expr> {
                match self {
                    Subscript::Index(index) | Subscript::Vector(index) => vec![index],
                    Subscript::Triplet { lower, upper, stride } => [lower, upper, stride].into_iter().flatten().collect(),
                }
            }
        }

        impl Call {
            fn $named(&$($mut)? self) -> Vec<&$($mut)? VarId> {
                match &$($mut)? self.callee {
                    Callee::Direct(_) => Vec::new(),
                    Callee::Indirect(Designator { base, .. }) => vec![base],
                    Callee::Bound(dispatch) => vec![&$($mut)? dispatch.object.base],
                }
            }

            pub fn $expressions(&$($mut)? self) -> Vec<&$($mut)? Expr> {
                let mut found = match &$($mut)? self.callee {
                    Callee::Direct(_) => Vec::new(),
                    Callee::Indirect(designator) => designator.$expressions(),
                    Callee::Bound(dispatch) => dispatch.object.$expressions(),
                };
                found.extend(self.arguments.$iter().flatten());
                found
            }
        }

        impl Declared {
            /// Its bounds and length.
            pub fn $expressions(&$($mut)? self) -> Vec<&$($mut)? Expr> {
                let mut found: Vec<_> = match &$($mut)? self.shape {
                    Shape::Scalar | Shape::Deferred(_) => Vec::new(),
                    Shape::Explicit(bounds) => bounds.$iter().flat_map(Bounds::$expressions).collect(),
                    Shape::AssumedSize { leading, last_lower } => {
                        leading.$iter().flat_map(Bounds::$expressions).chain([last_lower]).collect()
                    }
                    Shape::Assumed(lower) => lower.$iter().collect(),
                };
                if let Some(Length::Explicit(length)) = &$($mut)? self.length {
                    found.push(length);
                }
                found
            }
        }

        impl Runtime {
            fn $named(&$($mut)? self) -> Vec<&$($mut)? VarId> {
                let Runtime::Io(io) = self else { return Vec::new() };
                io.items.$iter().flat_map(ArrayItem::$named).collect()
            }

            fn $expressions(&$($mut)? self) -> Vec<&$($mut)? Expr> {
                match self {
                    Runtime::Stop(stop) => stop.code.$iter().chain(stop.quiet.$iter()).collect(),
                    Runtime::Service(service) => service.arguments.$iter().flatten().collect(),
                    Runtime::Io(io) => {
                        let Io { unit, format, settings, answers, status: Status { stat, message }, items, .. } =
                            &$($mut)? **io;
                        let mut found: Vec<_> = [unit, stat, message].into_iter().flatten().collect();
                        if let IoFormat::Text(text) = format {
                            found.push(text);
                        }
                        found.extend(settings.$iter().chain(answers).map(|Specifier { value, .. }| value));
                        found.extend(items.$iter().flat_map(ArrayItem::$expressions));
                        found
                    }
                }
            }
        }

        impl Stmt {
            /// The variables that it names outside its expressions, but does not declare.
            pub fn $named(&$($mut)? self) -> Vec<&$($mut)? VarId> {
                match &$($mut)? self.kind {
                    StmtKind::Call { call, .. } => call.$named(),
                    StmtKind::Forall { space, .. } => space.$named().collect(),
                    StmtKind::Runtime(runtime) => runtime.$named(),
                    StmtKind::Unsupported { mentions, .. } => mentions.$iter().collect(),
                    StmtKind::Loop(looped) => match &$($mut)? looped.control {
                        LoopControl::Counted(LoopRange { counter, .. }) => vec![counter],
                        LoopControl::Concurrent { space, locality } => {
                            space.$named().chain(locality.reductions.$iter().map(|(_, reduced)| reduced)).collect()
                        }
                        LoopControl::While(_) | LoopControl::Forever => Vec::new(),
                    },
                    _ => Vec::new(),
                }
            }

            /// The blocks directly inside this statement.
            pub fn $blocks(&$($mut)? self) -> Vec<&$($mut)? Block> {
                match &$($mut)? self.kind {
                    StmtKind::If { arms, otherwise } => arms.$iter().map(|(_, body)| body).chain([otherwise]).collect(),
                    StmtKind::Select { cases, default, .. } => {
                        cases.$iter().map(|Case { body, .. }| body).chain([default]).collect()
                    }
                    StmtKind::Loop(looped) => vec![&$($mut)? looped.body],
                    StmtKind::Where(arms) => arms.$iter().map(|(_, body)| body).collect(),
                    StmtKind::Forall { body, .. } | StmtKind::Block { body, .. } | StmtKind::Associate { body, .. } => {
                        vec![body]
                    }
                    StmtKind::OpenMp(directive) => match &$($mut)? **directive {
                        OpenMp { construct: Construct::Loop { last, .. }, body, .. } => vec![body, last],
                        OpenMp { body, .. } => vec![body],
                    },
                    StmtKind::Unsupported { bodies, .. } => bodies.$iter().collect(),
                    _ => Vec::new(),
                }
            }

            /// The statement's own expressions, without those of nested blocks.
            pub fn $expressions(&$($mut)? self) -> Vec<&$($mut)? Expr> {
                match &$($mut)? self.kind {
                    StmtKind::Assign(assignment) => vec![&$($mut)? assignment.target, &$($mut)? assignment.value],
                    StmtKind::PointerAssign { pointer, bounds, value } => {
                        let mut found: Vec<&$($mut)? Expr> = vec![pointer, value];
                        match bounds {
                            PointerBounds::OfTarget => {}
                            PointerBounds::Lower(lower) => found.extend(lower),
                            PointerBounds::Remapped(bounds) => found.extend(bounds.$iter().flat_map(Bounds::$expressions)),
                        }
                        found
                    }
                    StmtKind::Call { call, .. } => call.$expressions(),
                    StmtKind::If { arms, .. } => arms.$iter().map(|(condition, _)| condition).collect(),
                    StmtKind::Select { selector, .. } => vec![selector],
                    StmtKind::Loop(looped) => match &$($mut)? looped.control {
                        LoopControl::Counted(range) => range.$expressions().into(),
                        LoopControl::While(condition) => vec![condition],
                        LoopControl::Forever => Vec::new(),
                        LoopControl::Concurrent { space, .. } => space.$expressions(),
                    },
                    StmtKind::Return(number) => number.$deref().into_iter().collect(),
                    StmtKind::Where(arms) => arms.$iter().flat_map(|(mask, _)| mask).collect(),
                    StmtKind::Forall { space, .. } => space.$expressions(),
                    StmtKind::Associate { names, .. } => names.$iter().map(|(_, selector)| selector).collect(),
                    StmtKind::Allocate(allocate) => {
                        let Allocate { objects, source, mold, length, status: Status { stat, message } } =
                            &$($mut)? **allocate;
                        let objects = (objects.$iter())
                            .flat_map(|(object, bounds)| bounds.$iter().flat_map(Bounds::$expressions).chain([object]));
                        objects.chain([source, mold, length, stat, message].into_iter().flatten()).collect()
                    }
                    StmtKind::Deallocate { objects, status } => {
                        objects.$iter().chain(status.stat.$iter()).chain(status.message.$iter()).collect()
                    }
                    StmtKind::Runtime(runtime) => runtime.$expressions(),
                    StmtKind::MoveAlloc { from, to } => vec![from, to],
                    StmtKind::PointAt { pointer, address, extents } => {
                        extents.$iter().chain([&$($mut)? **pointer, &$($mut)? **address]).collect()
                    }
                    StmtKind::OpenMp(directive) => match &$($mut)? directive.construct {
                        Construct::Parallel { condition, threads } => [condition, threads].into_iter().flatten().collect(),
                        Construct::Concurrent { worthwhile } => vec![worthwhile],
                        Construct::Loop { chunk, .. } => chunk.$iter().collect(),
                        Construct::Atomic { target, seen, value } => [target, seen].into_iter().chain(value).collect(),
                        _ => Vec::new(),
                    },
                    StmtKind::Exit(_)
                    | StmtKind::Cycle(_)
                    | StmtKind::Label(_)
                    | StmtKind::Goto(_)
                    | StmtKind::Block { .. }
                    | StmtKind::Unsupported { .. } => Vec::new(),
                }
            }
        }
    };
}

accessors!(children, expressions, blocks, named_variables, iter, as_deref);
accessors!(children_mut, expressions_mut, blocks_mut, named_variables_mut, iter_mut, as_deref_mut, mut);

impl Expr {
    /// Visits this expression, then everything inside it.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        visit(self);
        self.children().into_iter().for_each(|child| child.walk(visit));
    }
}

impl Stmt {
    /// Visits this statement, then every statement nested in it.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Stmt)) {
        visit(self);
        self.blocks().into_iter().flatten().for_each(|nested| nested.walk(visit));
    }
}
