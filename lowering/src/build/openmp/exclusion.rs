//! CRITICAL and ATOMIC, which must also exclude the code that the host compiles.

use fhoist_dialects::loops::{Linkage, Object, Reach, Role, Storage};

use crate::build::call::touching;
use crate::build::*;

/// The larger of the two libraries' locks for a critical section.
const LOCK_BYTES: i64 = 32;

impl Builder<'_> {
    /// Each host keeps the lock of a critical section in a common symbol, with a name of its own.
    pub(super) fn critical(&mut self, name: Option<&str>, body: &[typed::Stmt]) {
        let (enter, leave, arguments) = match name {
            _ if self.file.abi.conventions().uses_libomp => {
                let nowhere = self.constant_text(&[0; 24]).address();
                let thread = self.code.runtime(
                    "__kmpc_global_thread_num",
                    Some(Scalar::I32),
                    std::slice::from_ref(&nowhere),
                    &[],
                );
                let lock = self.lock(&format!(".gomp_critical_user_{}.var", name.unwrap_or_default()));
                ("__kmpc_critical", "__kmpc_end_critical", [nowhere].into_iter().chain(thread).chain([lock]).collect())
            }
            Some(name) => {
                let lock = self.lock(&format!(".gomp_critical_user_{name}"));
                ("GOMP_critical_name_start", "GOMP_critical_name_end", vec![lock])
            }
            None => ("GOMP_critical_start", "GOMP_critical_end", Vec::new()),
        };
        self.code.runtime(enter, None, &arguments, &[]);
        self.block(body);
        self.code.runtime(leave, None, &arguments, &[]);
    }

    fn lock(&mut self, symbol: &str) -> Expr {
        let global = self.import(symbol, Linkage::Common, LOCK_BYTES);
        self.output.module[global].align = 8;
        let object = Object { visible_to_calls: true, ..Object::private("lock", Storage::Global(global)) };
        Expr::address(self.code.locals.new_object(object))
    }

    pub(super) fn under_atomic_lock(&mut self, body: impl FnOnce(&mut Self)) {
        self.code.runtime("GOMP_atomic_start", None, &[], &[]);
        body(self);
        self.code.runtime("GOMP_atomic_end", None, &[], &[]);
    }

    pub(super) fn atomic(&mut self, target: &typed::Expr, seen: &typed::Expr, value: Option<&typed::Expr>) {
        let (place, seen) = (self.place(target).followed(self), self.place(seen));
        let exchange = |b: &mut Self| {
            b.write(&seen, &b.code.read(&place));
            if let Some(value) = value {
                let value = b.scalar(value);
                b.write(&place, &value);
            }
        };
        match (&place, target.ty) {
            (Place::Memory(_), Type::Complex(_)) => self.under_atomic_lock(exchange),
            (Place::Memory(cell), _) => match value {
                Some(value) => self.swap_until_unchanged(cell, &seen, value),
                // An aligned load is one step, and the lock keeps it in its place. The memory may be read-only.
                None => self.under_atomic_lock(exchange),
            },
            // No other thread can reach what has no address.
            _ => exchange(self),
        }
    }

    /// Works on bits, so that a NaN equals itself.
    fn swap_until_unchanged(&mut self, cell: &Reference, seen: &Place, value: &typed::Expr) {
        let (cell, ty) = (self.code.freeze(cell), cell.element.ty);
        let stored = scalar_of(ty);
        let bits = scalar_of(Type::Integer(stored.bytes() as u8));
        let cast =
            |value: Expr, to: Scalar| if value.scalar() == to { value } else { Expr::op(Op::Bitcast, to, [value]) };
        let expected = self.code.variable_with("expected", &cast(Expr::load(cell.access(0, stored, Role::Data)), bits));
        let attempt = |b: &mut Self| {
            let guess = b.code.pin(&expected);
            b.write(seen, &working_form(cast(guess.clone(), stored), ty).into());
            let new = cast(stored_form(&b.number(value), ty), bits);
            let out = touching(&[cell.address(), guess.clone(), new], &[], &[cell.object()]);
            let symbol = format!("__sync_val_compare_and_swap_{}", bits.bytes());
            let found = b.code.call_c(&symbol, Some(bits), out, Reach::Nothing).expect("it has a result");
            b.code.set(&expected, &found);
            found.compare(Ne, &guess)
        };
        self.repeat_while(attempt, |_| {});
    }
}
