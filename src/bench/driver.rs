//! Writes the Fortran program that fills a kernel's arguments, prints checksums of one call, and times many.

use super::kernel::{Argument, Category, Kernel};

const TEMPLATE: &str = include_str!("driver.f90.in");

pub fn program(kernel: &Kernel, call: &str) -> String {
    let lines = |of_argument: fn(&Argument) -> String, extra: &[String]| {
        kernel.arguments.iter().map(of_argument).chain(extra.iter().cloned()).collect::<Vec<_>>().join("\n")
    };
    let expand = |line: &str| match line.trim() {
        "@use" => kernel.module.as_ref().map(|module| format!("use {module}")).unwrap_or_default(),
        "@declarations" => lines(declaration, &kernel.declarations),
        "@setup" => lines(fill, &kernel.setup),
        "@checks" => lines(check, &kernel.checks),
        "@call" => format!("call {call}"),
        _ => line.into(),
    };
    TEMPLATE.lines().map(|line| expand(line) + "\n").collect()
}

fn declaration(Argument { type_name, name, bounds, .. }: &Argument) -> String {
    match bounds.len() {
        0 => format!("{type_name} :: {name}"),
        rank => format!("{type_name}, allocatable :: {name}({})", vec![":"; rank].join(",")),
    }
}

fn fill(Argument { category, name, bounds, .. }: &Argument) -> String {
    if bounds.is_empty() {
        return format!("{name} = {}", if *category == Category::Logical { ".false." } else { "0" });
    }
    let draws = format!("reshape(bench_draws(size({name})), shape({name}))");
    let values = match category {
        Category::Integer => draws,
        Category::Real => format!("0.5d0 + {draws}/2147483647d0"),
        Category::Complex => format!("(0.5d0 + {draws}/2147483647d0)*(0.8d0, 0.6d0)"),
        Category::Logical => format!("btest({draws}, 8)"),
    };
    format!("allocate({name}({}))\n{name} = {values}", bounds.join(","))
}

fn check(Argument { category, name, .. }: &Argument) -> String {
    match category {
        Category::Integer => format!("call check(8, [real({name}, 8)])"),
        Category::Real => format!("call check(kind({name}), [real({name}, 8)])"),
        Category::Complex => format!("call check(kind({name}), [real({name}, 8) + 2*aimag({name})])"),
        Category::Logical => format!("call check(8, [merge(1d0, 0d0, {name})])"),
    }
}
