//! The loop orders that are worth trying.

use fhoist_dialects::loops::Stmt;

use crate::Pass;
use crate::analysis::liveness::Vars;
use crate::analysis::shape::{constant_length, has_loop, is_plain, visit_accesses};
use crate::analysis::sites::{Site, sites_in_loop};
use crate::cost::{stride_cost, walks_rows};
use crate::transform::context::{Context, Order};
use crate::transform::reshape::interchange::Band;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    /// The loop that moves least through memory goes innermost.
    Memory,
    /// The same, but loops that only add to elements go inside that one, so that the sums stay in registers.
    Accumulating,
    /// The same, but the loop around it goes inside too, and reads one strip of an operand again and again.
    Panel,
}

/// Puts in memory order the nests that only sweep their arrays, so that fusion and splitting find them so.
pub fn sweeps(body: &mut Vec<Stmt>, cx: &mut Context) {
    cx.rewrite_loops(body, &Vars::default(), Order::OuterFirst, &mut |cx, outer, span, live_after| {
        let band = Band::at(outer, span);
        let is_sweep =
            !has_loop(band.body()) && is_plain(band.body()) && !sites_in_loop(outer).iter().any(Site::stores_again);
        let order = is_sweep.then(|| wanted_order(&band, Style::Memory))??;
        let innermost = band.loops[order[order.len() - 1]].0;
        let is_clear = innermost.counter != band.loops[order.len() - 1].0.counter
            && walks_rows(innermost.counter, band.body())
            && constant_length(innermost).is_none();
        let (permuted, remarks) = cx.quietly(|cx| is_clear.then(|| permute(&band, &order, live_after, cx))?);
        cx.remarks.extend(remarks.into_iter().filter(|_| permuted.is_some()));
        permuted
    });
}

/// The nest with each of its perfect parts in the given style, where that is legal.
pub fn reorder(nest: &Stmt, style: Style, live_after: &Vars, cx: &mut Context) -> Stmt {
    let mut block = vec![nest.clone()];
    in_block(&mut block, style, live_after, cx);
    block.remove(0)
}

fn in_block(block: &mut Vec<Stmt>, style: Style, live_after: &Vars, cx: &mut Context) {
    cx.rewrite_loops(block, live_after, Order::OuterFirst, &mut |cx, outer, span, live_after| {
        let band = Band::at(outer, span);
        permute(&band, &wanted_order(&band, style)?, live_after, cx)
    });
}

fn permute(band: &Band, order: &[usize], live_after: &Vars, cx: &mut Context) -> Option<Vec<Stmt>> {
    let span = band.loops[0].1;
    match (!order.is_sorted()).then(|| band.permute(order, live_after, cx))? {
        Ok(permuted) => {
            let places: Vec<_> = order.iter().map(|depth| (depth + 1).to_string()).collect();
            cx.applied(
                Pass::Interchange,
                span,
                format!("its loops run in the order {}, outermost first", places.join(", ")),
            );
            Some(vec![permuted])
        }
        Err(obstacle) => {
            cx.declined(Pass::Interchange, span, "not put in memory order", &obstacle);
            None
        }
    }
}

fn wanted_order(band: &Band, style: Style) -> Option<Vec<usize>> {
    let costs: Vec<_> = band.loops.iter().map(|(inner, _)| stride_cost(inner.counter, band.body())).collect();
    let mut order: Vec<_> = (0..costs.len()).collect();
    order.sort_by(|&first, &second| costs[second].total_cmp(&costs[first]));
    let (mut moving, accumulating): (Vec<_>, Vec<_>) = order.iter().partition(|&&depth| {
        let mut moves_store = false;
        visit_accesses(band.body(), &mut |access, writes| {
            moves_store |= writes && access.moves_with(band.loops[depth].0.counter)
        });
        moves_store
    });
    let has_sums = !accumulating.is_empty() || has_loop(band.body());
    match style {
        // A loop that nothing moves with, such as one over time steps, is no candidate for the inside.
        Style::Memory => {
            order.sort_by_key(|&depth| costs[depth] > 0.0);
            return Some(order);
        }
        Style::Accumulating if has_sums => {}
        Style::Panel if has_sums && moving.len() >= 2 => {
            let strip = moving.len() - 1;
            moving.swap(strip - 1, strip);
        }
        _ => return None,
    }
    Some([moving, accumulating].concat())
}
