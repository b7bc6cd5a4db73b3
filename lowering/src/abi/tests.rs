//! Symbols and sizes, against what the hosts emit. Whole programs test the rest.

use super::interface::{Format, ModuleEntity, ModuleScope};
use fhoist_frontend::typed::{Indirection, RecordId, Type};

use super::*;

fn host(abi: Abi, underscoring: Underscoring) -> Box<dyn HostAbi> {
    host_abi(abi, &Target::baseline(Architecture::X86_64), underscoring)
}

#[test]
fn external_symbols_follow_the_underscoring_flags() {
    let symbols = |underscoring| ["ab", "a_b"].map(|name| host(Abi::Gfortran, underscoring).external_symbol(name));
    assert_eq!(symbols(Underscoring::None), ["ab", "a_b"]);
    assert_eq!(symbols(Underscoring::One), ["ab_", "a_b_"]);
    assert_eq!(symbols(Underscoring::Second), ["ab_", "a_b__"]);
}

#[test]
fn a_submodule_is_part_of_its_procedures_symbols() {
    let scope = ModuleScope { module: "m", submodules: &["s"] };
    let symbol = |abi| host(abi, Underscoring::One).module_symbol(ModuleEntity::Procedure, scope, "f").unwrap();
    assert_eq!([Abi::Gfortran, Abi::Flang].map(symbol), ["__m.s_MOD_f", "_QMmSsPf"]);
}

#[test]
fn descriptors_have_the_sizes_of_the_hosts_components() {
    let sizes = |abi| {
        let formats = [(Type::Real(8), 0), (Type::Real(8), 1), (Type::Record(RecordId(0)), 0), (Type::Real(4), 3)];
        formats.map(|(ty, rank)| {
            let format =
                Format { ty, rank, indirection: Indirection::Allocatable, interoperable: false, polymorphic: false };
            host(abi, Underscoring::One).descriptors().bytes(format)
        })
    };
    assert_eq!(sizes(Abi::Gfortran), [8, 64, 8, 112]);
    assert_eq!(sizes(Abi::Flang), [24, 48, 40, 96]);
}
