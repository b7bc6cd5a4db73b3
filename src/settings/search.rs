//! Where the hosts look for included files and modules. Each order was found by trying gfortran 12 and 16 and flang 22.

use std::path::{Path, PathBuf};

use fhoist_frontend::source::IncludeSearch;

use crate::cli::HostKind;
use crate::files::folder_of;

/// The folders that the command line names.
#[derive(Clone, Debug, Default)]
pub struct Folders {
    /// `-I`
    pub named: Vec<PathBuf>,
    /// `-J`, where module files are written.
    pub modules: Option<PathBuf>,
    /// `-fintrinsic-modules-path`
    pub intrinsic: Vec<PathBuf>,
    /// `-isystem` and `-iquote`, which gfortran treats alike.
    pub system: Vec<PathBuf>,
    /// `-idirafter`
    pub last: Vec<PathBuf>,
}

impl Folders {
    pub(super) fn for_includes(&self, host: HostKind) -> IncludeSearch {
        let (named, modules, intrinsic) = (&self.named[..], self.modules.as_slice(), &self.intrinsic[..]);
        if host == HostKind::Flang {
            let folders = [&[".".into()], named, intrinsic, modules].concat();
            return IncludeSearch { lines: folders.clone(), directives: folders, lines_look_beside: true };
        }
        let cpath = Vec::from_iter(std::env::var_os("CPATH").iter().flat_map(std::env::split_paths));
        IncludeSearch {
            lines: [named, intrinsic, modules].concat(),
            directives: [named, &self.system, intrinsic, modules, &cpath, &self.last].concat(),
            lines_look_beside: false,
        }
    }

    pub(super) fn for_modules(&self, host: HostKind, source: &Path) -> Vec<PathBuf> {
        let (here, modules) = ([PathBuf::from(".")], self.modules.as_slice());
        match host {
            HostKind::Gfortran => {
                [&here, &[folder_of(source).into()], &self.named[..], modules, &self.intrinsic].concat()
            }
            HostKind::Flang => [&here, &self.named[..], &self.intrinsic, modules].concat(),
        }
    }
}
