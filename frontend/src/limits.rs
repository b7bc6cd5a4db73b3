//! Bounds on the input, far above real code, that keep time, memory and recursion in check.

/// Constructs and program units inside one another.
pub const NESTING: usize = 250;

/// Parentheses and brackets inside one another.
pub const PARENTHESES: usize = 250;

/// Operators, subscript lists and components on one path through an expression, which bounds the depth of its tree.
pub const OPERATORS: usize = 10_000;

/// Files that include one another, through `#include` or through INCLUDE.
pub const INCLUDE_DEPTH: usize = 100;

/// Macros that expand to one another.
pub const MACRO_DEPTH: usize = 200;

/// The bytes that macros and included files add to one source.
pub const ADDED_BYTES: usize = 16 << 20;

/// The bytes of one `#if` condition, once its macros are expanded.
pub const CONDITION_BYTES: usize = 16 << 10;

/// Syntax errors, after which the rest of a file is not read.
pub const ERRORS: usize = 50;
