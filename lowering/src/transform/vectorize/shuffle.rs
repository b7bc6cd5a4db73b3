//! Rearrangements of vectors, which are fixed unless a function says otherwise.

use fhoist_dialects::loops::{Expr, Lanes, Op};

pub(super) fn concat(mut parts: Vec<Expr>) -> Expr {
    if parts.len() == 1 {
        return parts.remove(0);
    }
    let lanes = Lanes::fixed(parts[0].ty().lanes.count * parts.len() as u16);
    Expr::op(Op::Concat, parts[0].scalar().with(lanes), parts)
}

pub(super) fn pick(sources: &[Expr], lanes: impl IntoIterator<Item = usize>) -> Expr {
    let lanes: Vec<_> = lanes.into_iter().map(|lane| lane as u16).collect();
    let ty = sources[0].scalar().with(Lanes::fixed(lanes.len() as u16));
    if ty == sources[0].ty() && lanes.iter().copied().eq(0..ty.lanes.count) {
        return sources[0].clone();
    }
    Expr::op(Op::Shuffle(lanes.into()), ty, sources)
}

pub(super) fn lane(vector: &Expr, lane: usize) -> Expr {
    Expr::op(Op::Extract, vector.scalar(), [vector.clone(), Expr::index(lane as i64)])
}

fn width(vector: &Expr) -> usize {
    vector.ty().lanes.count.into()
}

/// Field `member` of the records that lie end to end in `pieces`, each record having as many fields as there are pieces.
///
/// Halving step by step lets the fields of a record share their shuffles.
pub(super) fn deinterleave(pieces: &[Expr], member: usize) -> Expr {
    let (fields, lanes) = (pieces.len(), 0..width(&pieces[0]));
    if fields == 1 {
        return pieces[0].clone();
    } else if fields % 2 == 1 {
        return pick(&[concat(pieces.to_vec())], lanes.map(|lane| lane * fields + member));
    }
    let halves: Vec<_> =
        pieces.chunks(2).map(|pair| pick(pair, lanes.clone().map(|lane| 2 * lane + member % 2))).collect();
    deinterleave(&halves, member / 2)
}

/// The inverse of `deinterleave`, for all fields at once.
pub(super) fn interleave(fields: &[Expr]) -> Vec<Expr> {
    let (count, lanes) = (fields.len(), width(&fields[0]));
    if count == 1 {
        return fields.to_vec();
    } else if count % 2 == 1 {
        let all = [concat(fields.to_vec())];
        let piece =
            |piece: usize| pick(&all, (piece * lanes..(piece + 1) * lanes).map(|at| at % count * lanes + at / count));
        return (0..count).map(piece).collect();
    }
    let [even, odd] = [0, 1].map(|first| interleave(&fields[first..].iter().step_by(2).cloned().collect::<Vec<_>>()));
    let zip =
        |pair: [Expr; 2]| [0, lanes / 2].map(|from| pick(&pair, (0..lanes).map(|at| from + at / 2 + at % 2 * lanes)));
    even.into_iter().zip(odd).flat_map(|pair| zip(pair.into())).collect()
}

/// Field `member` of scalable `records`, whose number of fields is a power of two.
pub(super) fn unzip(records: &Expr, fields: usize, member: usize) -> Expr {
    if fields == 1 {
        return records.clone();
    }
    let lanes = Lanes { count: records.ty().lanes.count / 2, ..records.ty().lanes };
    let half = Expr::op([Op::Even, Op::Odd][member % 2].clone(), records.scalar().with(lanes), [records.clone()]);
    unzip(&half, fields / 2, member / 2)
}

/// The inverse of `unzip`, for all fields at once.
pub(super) fn zip(fields: &[Expr]) -> Expr {
    if let [only] = fields {
        return only.clone();
    }
    let halves = [0, 1].map(|first| zip(&fields[first..].iter().step_by(2).cloned().collect::<Vec<_>>()));
    Expr::op(Op::Zip, halves[0].ty().doubled(), halves)
}
