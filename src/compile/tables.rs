//! The tables in which the host describes derived types at run time.

use std::path::{Path, PathBuf};

use fhoist_dialects::loops::{Linkage, Module};
use fhoist_frontend::modfile;

use super::Analyzed;
use crate::cli::HostKind;
use crate::host::{Purpose, run_quietly};
use crate::settings::Settings;

/// What the symbol of flang's table for a derived type holds.
pub const FLANG_TABLE_MARK: &str = "EXdtX";

/// flang keeps a table in each object that needs it.
pub(super) fn needs_flang_tables(module: &Module) -> bool {
    module.globals.iter().any(|global| global.linkage == Linkage::Imported && global.symbol.contains(FLANG_TABLE_MARK))
}

/// Where the host writes a module's file.
pub fn module_file(name: &str, settings: &Settings) -> PathBuf {
    settings.language.folders.modules.as_deref().unwrap_or(Path::new(".")).join(format!("{name}.mod"))
}

/// gfortran lists a type's bindings in an order that only its module files tell. So it writes them now, if the file
/// calls through the table of a type that it defines. A call whose place stays unknown is refused later.
pub(super) fn read_own_tables(file: &mut Analyzed, settings: &Settings) {
    let program = &mut file.program;
    let own_module =
        |id: fhoist_frontend::typed::RecordId| program[id].module.filter(|&module| program[module].defined_here);
    let wanted = program.record_ids().filter(|&id| !program[id].dispatched.is_empty());
    let wanted: Vec<_> = wanted.filter_map(|id| Some((id, own_module(id)?))).collect();
    if wanted.is_empty() || settings.host.kind != HostKind::Gfortran {
        return;
    }
    let mut check = settings.host_command(Purpose::Check);
    if run_quietly(check.arg("-fsyntax-only").arg(file.sources.path(file.file))).is_err() {
        return;
    }
    for (id, module) in wanted {
        let mut tables = modfile::type_tables(&module_file(&program[module].name, settings));
        program[id].table_fields = tables.remove(&program[id].name);
    }
}
