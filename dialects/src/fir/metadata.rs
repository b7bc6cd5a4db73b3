//! Alias tags and loop annotations.

use melior::ir::Attribute;
use melior::ir::attribute::ArrayAttribute;

use super::Builder;

/// A node of a tree, as its path from the root. Two accesses may overlap only if one's path starts with the other's.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AliasClass(pub Vec<String>);

#[derive(Clone, Copy, Debug)]
pub struct LoopFacts {
    /// LLVM should neither vectorize nor unroll it.
    pub scheduled: bool,
    /// LLVM should not vectorize it.
    pub scalar: bool,
    /// LLVM should unroll it four times, unless it is scheduled.
    pub unrolled: bool,
    pub parallel: bool,
}

#[derive(Clone, Copy)]
pub struct LoopMetadata<'c> {
    pub(super) annotation: Attribute<'c>,
    /// The group of the accesses in a parallel loop.
    pub group: Option<Attribute<'c>>,
}

impl<'c> Builder<'c> {
    pub fn alias_tag(&self, class: &AliasClass) -> Attribute<'c> {
        let node = class.0.iter().fold(r#"#llvm.tbaa_root<id = "fhoist">"#.to_owned(), |parent, name| {
            format!(r#"#llvm.tbaa_type_desc<id = "{name}", members = {{<{parent}, 0>}}>"#)
        });
        self.parsed(&format!("[#llvm.tbaa_tag<base_type = {node}, access_type = {node}, offset = 0>]"))
    }

    pub fn loop_metadata(&self, facts: LoopFacts) -> LoopMetadata<'c> {
        const GROUP: &str = "#llvm.access_group<id = distinct[0]<>>";
        let unroll = match facts {
            LoopFacts { scheduled: true, .. } => ", unroll = <disable = true>",
            LoopFacts { unrolled: true, .. } => ", unroll = <count = 4 : i32>",
            _ => "",
        };
        let vectorize = if facts.scheduled || facts.scalar { ", isVectorized = true" } else { "" };
        let annotation = |groups| format!("#llvm.loop_annotation<mustProgress = true{unroll}{vectorize}{groups}>");
        if !facts.parallel {
            return LoopMetadata { annotation: self.parsed(&annotation(String::new())), group: None };
        }
        // Each parse makes a new group, which the annotation can name only within the same text.
        let text = format!("[{}, {GROUP}]", annotation(format!(", parallelAccesses = {GROUP}")));
        let pair = Attribute::parse(self.context, &text).and_then(|pair| ArrayAttribute::try_from(pair).ok());
        let part = |index| pair.and_then(|pair| pair.element(index).ok()).expect("the annotation is valid");
        LoopMetadata { annotation: part(0), group: Some(part(1)) }
    }

    pub fn access_groups(&self, groups: &[Attribute<'c>]) -> Option<Attribute<'c>> {
        (!groups.is_empty()).then(|| self.list(groups))
    }
}
