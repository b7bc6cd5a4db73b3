//! What one run of a driver printed, and whether two runs agree.

/// How far checksums may differ, relative to their scale. Compilers contract multiply-adds differently.
const DOUBLE_TOLERANCE: f64 = 1e-11;
const SINGLE_TOLERANCE: f64 = 2e-5;
/// The many steps of a whole program add those differences up.
const PROGRAM_TOLERANCE: f64 = 1e-9;

#[derive(Debug, PartialEq)]
pub struct Sample {
    pub seconds: f64,
    checksums: Vec<Checksum>,
}

#[derive(Debug, PartialEq)]
struct Checksum {
    total: f64,
    tolerance: f64,
}

impl Sample {
    /// Passes over whatever the kernel itself printed.
    pub fn parse(output: &str) -> Option<Self> {
        let mut checksums = Vec::new();
        for line in output.lines() {
            match line.split_whitespace().collect::<Vec<_>>()[..] {
                ["bench-check", bytes, total, scale] => {
                    let relative = if bytes.parse::<u32>().ok()? < 8 { SINGLE_TOLERANCE } else { DOUBLE_TOLERANCE };
                    let tolerance = relative * scale.parse::<f64>().ok()?;
                    checksums.push(Checksum { total: total.parse().ok()?, tolerance });
                }
                ["bench-time", seconds] => return Some(Self { seconds: seconds.parse().ok()?, checksums }),
                _ => {}
            }
        }
        None
    }

    /// From a whole program's lines `check NAME VALUE`, if it has any.
    pub fn of_program(output: &str, seconds: f64) -> Option<Self> {
        let checksum = |line: &str| match line.split_whitespace().collect::<Vec<_>>()[..] {
            ["check", _, value] => {
                let total: f64 = value.replace(['D', 'd'], "e").parse().unwrap_or(f64::NAN);
                Some(Checksum { total, tolerance: PROGRAM_TOLERANCE * total.abs() })
            }
            _ => None,
        };
        let checksums: Vec<_> = output.lines().filter_map(checksum).collect();
        (!checksums.is_empty()).then_some(Self { seconds, checksums })
    }

    /// The position of the first checksum that is a NaN or infinite, about which no two runs can be compared.
    pub fn first_not_finite(&self) -> Option<usize> {
        self.checksums.iter().position(|checksum| !(checksum.total + checksum.tolerance).is_finite())
    }

    /// The position of the first checksum that differs from the reference's.
    pub fn first_difference(&self, reference: &Self) -> Option<usize> {
        let agrees = |index: usize| match (self.checksums.get(index), reference.checksums.get(index)) {
            (Some(found), Some(expected)) => (found.total - expected.total).abs() <= expected.tolerance,
            _ => false,
        };
        (0..self.checksums.len().max(reference.checksums.len())).find(|&index| !agrees(index))
    }
}

#[cfg(test)]
mod tests {
    use super::Sample;

    fn sample(bytes: u32, total: &str) -> Sample {
        Sample::parse(&format!("hello\nbench-check 8 1 1\nbench-check {bytes} {total} 1E+002\nbench-time 2.5E-006\n"))
            .unwrap()
    }

    #[test]
    fn the_tolerance_follows_the_precision() {
        assert_eq!(sample(8, "100").seconds, 2.5e-6);
        assert_eq!(sample(4, "100.001").first_difference(&sample(4, "100")), None);
        assert_eq!(sample(8, "100.001").first_difference(&sample(8, "100")), Some(1));
        assert_eq!(sample(4, "100.1").first_difference(&sample(4, "100")), Some(1));
    }

    #[test]
    fn a_nan_agrees_with_nothing() {
        assert_eq!(sample(8, "NaN").first_difference(&sample(8, "100")), Some(1));
        assert_eq!(sample(8, "NaN").first_not_finite(), Some(1));
        assert_eq!(sample(8, "100").first_not_finite(), None);
    }

    #[test]
    fn a_run_that_stops_early_is_no_sample() {
        assert_eq!(Sample::parse("bench-check 8 1 1\n"), None);
    }
}
