//! How to call a kernel, from the `!@` lines of its file or from the command line.

use std::sync::LazyLock;

use regex_lite::Regex;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Kernel {
    pub family: Option<String>,
    /// The values of `n`.
    pub sizes: Vec<u32>,
    /// The last module of the file.
    pub module: Option<String>,
    pub arguments: Vec<Argument>,
    /// Declarations of what the driver neither fills nor checks by itself, such as records.
    pub declarations: Vec<String>,
    pub setup: Vec<String>,
    pub checks: Vec<String>,
    pub call: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Argument {
    /// As written, with its kind.
    pub type_name: String,
    pub category: Category,
    pub name: String,
    /// One entry for each dimension.
    pub bounds: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Category {
    Integer,
    Real,
    Complex,
    Logical,
}

impl Kernel {
    /// An error has the line's number and what is wrong with it.
    pub fn read(source: &str) -> Result<Self, (usize, String)> {
        static MODULE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?i)^\W*?\bmodule\s+(\w+)\s*(!|$)").unwrap());
        let mut kernel = Self::default();
        for (line, number) in source.trim_start_matches('\u{feff}').lines().map(str::trim).zip(1..) {
            if let Some(entry) = line.strip_prefix("!@") {
                kernel.add_entry(entry.trim()).map_err(|message| (number, message))?;
            } else if let Some(found) = MODULE.captures(line).filter(|_| !line.starts_with(['!', '*'])) {
                kernel.module = Some(found[1].into());
            }
        }
        Ok(kernel)
    }

    fn add_entry(&mut self, entry: &str) -> Result<(), String> {
        let (word, rest) = entry.split_once(char::is_whitespace).unwrap_or((entry, ""));
        let rest = rest.trim().to_string();
        match word.to_ascii_lowercase().as_str() {
            "family" => self.family = Some(rest),
            "sizes" => self.sizes = rest.split_whitespace().map(size).collect::<Result<_, _>>()?,
            "declarations" => self.declarations.push(rest),
            "setup" => self.setup.push(rest),
            "checks" => self.checks.push(rest),
            "call" => self.call = Some(rest),
            _ if entry.contains("::") => self.declare(entry)?,
            _ => return Err(format!("`{word}` is not family, sizes, declarations, setup, checks, call or a type")),
        }
        Ok(())
    }

    /// Takes `type :: name(bounds), name, …`. A name that is declared again loses its earlier declaration.
    pub fn declare(&mut self, declaration: &str) -> Result<(), String> {
        static ENTITY: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"^([A-Za-z]\w*)\s*(?:\((.+)\))?$").unwrap());
        let (type_name, entities) = declaration.split_once("::").ok_or("a declaration needs `::`")?;
        let type_name = type_name.trim();
        let category = category(type_name)?;
        for entity in split_list(entities) {
            let found = ENTITY.captures(&entity).ok_or(format!("`{entity}` is not a name with optional bounds"))?;
            let bounds = found.get(2).map(|list| split_list(list.as_str())).unwrap_or_default();
            self.arguments.retain(|earlier| !earlier.name.eq_ignore_ascii_case(&found[1]));
            self.arguments.push(Argument { type_name: type_name.into(), category, name: found[1].into(), bounds });
        }
        Ok(())
    }
}

fn size(word: &str) -> Result<u32, String> {
    word.parse().map_err(|_| format!("the size `{word}` is not a whole number"))
}

fn category(type_name: &str) -> Result<Category, String> {
    let word: String = type_name.chars().take_while(char::is_ascii_alphabetic).collect();
    match word.to_ascii_lowercase().as_str() {
        _ if split_list(type_name).len() > 1 => Err(format!("`{type_name}` has attributes; give only the type")),
        "integer" => Ok(Category::Integer),
        "real" | "double" => Ok(Category::Real),
        "complex" => Ok(Category::Complex),
        "logical" => Ok(Category::Logical),
        _ => Err(format!("`{type_name}` is not an integer, real, complex or logical type")),
    }
}

/// Splits at the commas outside parentheses.
fn split_list(list: &str) -> Vec<String> {
    let mut depth = 0;
    let separates = |c: char| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        c == ',' && depth == 0
    };
    list.split(separates).map(|item| item.trim().to_string()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_header_gives_shapes_setup_and_call() {
        let source = "!@ sizes 3 40\r\n!@ double precision :: a(0:max(n,2),n), s\r\n!@ setup s = 2\r\n\
                      !@ call scale(a, s)\r\n! module wrong\r\nMODULE Scaling\r\n  module procedure other\r\n";
        let kernel = Kernel::read(source).unwrap();
        assert_eq!(kernel.sizes, [3, 40]);
        assert_eq!(kernel.module.as_deref(), Some("Scaling"));
        assert_eq!(kernel.arguments[0].bounds, ["0:max(n,2)", "n"]);
        assert_eq!((&*kernel.arguments[1].name, kernel.arguments[1].bounds.len()), ("s", 0));
        assert_eq!((kernel.setup, kernel.call), (vec!["s = 2".into()], Some("scale(a, s)".into())));
    }

    #[test]
    fn every_kernel_of_the_project_has_a_whole_header() {
        let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("spec-kernels");
        let inside = std::fs::read_dir(&root).unwrap().map(|entry| entry.unwrap().path());
        let folders = inside.filter(|path| path.is_dir() && !path.ends_with("programs")).chain([root.clone()]);
        for path in folders.flat_map(|folder| crate::bench::sources_in(&folder).unwrap()) {
            let kernel = Kernel::read(&std::fs::read_to_string(&path).unwrap()).unwrap();
            assert!(kernel.call.is_some() && kernel.module.is_some() && kernel.sizes.len() == 2, "{}", path.display());
        }
    }

    #[test]
    fn a_wrong_line_is_named() {
        for (entry, cause) in [
            ("sizes ten", "`ten`"),
            ("size 10", "`size`"),
            ("character :: c", "`character`"),
            ("real, save :: a", "attributes"),
            ("real :: a(n", "`a(n`"),
        ] {
            let (line, message) = Kernel::read(&format!("! A kernel.\n!@ {entry}\n")).unwrap_err();
            assert!(line == 2 && message.contains(cause), "{entry}: {message}");
        }
    }
}
