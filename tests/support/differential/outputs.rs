//! What the runs of a case leave in its data.

use fhoist_dialects::interpret::Exceptions;

use super::Case;
use crate::support::Checked;

/// The content of one variable.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Content {
    /// The bytes in one number, negated for a real.
    pub element: i32,
    pub bytes: Vec<u8>,
}

/// The content of each variable, and the floating-point exceptions that were raised.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Run {
    pub contents: Vec<Content>,
    pub raised: Exceptions,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Outputs(pub Vec<Run>);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Number {
    Integer(i64),
    Real(f64),
}

impl Outputs {
    /// Reads what runner.c prints: each variable as its element, its length and its bytes. A zero and the three
    /// exceptions end each run.
    pub fn read(stream: &mut &[u8], runs: usize) -> Checked<Self> {
        let run = |_| {
            let contents = std::iter::from_fn(|| Content::read(stream).transpose()).collect::<Checked<_>>()?;
            let flags = stream.split_off(..12).ok_or("the program's output ends early")?;
            let [invalid, division_by_zero, overflow] = [0, 4, 8].map(|start| flags[start..start + 4] != [0; 4]);
            Ok(Run { contents, raised: Exceptions { invalid, division_by_zero, overflow } })
        };
        (0..runs).map(run).collect::<Checked<_>>().map(Self)
    }

    /// No run may raise an exception that it does not raise in the unoptimized interpreter.
    pub fn raises_no_more_than(&self, interpreted: &Self, case: &Case) -> Checked {
        if case.flags.contains("-ffast-math") || case.flags.contains("-fno-trapping-math") {
            return Ok(());
        }
        for ((found, allowed), sizes) in self.0.iter().zip(&interpreted.0).zip(&case.sizes) {
            if let Some(exception) = found.raised.beyond(allowed.raised) {
                return Err(format!("with sizes {sizes:?}, it raises {exception} and the source does not"));
            }
        }
        Ok(())
    }

    /// Every bit must agree, but for those of a NaN. Under fast math the values must be close.
    pub fn agrees_with(&self, expected: &Self, case: &Case) -> Checked {
        if case.flags.contains("-ffast-math") {
            return self.compare(expected, case, is_moderate, are_close);
        }
        self.compare(
            expected,
            case,
            |_| true,
            |found, expected| match (found, expected) {
                (Number::Real(a), Number::Real(b)) => a.to_bits() == b.to_bits() || a.is_nan() && b.is_nan(),
                _ => found == expected,
            },
        )
    }

    /// For another compiler, which may treat signed zeros, infinities and NaNs in its own way in MAX and complex products.
    pub fn equal_where_finite_to(&self, expected: &Self, case: &Case) -> Checked {
        let is_finite = |number| !matches!(number, Number::Real(real) if !real.is_finite());
        self.compare(expected, case, |run| run.iter().flat_map(Content::numbers).all(is_finite), |a, b| a == b)
    }

    fn compare(
        &self,
        expected: &Self,
        case: &Case,
        counts: impl Fn(&[Content]) -> bool,
        agree: fn(Number, Number) -> bool,
    ) -> Checked {
        assert!(self.0.len().min(expected.0.len()) >= case.sizes.len(), "a run is missing");
        for ((found, expected), sizes) in self.0.iter().zip(&expected.0).zip(case.all_sizes()) {
            let (found, expected) = (&found.contents, &expected.contents);
            if found == expected || !counts(expected) {
                continue;
            }
            for ((found, expected), name) in found.iter().zip(expected).zip(&case.data) {
                assert_eq!(found.bytes.len(), expected.bytes.len(), "the length of {name}");
                let mut pairs = (1..).zip(found.numbers().zip(expected.numbers()));
                if let Some((place, (found, expected))) = pairs.find(|(_, (found, expected))| !agree(*found, *expected))
                {
                    return Err(format!(
                        "with sizes {sizes:?}, number {place} of {name} is {found:?}, not {expected:?}"
                    ));
                }
            }
        }
        Ok(())
    }
}

/// Where values have grown large, so have the errors in the small ones.
fn is_moderate(run: &[Content]) -> bool {
    run.iter()
        .flat_map(Content::numbers)
        .all(|number| if let Number::Real(real) = number { real.abs() < 1e4 } else { true })
}

fn are_close(found: Number, expected: Number) -> bool {
    if let (Number::Real(a), Number::Real(b)) = (found, expected) { (a - b).abs() < 1e-6 } else { found == expected }
}

impl Content {
    fn read(stream: &mut &[u8]) -> Checked<Option<Self>> {
        let mut take = |length| stream.split_off(..length).ok_or("the program's output ends early");
        let element = i32::from_le_bytes(take(4)?.try_into().unwrap());
        if element == 0 {
            return Ok(None);
        }
        let length = u32::from_le_bytes(take(4)?.try_into().unwrap());
        Ok(Some(Self { element, bytes: take(length as usize)?.to_vec() }))
    }

    fn numbers(&self) -> impl Iterator<Item = Number> {
        self.bytes.chunks(self.element.unsigned_abs() as usize).map(|bytes| match self.element {
            -8 => Number::Real(f64::from_le_bytes(bytes.try_into().unwrap())),
            -4 => Number::Real(f32::from_le_bytes(bytes.try_into().unwrap()).into()),
            8 => Number::Integer(i64::from_le_bytes(bytes.try_into().unwrap())),
            4 => Number::Integer(i32::from_le_bytes(bytes.try_into().unwrap()).into()),
            _ => Number::Integer((bytes[0] as i8).into()),
        })
    }
}
