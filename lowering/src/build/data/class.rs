//! Polymorphic scalars: their dynamic types, and the ways in which those decide their life and their copies.

use fhoist_dialects::loops::{Linkage, Object, Reach, Signature, Storage};
use typed::{Inquiry, RecordId};

use crate::abi::{Abi, Format, ModuleEntity, type_tables};
use crate::build::call::touching;
use crate::build::*;

/// The type of a polymorphic object. [`Reference::element`] has only its declared type, with which it opens.
#[derive(Clone)]
pub enum DynamicType {
    Known(RecordId),
    /// The address of the host's table for the type.
    Table(Expr),
}

/// What gfortran's finalizers are given: the descriptor of an assumed-rank record, here of rank zero.
const FINALIZED: [(i64, i64); 2] = [(8, 0), (24, 5 << 40)];
const FINALIZED_SIZES: [i64; 2] = [16, 32];
const FINALIZED_BYTES: i64 = 40;

impl Reference {
    pub fn dynamic_type(&self) -> DynamicType {
        let Type::Record(id) = self.element.ty else { unreachable!("only a record is polymorphic") };
        self.dynamic.clone().unwrap_or(DynamicType::Known(id))
    }

    /// The same record under a name that is declared with another type of its lineage.
    pub fn seen_as(&self, declared: &typed::Declared) -> Self {
        let dynamic = declared.polymorphic.then(|| self.dynamic_type());
        Self { element: declared.ty.into(), dynamic, ..self.clone() }
    }

    fn of_exact_type(&self, id: RecordId) -> Self {
        Self { element: Type::Record(id).into(), dynamic: None, ..self.clone() }
    }
}

impl Builder<'_> {
    /// The address of the host's table for a type. Unless it `is_needed`, it is null where there is none.
    pub fn type_table(&mut self, ty: Type, is_needed: bool) -> Expr {
        let Type::Record(id) = ty else { return null() };
        let (program, record) = (self.file.program, &self.file.program[id]);
        let module =
            record.module.filter(|_| record.owner.is_none()).filter(|&module| match self.file.host_library() {
                Abi::Gfortran => {
                    program[module].ancestor.is_none()
                        && (program[module].defined_here || record.table_fields.is_some())
                }
                Abi::Flang => true,
            });
        let Some(symbol) =
            module.and_then(|module| self.file.module_symbol(ModuleEntity::TypeInfo, module, &record.name))
        else {
            if is_needed {
                self.unsupported(&format!("`{}` as the dynamic type of an object", record.name));
            }
            return null();
        };
        let global = self.import(&symbol, Linkage::Optional, 1);
        if is_needed {
            self.output.module[global].linkage = Linkage::Imported;
        }
        Expr::address(self.constant_object(global))
    }

    pub fn table_of(&mut self, dynamic: &DynamicType) -> Expr {
        match dynamic {
            DynamicType::Known(id) => self.type_table(Type::Record(*id), true),
            DynamicType::Table(table) => table.clone(),
        }
    }

    /// The size and the table for a polymorphic descriptor of `target`, which may have no data and then no table.
    pub fn described_type(&mut self, target: &Reference) -> (Expr, Expr) {
        let (dynamic, declared_bytes) = (target.dynamic_type(), self.file.layouts.element_bytes(&target.element));
        let table = self.table_of(&dynamic);
        let table = self.code.pin(&table);
        let bytes = match (&dynamic, self.file.host_library()) {
            (_, Abi::Gfortran) => declared_bytes,
            (DynamicType::Known(_), _) => self.code.dynamic_bytes(&dynamic),
            _ => self.value_if(&table.compare(Ne, &null()), &declared_bytes, |b| b.code.dynamic_bytes(&dynamic)),
        };
        (self.code.pin(&bytes), table)
    }

    /// A guard of SELECT TYPE.
    pub fn type_test(&mut self, test: Inquiry, object: &Reference) -> Expr {
        let (Inquiry::TypeIs(wanted) | Inquiry::ClassIs(wanted)) = test else { unreachable!("it is a guard") };
        let table = match object.dynamic_type() {
            DynamicType::Known(id) if test == Inquiry::TypeIs(wanted) => return Expr::bool(id == wanted),
            DynamicType::Known(id) => return Expr::bool(self.file.program.lineage(id).any(|id| id == wanted)),
            DynamicType::Table(table) => table,
        };
        let wanted = self.type_table(Type::Record(wanted), true);
        let (symbol, subject, reads, result) = match self.file.host_library() {
            _ if matches!(test, Inquiry::TypeIs(_)) => return table.compare(Eq, &wanted),
            Abi::Gfortran => ("_gfortran_is_extension_of", table, Vec::new(), Scalar::I32),
            Abi::Flang => {
                let cell = self.class_descriptor(object);
                ("_FortranAClassIs", cell.address(), vec![cell.object()], Scalar::I8)
            }
        };
        let answer = self.code.call_c(symbol, Some(result), touching(&[subject, wanted], &reads, &[]), Reach::Nothing);
        answer.expect("it has a result").compare(Ne, &Expr::int(result, 0))
    }

    fn class_descriptor(&mut self, object: &Reference) -> Reference {
        let (ty, indirection) = (object.element.ty, Indirection::Direct);
        let handle =
            self.temporary_handle(Format { ty, rank: 0, indirection, interoperable: false, polymorphic: true }, None);
        self.point(&handle, object);
        handle.cell
    }

    /// Calls flang's library with descriptors of the objects, the first of which it writes.
    fn call_flang_on(&mut self, symbol: &str, objects: &[&Reference], takes_place: bool) {
        let cells: Vec<_> = objects.iter().map(|object| self.class_descriptor(object)).collect();
        let mut arguments: Vec<_> = cells.iter().map(Reference::address).collect();
        if takes_place {
            arguments.extend(self.source_place(self.code.span));
        }
        let reads: Vec<_> = objects[1..].iter().map(|object| object.object()).collect();
        let writes: Vec<_> = cells.iter().chain([objects[0]]).map(Reference::object).collect();
        self.code.call_c(symbol, None, touching(&arguments, &reads, &writes), Reach::Anything);
    }

    /// Calls the procedure at an offset in gfortran's table.
    fn call_table_entry(
        &mut self,
        table: &Expr,
        offset: i64,
        arguments: &[Expr],
        reads: &[ObjectId],
        writes: &[ObjectId],
    ) {
        let procedure = self.code.table_entry(table, offset, Scalar::Ptr);
        let signature = Signature::direct(arguments.iter().map(Expr::scalar), []);
        self.when(&procedure.compare(Ne, &null()), |b| {
            b.code.emit_call(procedure.clone(), signature, touching(arguments, reads, writes), Reach::Anything);
        });
    }

    /// The type by which to create, copy or destroy an object. Only the host can do that for some.
    fn type_for_life(&mut self, object: &Reference) -> DynamicType {
        match object.dynamic_type() {
            DynamicType::Known(id) if self.file.program[id].unsupported.is_some() => {
                DynamicType::Table(self.type_table(Type::Record(id), true))
            }
            dynamic => dynamic,
        }
    }

    /// Finalizes the object, and frees what it owns.
    pub(super) fn destroy_polymorphic(&mut self, object: &Reference) {
        let dynamic = self.type_for_life(object);
        match (&dynamic, self.file.host_library()) {
            (DynamicType::Known(id), _) => self.destroy(&object.of_exact_type(*id)),
            (_, Abi::Flang) => self.call_flang_on("_FortranADestroy", &[object], false),
            (DynamicType::Table(table), Abi::Gfortran) => {
                let (cell, bytes) = (self.words("descriptor", FINALIZED_BYTES), self.code.dynamic_bytes(&dynamic));
                self.code.set_descriptor_field(&cell, 0, &object.address());
                FINALIZED.iter().for_each(|&(at, word)| self.code.set_descriptor_field(&cell, at, &Expr::index(word)));
                FINALIZED_SIZES.iter().for_each(|&at| self.code.set_descriptor_field(&cell, at, &bytes));
                let (arguments, writes) =
                    ([cell.address(), bytes, Expr::int(Scalar::I32, 0)], [cell.object(), object.object()]);
                self.call_table_entry(table, type_tables::GFORTRAN_FINALIZER, &arguments, &[], &writes);
            }
        }
    }

    pub(super) fn initialize_polymorphic(&mut self, object: &Reference) {
        let dynamic = self.type_for_life(object);
        match (&dynamic, self.file.host_library()) {
            (DynamicType::Known(id), _) => self.initialize(&object.of_exact_type(*id)),
            (_, Abi::Flang) => self.call_flang_on("_FortranAInitialize", &[object], true),
            (DynamicType::Table(table), Abi::Gfortran) => {
                let initial = self.code.table_entry(table, type_tables::GFORTRAN_INITIAL_VALUE, Scalar::Ptr);
                let mut applies = initial.compare(Ne, &null());
                // The initial value also fills the components that have none, which later releases leave alone.
                if !self.file.layouts.needs_initializing(object.element.ty) {
                    applies = applies.and(&table.compare(Ne, &self.type_table(object.element.ty, false)));
                }
                let (tables, bytes) = (self.code.tables_object(), self.code.dynamic_bytes(&dynamic));
                self.when(&applies, |b| {
                    b.code.move_bytes(object, &b.file.bytes_at(tables, initial.clone(), bytes.clone()), &bytes)
                });
            }
        }
    }

    /// Makes undefined memory a copy of `source`, whose dynamic type it has.
    fn copy_polymorphic(&mut self, target: &Reference, source: &Reference) {
        match (self.type_for_life(source), self.file.host_library()) {
            (DynamicType::Known(id), _) => {
                self.initialize(&target.of_exact_type(id));
                self.assign_record(&target.of_exact_type(id), &source.of_exact_type(id));
            }
            (_, Abi::Flang) => self.call_flang_on("_FortranAAssignTemporary", &[target, source], true),
            (DynamicType::Table(table), Abi::Gfortran) => {
                let (arguments, reads) = ([source.address(), target.address()], [source.object()]);
                self.call_table_entry(&table, type_tables::GFORTRAN_COPY, &arguments, &reads, &[target.object()]);
            }
        }
    }

    /// Makes `handle` describe the new memory at `base`, which takes the type of `model`, and its value if `copies`.
    pub fn start_polymorphic(&mut self, handle: &Handle, base: Expr, model: &Reference, copies: bool) {
        let data = self.code.packed(handle.data, base, handle.format.ty.into(), &[]);
        let data = Reference { dynamic: Some(model.dynamic_type()), ..data };
        if copies {
            self.copy_polymorphic(&data, model);
        } else {
            self.initialize(&data);
        }
        self.point(handle, &data);
    }

    /// The copy is made first, since the value may be a part of the old object. That keeps its place if it keeps its type.
    pub fn assign_polymorphic(&mut self, handle: &Handle, value: &Reference) {
        let (handle, value) = (self.code.freeze_handle(handle), self.code.pinned_record(value));
        let (bytes, table) = (self.code.dynamic_bytes(&value.dynamic_type()), self.table_of(&value.dynamic_type()));
        let fresh = self.allocate_or_stop(&bytes, handle.data);
        let copy = self.code.packed(handle.data, fresh.clone(), handle.format.ty.into(), &[]);
        let copy = Reference { dynamic: value.dynamic.clone(), ..copy };
        self.copy_polymorphic(&copy, &value);
        let old = self.code.contents(&handle);
        let stays = self.code.has_data(&handle).and(&self.table_of(&old.dynamic_type()).compare(Eq, &table));
        let overwrite = |b: &mut Self| {
            b.destroy(&old);
            b.code.move_bytes(&old, &copy, &bytes);
            b.code.free(&fresh, handle.data);
        };
        self.branch(&stays, overwrite, |b| {
            b.free_if_allocated(&handle);
            b.point(&handle, &copy);
        });
    }
}

impl Code<'_> {
    /// A word of a table, or of what a table points to. None of them ever changes.
    pub fn table_entry(&mut self, table: &Expr, offset: i64, scalar: Scalar) -> Expr {
        let object = self.tables_object();
        self.descriptor_field(&self.file.bytes_at(object, table.clone(), Expr::index(offset + 8)), offset, scalar)
    }

    fn tables_object(&mut self) -> ObjectId {
        let tables = || Object { read_only: true, ..Object::private("type tables", Storage::Indirect) };
        *self.objects.type_tables.get_or_insert_with(|| self.locals.new_object(tables()))
    }

    pub fn dynamic_bytes(&mut self, dynamic: &DynamicType) -> Expr {
        match dynamic {
            DynamicType::Known(id) => Expr::index(self.file.layouts.bytes(Type::Record(*id))),
            DynamicType::Table(table) => {
                self.table_entry(table, type_tables::size_offset(self.file.host_library()), Scalar::I64)
            }
        }
    }

    /// A record whose place and type stay the same whatever happens to the descriptors that they come from.
    pub fn pinned_record(&mut self, record: &Reference) -> Reference {
        let dynamic = match record.dynamic_type() {
            DynamicType::Table(table) => DynamicType::Table(self.pin(&table)),
            known => known,
        };
        Reference { dynamic: Some(dynamic), ..self.overlay(record, record.element.clone(), &[]) }
    }
}
