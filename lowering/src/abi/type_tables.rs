//! The tables in which the hosts describe a derived type at run time. A polymorphic object points to its type's.

use fhoist_frontend::typed::{Program, RecordId};

use super::Abi;

/// gfortran's table has a word for each of these, and then one for each binding.
pub const GFORTRAN_SIZE: i64 = 8;
pub const GFORTRAN_INITIAL_VALUE: i64 = 24;
pub const GFORTRAN_COPY: i64 = 32;
pub const GFORTRAN_FINALIZER: i64 = 40;

const FLANG_SIZE: i64 = 88;
/// flang's table opens with the address of an array of bindings, each the address of a procedure and its name.
const FLANG_BINDING_BYTES: i64 = 32;

/// gfortran names a table after a hash where the names of the module and the type are longer together.
pub(super) const LONGEST_UNHASHED: usize = 47;

/// Where a table has the size of its type's objects, as an `i64`.
pub fn size_offset(abi: Abi) -> i64 {
    match abi {
        Abi::Gfortran => GFORTRAN_SIZE,
        Abi::Flang => FLANG_SIZE,
    }
}

/// The offsets of the loads that lead from a table to a binding's procedure, in the type and all its extensions.
pub fn binding_path(abi: Abi, program: &Program, id: RecordId, name: &str) -> Option<Vec<i64>> {
    match abi {
        Abi::Gfortran => {
            let index = program[id].table_fields.as_ref()?.iter().position(|field| field == name)?;
            Some(vec![8 * index as i64])
        }
        Abi::Flang => {
            let index = flang_order(program, id).iter().position(|&binding| binding == name)?;
            Some(vec![0, FLANG_BINDING_BYTES * index as i64])
        }
    }
}

/// A type adds its new bindings to those of its parent, in the order of their names.
fn flang_order(program: &Program, id: RecordId) -> Vec<&str> {
    let mut order = Vec::new();
    for ancestor in Vec::from_iter(program.lineage(id)).into_iter().rev() {
        let names = program[ancestor].bindings.iter().map(|binding| binding.name.as_str());
        let mut added: Vec<_> = names.filter(|name| !order.contains(name)).collect();
        added.sort_unstable();
        order.extend(added);
    }
    order
}
