//! Character strings.

use std::rc::Rc;

use fhoist_dialects::loops::{Access, Comparison, Role, View};
use typed::Elemental;

use crate::build::*;

const BLANK: i64 = b' ' as i64;

/// The most loads in which a string is handled without the C library.
const MAX_WORDS: i64 = 8;

fn is_one(length: &Expr) -> bool {
    length.as_int() == Some(1)
}

/// The character at a position counted from zero.
fn character(text: &Reference, position: &Expr) -> Access {
    if position.as_int() == Some(0) {
        return text.access(0, Scalar::I8, Role::Data);
    }
    let view = View::packed(text.object(), text.address(), 1, [(Expr::index(0), text.length())]);
    Access::new(Rc::new(view), vec![position.clone()], Scalar::I8)
}

/// From 0 to 255, as an `i32`.
fn code(text: &Reference, position: &Expr) -> Expr {
    Expr::op(Op::ZeroExtend, Scalar::I32, [Expr::load(character(text, position))])
}

fn blank() -> Expr {
    Expr::int(Scalar::I32, BLANK)
}

/// `length` characters from a position counted from zero.
fn slice(text: &Reference, start: &Expr, length: &Expr) -> Reference {
    text.part(start, Element::text(length.clone()))
}

/// The length of a string that lies at a constant place in an element of known size.
fn fixed_length(text: &Reference) -> Option<i64> {
    let (start, length) = (text.offset.as_int()?, text.length().as_int()?);
    (start >= 0 && start.checked_add(length)? <= text.view.element_bytes).then_some(length)
}

/// The widest integer that divides a short string, and where each such word starts.
fn words(length: i64) -> Option<(Scalar, Vec<i64>)> {
    let word =
        [Scalar::I64, Scalar::I32, Scalar::I16, Scalar::I8].into_iter().find(|word| length % word.bytes() == 0)?;
    let is_short = length > 1 && length / word.bytes() <= MAX_WORDS;
    is_short.then(|| (word, (0..length).step_by(word.bytes() as usize).collect()))
}

/// Some characters of a string of this length, padded with blanks, as a little-endian integer.
fn word_at(text: &Reference, length: i64, start: i64, word: Scalar) -> Expr {
    if start + word.bytes() <= length {
        return Expr::load(text.access(start, word, Role::Bytes));
    }
    (0..word.bytes()).fold(Expr::int(word, 0), |bits, place| {
        let character = if start + place < length {
            Expr::load(text.access(start + place, Scalar::I8, Role::Bytes)).convert(word).and(&Expr::int(word, 255))
        } else {
            Expr::int(word, BLANK)
        };
        bits.or(&(character * (1 << (8 * place))))
    })
}

/// The condition that two short strings are equal. Unlike a call, it can run in vectors.
fn equal_words(left: &Reference, right: &Reference) -> Option<Expr> {
    let (ours, theirs) = (fixed_length(left)?, fixed_length(right)?);
    let (word, starts) = words(ours.max(theirs))?;
    let agree = |start| word_at(left, ours, start, word).compare(Eq, &word_at(right, theirs, start, word));
    starts.into_iter().map(agree).reduce(|all, next| all.and(&next))
}

impl Builder<'_> {
    pub(super) fn concatenate(&mut self, left: &Reference, right: &Reference) -> Reference {
        let joined = self.temporary(&Element::text(left.length() + right.length()), &[]);
        self.code.assign_text(&slice(&joined, &Expr::index(0), &left.length()), left);
        self.code.assign_text(&slice(&joined, &left.length(), &right.length()), right);
        joined
    }

    pub fn repeated_text(&mut self, text: &Reference, copies: &Expr) -> Reference {
        let (copies, length) = (self.code.pin(&copies.max(&Expr::index(0))), self.code.pin(&text.length()));
        let result = self.temporary(&Element::text(&length * &copies), &[]);
        self.repeat(&copies, |b, copy| b.code.assign_text(&slice(&result, &(copy * &length), &length), text));
        result
    }

    pub fn trimmed(&mut self, text: &Reference) -> Reference {
        let length = self.trimmed_length(text);
        slice(text, &Expr::index(0), &length)
    }

    /// As if the shorter were padded with blanks.
    pub(super) fn compare_text(&mut self, comparison: Comparison, left: &Reference, right: &Reference) -> Expr {
        if let (Eq | Ne, Some(are_equal)) = (comparison, equal_words(left, right)) {
            return if comparison == Eq { are_equal } else { are_equal.not() };
        }
        let zero = Expr::index(0);
        let common = self.code.pin(&left.length().min(&right.length()));
        let order = if is_one(&common) {
            code(left, &zero) - code(right, &zero)
        } else {
            self.code.compare_bytes(left, right, &common)
        };
        let equal = Expr::number(Scalar::I32, 0);
        if left.length() == right.length() {
            return order.compare(comparison, &equal);
        }
        let order = self.code.variable_with("order", &order);
        for (text, sign) in [(left, 1), (right, -1)] {
            self.when(&text.length().compare(Gt, &common), |b| {
                let at = b.code.variable_with("at", &common);
                b.repeat_while(
                    |_| order.compare(Eq, &equal).and(&at.compare(Lt, &text.length())),
                    |b| {
                        b.code.set(&order, &((code(text, &at) - blank()) * sign));
                        b.code.set(&at, &(&at + 1));
                    },
                );
            });
        }
        order.compare(comparison, &equal)
    }

    /// The first or last position below `count` that passes the test, counted from one; zero if none does.
    fn search_text(&mut self, count: &Expr, back: &Expr, test: impl FnOnce(&mut Self, &Expr) -> Expr) -> Expr {
        let (count, found) = (self.code.pin(count), self.code.variable_with("found", &Expr::index(0)));
        self.escapable(|b, leave| {
            b.repeat(&count, |b, step| {
                let at = back.select(&(&count - 1 - step), step);
                let passes = test(b, &at);
                b.when(&passes, |b| {
                    b.code.set(&found, &(at + 1));
                    b.code.emit(leave);
                });
            });
        });
        self.code.pin(&found)
    }

    fn search_nonblank(&mut self, text: &Reference, back: bool) -> Expr {
        self.search_text(&text.length(), &Expr::bool(back), |_, at| code(text, at).compare(Ne, &blank()))
    }

    fn trimmed_length(&mut self, text: &Reference) -> Expr {
        self.search_nonblank(text, true)
    }

    pub(super) fn text_intrinsic(&mut self, intrinsic: Elemental, ty: Type, arguments: &[Value]) -> Value {
        let zero = Expr::index(0);
        if intrinsic == Elemental::Char {
            let text = self.temporary(&Element::text(Expr::index(1)), &[]);
            self.code.emit(StmtKind::Store(character(&text, &zero), arguments[0].number().convert(Scalar::I8)));
            return Value::Memory(text);
        }
        let text = arguments[0].memory();
        let number = match intrinsic {
            Elemental::Ichar => code(text, &zero),
            Elemental::LenTrim => self.trimmed_length(text),
            Elemental::Adjustl | Elemental::Adjustr => return Value::Memory(self.adjusted(text, intrinsic)),
            Elemental::Index => {
                let (sought, back) = (arguments[1].memory(), arguments[2].number());
                let starts = (text.length() - sought.length() + 1).max(&zero);
                self.search_text(&starts, &back, |b, at| b.compare_text(Eq, &slice(text, at, &sought.length()), sought))
            }
            _ => {
                let (set, back) = (arguments[1].memory(), arguments[2].number());
                self.search_text(&text.length(), &back, |b, at| {
                    let member = |_: &mut Self, other: &Expr| code(set, other).compare(Eq, &code(text, at));
                    let found = b.search_text(&set.length(), &Expr::bool(false), member);
                    found.compare(if intrinsic == Elemental::Scan { Ne } else { Eq }, &zero)
                })
            }
        };
        number.convert(scalar_of(ty)).into()
    }

    fn adjusted(&mut self, text: &Reference, side: Elemental) -> Reference {
        let result = self.temporary(&text.element, &[]);
        if side == Elemental::Adjustl {
            let blanks = (self.search_nonblank(text, false) - 1).max(&Expr::index(0));
            self.code.assign_text(&result, &slice(text, &blanks, &(text.length() - &blanks)));
        } else {
            let kept = self.trimmed_length(text);
            let blanks = text.length() - &kept;
            self.code.fill_bytes(&result, BLANK, &blanks);
            self.code.assign_text(&slice(&result, &blanks, &kept), text);
        }
        result
    }
}

impl Code<'_> {
    /// Cuts or pads. The two may overlap.
    pub fn assign_text(&mut self, target: &Reference, source: &Reference) {
        if let Some((word, starts)) = fixed_length(target).and_then(words)
            && let Some(length) = fixed_length(source)
        {
            let values: Vec<_> = starts.iter().map(|&start| self.pin(&word_at(source, length, start, word))).collect();
            for (start, value) in starts.into_iter().zip(values) {
                self.emit(StmtKind::Store(target.access(start, word, Role::Bytes), value));
            }
            return;
        }
        let zero = Expr::index(0);
        let common = self.pin(&target.length().min(&source.length()));
        let padding = self.pin(&self.difference(&target.length(), &source.length()).max(&zero));
        if is_one(&common) {
            self.emit(StmtKind::Store(character(target, &zero), Expr::load(character(source, &zero))));
        } else {
            self.move_bytes(target, source, &common);
        }
        self.fill_bytes(&slice(target, &common, &padding), BLANK, &padding);
    }
}
