//! Static data: module variables, saved variables, COMMON blocks and constants.

use std::ops::Range;
use std::rc::Rc;

use fhoist_dialects::loops::{Global, GlobalId, Linkage, Object, Provenance, Sharing, Storage};
use typed::{GroupId, GroupKind, ModuleId, VarId};

use super::image::{Image, LARGEST_IMAGE};
use crate::abi::{ModuleEntity, ModuleScope};
use crate::build::*;

#[derive(Default)]
pub struct Statics {
    /// The place of each derived type among those that a debugger is told of.
    pub(super) described_records: FxHashMap<typed::RecordId, usize>,
    by_symbol: FxHashMap<Rc<str>, GlobalId>,
    constants: FxHashMap<(Image, i64, i64), GlobalId>,
    /// For each member of a COMMON block or saved group, the bytes of the run of overlapping members around it.
    runs: FxHashMap<VarId, Range<u64>>,
}

/// Both hosts call it this.
const BLANK_COMMON: &str = "__BLNK__";

/// Data of at least this size starts a cache line, which suits vector accesses and the hosts' own assumptions.
const ALIGNED_FROM: i64 = 16;
const CACHE_LINE: i64 = 64;

impl Builder<'_> {
    /// Defines what other object files may use, whether or not this one does.
    pub fn define_shared_data(&mut self) {
        let program = self.file.program;
        for id in program.variable_ids() {
            let variable = &program[id];
            let wanted = match variable.storage {
                typed::Storage::Module(module) => self.file.defines(module),
                typed::Storage::Constant => {
                    let has_storage = variable.declared.rank() > 0
                        || matches!(variable.declared.ty, Type::Character | Type::Record(_));
                    has_storage && variable.module.is_some_and(|module| self.file.defines(module))
                }
                typed::Storage::Group { group, .. } => {
                    let declared_here = variable.owner.is_none_or(|owner| program[owner].body.is_some());
                    matches!(program[group].kind, GroupKind::Common { .. })
                        && self.file.options.only.is_none()
                        && declared_here
                }
                _ => false,
            };
            if wanted && variable.declared.unsupported.is_none() && program.placed_by_host(id).is_none() {
                self.code.span = variable.span;
                self.static_place(id);
            }
        }
        if self.file.options.describes {
            self.describe_modules();
        }
    }

    /// The global with this symbol, which `describe` completes when it is new.
    fn global(
        &mut self,
        symbol: &str,
        bytes: i64,
        describe: impl FnOnce(&mut Self) -> (Linkage, i64, Image),
    ) -> GlobalId {
        if let Some(&known) = self.output.statics.by_symbol.get(symbol) {
            return known;
        }
        let (linkage, align, image) = describe(self);
        if image.too_large {
            let message = format!("a constant or initial value has more than {} MiB", LARGEST_IMAGE >> 20);
            self.output.diagnostics.push(Diagnostic::limit(self.code.span, message));
        }
        let defined = matches!(linkage, Linkage::Public | Linkage::Internal);
        let id = GlobalId(self.output.module.globals.len() as u32);
        self.output.module.globals.push(Global {
            symbol: symbol.into(),
            linkage,
            bytes: bytes.max(1) as u64,
            align: if defined && bytes >= ALIGNED_FROM { CACHE_LINE } else { align } as u32,
            constant: false,
            initial: image.bytes,
            addresses: image.addresses,
        });
        self.output.statics.by_symbol.insert(symbol.into(), id);
        id
    }

    pub fn import(&mut self, symbol: &str, linkage: Linkage, bytes: i64) -> GlobalId {
        self.global(symbol, bytes, |_| (linkage, 1, Image::default()))
    }

    fn global_object(&mut self, global: GlobalId, start: u64, describe: impl FnOnce(&mut Object)) -> ObjectId {
        *self.code.objects.globals.entry((global, start)).or_insert_with(|| {
            let mut object = Object::private(self.output.module[global].symbol.clone(), Storage::Global(global));
            (object.visible_to_calls, object.always_present) = (true, true);
            describe(&mut object);
            self.code.locals.new_object(object)
        })
    }

    pub fn constant_object(&mut self, global: GlobalId) -> ObjectId {
        self.global_object(global, 0, |object| (object.read_only, object.visible_to_calls) = (true, false))
    }

    fn constant_storage(&mut self, image: Image, element: Element, axes: &[Axis]) -> Reference {
        let extents: Vec<_> = axes.iter().map(Axis::length).collect();
        let bytes = (self.file.layouts.element_bytes(&element) * product(&extents)).as_int().expect("it is a constant");
        let key = (image, bytes, self.file.layouts.align(element.ty));
        let global = self.output.statics.constants.get(&key).copied().unwrap_or_else(|| {
            let symbol = format!("constant.{}", self.output.statics.constants.len());
            let global = self.global(&symbol, bytes, |_| (Linkage::Internal, key.2, key.0.clone()));
            self.output.module[global].constant = true;
            self.output.module[global].align = key.2 as u32;
            self.output.statics.constants.insert(key, global);
            global
        });
        let object = self.constant_object(global);
        self.code.packed(object, Expr::address(object), element, axes)
    }

    pub fn constant_text(&mut self, text: &[u8]) -> Reference {
        let mut image = Image::default();
        image.put(0, text);
        self.constant_storage(image, Element::text(Expr::index(text.len() as i64)), &[])
    }

    /// Read-only storage for a number, if it is a constant.
    pub fn constant_number(&mut self, value: &Value, ty: Type) -> Option<Reference> {
        let mut image = Image::default();
        for (part, index) in value.parts().iter().map(|part| stored_form(part, ty)).zip(0..) {
            matches!(part.kind(), ExprKind::Int(_) | ExprKind::Real(_)).then_some(())?;
            self.put_number(&mut image, index * part.scalar().bytes(), &part);
        }
        Some(self.constant_storage(image, ty.into(), &[]))
    }

    pub fn constant(&mut self, value: &typed::Value, ty: Type) -> Place {
        let real = |value: f64| Expr::real(scalar_of(ty), value);
        Place::Value(match value {
            typed::Value::Integer(value) => Expr::int(scalar_of(ty), *value).into(),
            typed::Value::Real(value) => real(*value).into(),
            typed::Value::Complex(re, im) => Value::Complex(real(*re), real(*im)),
            typed::Value::Logical(value) => Expr::bool(*value).into(),
            typed::Value::Null => return Place::Null,
            typed::Value::Undefined if !matches!(ty, Type::Character | Type::Record(_)) => Value::whole(ty, 0),
            _ => return Place::Memory(self.aggregate_constant(value, ty)),
        })
    }

    fn aggregate_constant(&mut self, value: &typed::Value, ty: Type) -> Reference {
        let length = |value: &typed::Value| if let typed::Value::Character(text) = value { text.len() } else { 0 };
        let length = (ty == Type::Character).then(|| value.elements().iter().map(length).max().unwrap_or(0) as i64);
        let image = self.array_image(ty, length.unwrap_or_else(|| self.file.layouts.bytes(ty)), value.elements());
        let axes: Vec<_> = value.extents().iter().map(|&extent| Axis::from_one(&Expr::index(extent as i64))).collect();
        self.constant_storage(image, Element { ty, length: length.map(Expr::index) }, &axes)
    }

    /// Where the deferred length of a string is, if the host keeps it out of the descriptor.
    fn length_global(&mut self, id: VarId) -> GlobalId {
        let (symbol, linkage) = self.file.variable_symbol(id, ModuleEntity::Length);
        self.global(&symbol, 8, |_| (linkage, 8, Image::default()))
    }

    fn variable_global(&mut self, id: VarId) -> GlobalId {
        let variable = &self.file.program[id];
        if variable.declared.length == Some(typed::Length::Deferred) && self.file.abi.conventions().separate_lengths {
            // LLVM can describe the string only after its length.
            self.length_global(id);
        }
        let (symbol, linkage) = self.file.variable_symbol(id, ModuleEntity::Variable);
        let bytes = self.file.layouts.declared_bytes(self.file.abi, &variable.declared).unwrap_or(0);
        let global = self.global(&symbol, bytes, |b| {
            let mut image = Image::default();
            if linkage != Linkage::Imported {
                b.put_declared(&mut image, 0, &variable.declared, &variable.initial);
            }
            let linkage = if linkage == Linkage::Common && !image.bytes.is_empty() { Linkage::Public } else { linkage };
            let mut align = b.file.layouts.declared_align(&variable.declared);
            // As C assumes of an array.
            if linkage == Linkage::Common && variable.declared.rank() > 0 && bytes >= ALIGNED_FROM {
                align = align.max(b.file.options.common_alignment.min(ALIGNED_FROM));
            }
            (linkage, align, image)
        });
        self.output.module[global].constant = variable.storage == typed::Storage::Constant;
        global
    }

    fn group_global(&mut self, id: GroupId) -> GlobalId {
        let (program, group, symbol) = (self.file.program, &self.file.program[id], self.file.group_symbol(id));
        self.global(&symbol, group.size as i64, |b| {
            let members = b.note_runs(id);
            let local = matches!(group.kind, GroupKind::Local { .. });
            let initialized = members.iter().filter(|(_, member)| !program[*member].initial.is_empty());
            let initialized: Vec<_> = initialized.filter(|_| local || b.file.options.only.is_none()).collect();
            let mut image = Image::default();
            for (offset, member) in &initialized {
                b.put_declared(&mut image, *offset as i64, &program[*member].declared, &program[*member].initial);
            }
            let shared = if initialized.is_empty() { Linkage::Common } else { Linkage::Public };
            let align = (group.alignment.max(1) as i64).max(b.file.options.common_alignment);
            (if local { Linkage::Internal } else { shared }, align, image)
        })
    }

    /// Finds which members overlap, and lists them all by offset.
    fn note_runs(&mut self, group: GroupId) -> Vec<(u64, VarId)> {
        let program = self.file.program;
        let offset =
            |id: VarId| if let typed::Storage::Group { offset, .. } = program[id].storage { offset } else { 0 };
        let mut members: Vec<_> = self.file.survey.members[&group].iter().map(|&id| (offset(id), id)).collect();
        members.sort();
        let (mut run, mut starts, mut ends) = (0..0, Vec::new(), FxHashMap::default());
        for &(offset, id) in &members {
            let end =
                offset + self.file.layouts.declared_bytes(self.file.abi, &program[id].declared).unwrap_or(0) as u64;
            run = if offset < run.end { run.start..run.end.max(end) } else { offset..end };
            starts.push((id, run.start));
            ends.insert(run.start, run.end);
        }
        self.output.statics.runs.extend(starts.into_iter().map(|(id, start)| (id, start..ends[&start])));
        members
    }

    /// The storage of a variable that outlives calls.
    pub fn static_place(&mut self, id: VarId) -> Place {
        let variable = &self.file.program[id];
        let (global, run, offset) = match variable.storage {
            typed::Storage::Group { group, offset } => {
                (self.group_global(group), Some(self.output.statics.runs[&id].clone()), offset)
            }
            _ => (self.variable_global(id), None, 0),
        };
        let constant = self.output.module[global].constant;
        let object = self.global_object(global, run.as_ref().map_or(0, |run| run.start), |object| {
            (object.name, object.read_only, object.visible_to_calls) =
                (variable.name.as_str().into(), constant, !constant);
        });
        self.code.locals.association.sources.extend(run.map(|run| (object, Provenance::Part(run))));
        if variable.target {
            self.code.locals[object].sharing = Sharing::Target;
        }
        let address = Expr::address(object).offset(&Expr::index(offset as i64));
        self.declared_at(&variable.declared, object, address, |b| {
            let global = b.length_global(id);
            let object = b.global_object(global, 0, |_| {});
            b.file.bytes_at(object, Expr::address(object), Expr::index(8))
        })
    }
}

impl File<'_> {
    pub fn module_symbol(&self, entity: ModuleEntity, module: ModuleId, name: &str) -> Option<String> {
        let program = self.program;
        let root = program[module].ancestor.unwrap_or(module);
        let lineage = std::iter::successors(Some(module).filter(|&id| id != root), |&id| program[id].parent);
        let mut submodules: Vec<&str> =
            lineage.take(program.modules.len()).map(|id| program[id].name.as_str()).collect();
        submodules.reverse();
        let scope = ModuleScope { module: &program[root].name, submodules: &submodules };
        self.abi.module_symbol(entity, scope, name)
    }

    pub(super) fn defines(&self, module: ModuleId) -> bool {
        self.program[module].defined_here && self.options.only.is_none()
    }

    /// The symbol of a variable that is in no group.
    pub(super) fn variable_symbol(&self, id: VarId, entity: ModuleEntity) -> (String, Linkage) {
        let variable = &self.program[id];
        let (module, entity) = match variable.storage {
            typed::Storage::Module(module) => (Some(module), entity),
            typed::Storage::Constant => {
                (variable.module.filter(|&module| self.defines(module)), ModuleEntity::Constant)
            }
            _ => (None, entity),
        };
        let Some(module) = module else {
            let suffix = if entity == ModuleEntity::Length { ".length" } else { "" };
            return (format!("{}.{}{suffix}", variable.name, id.0), Linkage::Internal);
        };
        let symbol = variable.binding.clone().or_else(|| self.module_symbol(entity, module, &variable.name));
        let linkage = match self.defines(module) {
            false => Linkage::Imported,
            // C code may define it too.
            true if variable.binding.is_some() && variable.initial.is_empty() => Linkage::Common,
            true => Linkage::Public,
        };
        (symbol.expect("every host names its variables"), linkage)
    }

    pub(super) fn group_symbol(&self, id: GroupId) -> String {
        match &self.program[id].kind {
            GroupKind::Common { binding: Some(label), .. } => label.clone(),
            GroupKind::Common { name, .. } if name.is_empty() => BLANK_COMMON.to_owned(),
            GroupKind::Common { name, .. } => self.abi.external_symbol(name),
            GroupKind::Local { .. } => format!("equivalence.{}", id.0),
            GroupKind::Module => unreachable!("only the host names the EQUIVALENCE of a module"),
        }
    }
}
