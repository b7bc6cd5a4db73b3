//! ALLOCATE, DEALLOCATE and MOVE_ALLOC.

use fhoist_dialects::loops::Sharing;
use typed::{Allocate, Status};

use crate::build::*;

/// Where a statement with STAT= reports a failure.
pub struct Report {
    stat: Place,
    ty: Type,
    message: Option<Place>,
}

/// Sizes are checked against this in floating point, where they cannot wrap around.
const TOO_MANY_BYTES: f64 = (1u64 << 62) as f64;

const ALREADY_ALLOCATED: &str = "the object is already allocated";
const NOT_ALLOCATED: &str = "the object is not allocated";

impl Builder<'_> {
    fn report(&mut self, status: &Status) -> Option<Report> {
        let stat = status.stat.as_ref()?;
        let report = Report {
            stat: self.place(stat),
            ty: stat.ty,
            message: status.message.as_ref().map(|text| self.place(text)),
        };
        self.write(&report.stat, &Value::whole(report.ty, 0));
        Some(report)
    }

    /// Runs `proceed` unless `fails` holds, which is reported in the host's words, or else stops the program.
    fn unless_failing(
        &mut self,
        fails: &Expr,
        report: Option<&Report>,
        ((code, hosts_text), text): ((i64, &str), &str),
        proceed: impl FnOnce(&mut Self),
    ) {
        let Some(report) = report else {
            self.when(fails, |b| b.stop(text, &[]));
            return proceed(self);
        };
        let fail = |b: &mut Self| {
            b.write(&report.stat, &Value::whole(report.ty, code));
            if let Some(message) = &report.message {
                let text = Value::Memory(b.constant_text(hosts_text.as_bytes()));
                b.write(message, &text);
            }
        };
        self.branch(fails, fail, proceed);
    }

    pub(super) fn allocate_statement(&mut self, allocate: &Allocate) {
        let report = self.report(&allocate.status);
        let model = match (&allocate.source, &allocate.mold) {
            (Some(source), _) if allocate.objects.len() > 1 => Some(self.reusable_array(source)),
            (Some(source), _) => Some(self.array(source)),
            (_, Some(mold)) if mold.rank == 0 && mold.ty != Type::Character => None,
            (_, mold) => mold.as_ref().map(|mold| self.array(mold)),
        };
        let length = allocate.length.as_ref().map(|length| self.length_from(length));
        let length = length.or_else(|| model.as_ref()?.element.length.clone());
        let source = model.as_ref().filter(|_| allocate.source.is_some());
        for (object, bounds) in &allocate.objects {
            let axes = match &model {
                Some(model) if bounds.is_empty() && object.rank > 0 => model.axes(),
                _ => bounds.iter().map(|bounds| self.axis_from(bounds)).collect(),
            };
            match self.place(object) {
                Place::Resizable(array) => {
                    self.check_status(&array.allocated, ALREADY_ALLOCATED);
                    self.code.resize(&array, &axes);
                    source.into_iter().for_each(|source| self.fill(&array.data, source));
                }
                Place::Handle(handle) if handle.format.polymorphic => {
                    self.allocate_polymorphic(&handle, allocate.mold.as_ref(), source, report.as_ref());
                }
                place => self.allocate_object(&place.handle(), &axes, length.as_ref(), source, report.as_ref()),
            }
        }
    }

    /// A resizable array comes to no harm from a wrong status, and the test would keep loops apart.
    fn check_status(&mut self, wrong: &Expr, message: &str) {
        if self.file.options.check_bounds {
            self.when(wrong, |b| b.stop(message, &[]));
        }
    }

    fn allocate_polymorphic(
        &mut self,
        handle: &Handle,
        mold: Option<&typed::Expr>,
        source: Option<&Array>,
        report: Option<&Report>,
    ) {
        let handle = self.code.freeze_handle(handle);
        let model = match (source, mold) {
            (Some(source), _) => source.at(self, &[]).memory().clone(),
            (_, Some(mold)) if mold.is_polymorphic(self.file.program) => self.scalar(mold).memory().clone(),
            _ => self.code.packed(handle.data, null(), mold.map_or(handle.format.ty, |mold| mold.ty).into(), &[]),
        };
        let model = self.code.pinned_record(&model);
        let fault = (self.file.abi.conventions().status.already_allocated, ALREADY_ALLOCATED);
        self.unless_failing(&self.code.is_taken(&handle), report, fault, |b| {
            let bytes = b.code.dynamic_bytes(&model.dynamic_type());
            b.with_new_memory(&handle, &[bytes], report, |b, base| {
                b.start_polymorphic(&handle, base, &model, source.is_some())
            });
        });
    }

    fn allocate_object(
        &mut self,
        handle: &Handle,
        axes: &[Axis],
        length: Option<&Expr>,
        source: Option<&Array>,
        report: Option<&Report>,
    ) {
        let handle = self.code.freeze_handle(handle);
        let mut element = self.code.handle_element(&handle);
        if handle.has_deferred_length() {
            element.length = length.cloned().or(element.length);
        }
        let taken = self.code.is_taken(&handle);
        let fault = (self.file.abi.conventions().status.already_allocated, ALREADY_ALLOCATED);
        self.unless_failing(&taken, report, fault, |b| {
            b.allocate_data(&handle, element, axes, report);
            if let Some(source) = source {
                let succeeded = if report.is_some() { b.code.has_data(&handle) } else { Expr::bool(true) };
                b.when(&succeeded, |b| b.fill(&b.code.contents(&handle), source));
            }
        });
    }

    /// Gives the handle new memory, in which records are initialized.
    pub fn allocate_data(&mut self, handle: &Handle, element: Element, axes: &[Axis], report: Option<&Report>) {
        let factors: Vec<_> =
            axes.iter().map(Axis::length).chain([self.file.layouts.element_bytes(&element)]).collect();
        self.with_new_memory(handle, &factors, report, |b, base| {
            let data = b.code.packed(handle.data, base, element, axes);
            b.point(handle, &data);
            b.initialize(&b.code.contents(handle));
        });
    }

    /// Gives `proceed` the address of as many bytes as the product of `factors`, unless there is no such memory.
    fn with_new_memory(
        &mut self,
        handle: &Handle,
        factors: &[Expr],
        report: Option<&Report>,
        proceed: impl FnOnce(&mut Self, Expr),
    ) {
        let estimate =
            factors.iter().map(|factor| factor.convert(Scalar::F64)).reduce(|a, b| a * b).expect("there is a factor");
        let fits = estimate.compare(Lt, &Expr::real(Scalar::F64, TOO_MANY_BYTES));
        let bytes = self.code.pin(&fits.select(&product(factors), &Expr::index(TOO_MANY_BYTES as i64)));
        let has_footer =
            self.file.abi.conventions().pointer_footer && handle.format.indirection == Indirection::Pointer;
        let footer = has_footer.then(|| (&bytes + 7) / 8 * 8);
        let base = self.allocate(&footer.as_ref().map_or(bytes, |footer| footer + 8), handle.data);
        let fault = (self.file.abi.conventions().status.out_of_memory, "out of memory");
        self.unless_failing(&base.compare(Eq, &null()), report, fault, |b| {
            if let Some(footer) = footer {
                let cell = b.file.bytes_at(handle.data, base.offset(&footer), Expr::index(8));
                b.code.set_descriptor_field(&cell, 0, &Expr::op(Op::Bitcast, Scalar::I64, [base.clone()]).not());
            }
            proceed(b, base.clone());
        });
    }

    pub(super) fn deallocate_statement(&mut self, objects: &[typed::Expr], status: &Status) {
        let report = self.report(status);
        for object in objects {
            match self.place(object) {
                Place::Resizable(array) => {
                    self.check_status(&array.allocated.not(), NOT_ALLOCATED);
                    self.code.release(&array);
                }
                place => {
                    let (handle, code) = (place.handle(), self.file.abi.conventions().status.not_allocated);
                    let missing = self.code.has_data(&handle).not();
                    self.unless_failing(&missing, report.as_ref(), (code, NOT_ALLOCATED), |b| b.free_data(&handle));
                }
            }
        }
    }

    pub(super) fn move_allocation(&mut self, from: &typed::Expr, to: &typed::Expr) {
        let [from, to] = [from, to].map(|object| {
            let handle = self.place(object).handle();
            // From here on, one name's memory is the other's.
            self.code.locals[handle.data].sharing = Sharing::Pointee;
            self.code.freeze_handle(&handle)
        });
        // FROM may be a part of TO, so it is emptied first.
        let moved = self.temporary_handle(
            from.format,
            self.code.handle_element(&from).length.filter(|_| !from.has_deferred_length()),
        );
        self.point(&moved, &self.code.contents(&from));
        self.forget_data(&from);
        self.free_if_allocated(&to);
        self.point(&to, &self.code.contents(&moved));
    }
}

impl Code<'_> {
    fn is_taken(&self, handle: &Handle) -> Expr {
        if handle.format.indirection == Indirection::Pointer { Expr::bool(false) } else { self.has_data(handle) }
    }
}
