//! A module named `kernel`, with `!@` lines that say how to run it. docs/testing.md lists the directives.

use crate::support::Checked;

const DEFAULT_SIZES: [Sizes; 7] = [[0, 0, 0], [1, 1, 1], [3, 2, 4], [2, 19, 3], [8, 8, 8], [37, 11, 5], [70, 5, 2]];

/// The values of `n`, `m` and `l` in one run.
pub type Sizes = [i32; 3];

#[derive(Clone, Debug)]
pub struct Case {
    pub source: String,
    pub flags: String,
    pub sizes: Vec<Sizes>,
    /// Further runs, for machine code only.
    large_sizes: Vec<Sizes>,
    pub like_gfortran: bool,
    /// The directives that are not about running it.
    pub others: Vec<String>,
    /// The variables that are filled and then compared, in order.
    pub data: Vec<String>,
    declarations: Vec<String>,
    fills: Vec<String>,
    statements: Vec<String>,
}

impl Case {
    pub fn parse(source: &str) -> Checked<Self> {
        let mut case = Self {
            source: source.to_owned(),
            flags: "-O3".to_owned(),
            sizes: DEFAULT_SIZES.to_vec(),
            large_sizes: Vec::new(),
            like_gfortran: true,
            others: Vec::new(),
            data: Vec::new(),
            declarations: Vec::new(),
            fills: Vec::new(),
            statements: Vec::new(),
        };
        for line in source.lines().filter_map(|line| line.strip_prefix("!@")).map(str::trim) {
            case.directive(line).ok_or_else(|| format!("cannot read the directive `{line}`"))?;
        }
        if case.statements.is_empty() {
            return Err("there is no `run` directive".to_owned());
        }
        Ok(case)
    }

    fn directive(&mut self, line: &str) -> Option<()> {
        match line.split_once(' ')? {
            ("flags", flags) => self.flags = flags.to_owned(),
            ("sizes", runs) => self.sizes = runs.split_whitespace().map(parse_sizes).collect::<Option<_>>()?,
            ("large", runs) => self.large_sizes = runs.split_whitespace().map(parse_sizes).collect::<Option<_>>()?,
            ("unlike", "gfortran") => self.like_gfortran = false,
            ("data", declaration) => self.declare_data(declaration)?,
            ("declare", declaration) => self.declarations.push(declaration.to_owned()),
            ("run", statement) => self.statements.push(statement.to_owned()),
            _ => self.others.push(line.to_owned()),
        }
        Some(())
    }

    /// `type :: a(n), b(n, m)`, and perhaps `| low, high`, `| ties` or `| nans`.
    fn declare_data(&mut self, text: &str) -> Option<()> {
        let (declaration, values) = text.split_once(" | ").unwrap_or((text, ""));
        let (ty, entities) = declaration.split_once(" :: ")?;
        let (element, parts, usual) = match ty.split(',').next()? {
            "real(8)" => (-8, 1, "0, 0"),
            "real" | "real(4)" => (-4, 1, "0, 0"),
            "complex(8)" => (-8, 2, "0, 0"),
            "complex" | "complex(4)" => (-4, 2, "0, 0"),
            "integer(1)" => (1, 1, "-9, 9"),
            "integer" => (4, 1, "-9, 9"),
            "integer(8)" => (8, 1, "-9, 9"),
            "logical" => (4, 1, "0, 1"),
            _ => return None,
        };
        let range = match values {
            "" => usual,
            "ties" => "0, 5",
            "nans" => "0, 7",
            range => range,
        };
        for entity in split_outside_parentheses(entities) {
            let (name, count) =
                entity.split_once('(').map_or((entity, "1".to_owned()), |(name, _)| (name, format!("size({name})")));
            self.fills.push(format!("call fill({name}, {parts}*{count}, {element}, {range})"));
            self.data.push(name.to_owned());
        }
        self.declarations.push(declaration.to_owned());
        Some(())
    }

    pub fn all_sizes(&self) -> impl Iterator<Item = &Sizes> {
        self.sizes.iter().chain(&self.large_sizes)
    }

    /// The module, named so that many cases can share a program.
    pub fn kernel(&self, number: usize) -> String {
        self.source.replace("module kernel", &format!("module kernel{number}"))
    }

    /// `fill` and `report` come from runner.c, or from the interpreter's stand-in for it.
    pub fn driver(&self, number: usize) -> String {
        let lines = [&self.declarations[..], &self.fills, &self.statements].concat().join("\n");
        format!(
            "subroutine drive{number}(n, m, l)\nuse kernel{number}\nimplicit none\ninteger :: n, m, l\n{lines}\ncall report()\nend\n"
        )
    }
}

/// `n`, `n,m` or `n,m,l`; the last one given is repeated.
fn parse_sizes(text: &str) -> Option<Sizes> {
    let given: Vec<i32> = text.split(',').map(|size| size.parse().ok()).collect::<Option<_>>()?;
    Some([0, 1, 2].map(|axis| given[axis.min(given.len() - 1)]))
}

fn split_outside_parentheses(list: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    let separates = move |character| {
        depth += i32::from(character == '(') - i32::from(character == ')');
        character == ',' && depth == 0
    };
    list.split(separates).map(str::trim)
}
