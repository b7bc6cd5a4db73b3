//! Operations that move values between lanes.

use melior::dialect::llvm;
use melior::ir::ValueLike;
use melior::ir::attribute::{DenseElementsAttribute, IntegerAttribute};

use super::{Builder, Value};
use crate::loops::{Lanes, Scalar, Type};

impl<'c> Builder<'c> {
    /// A scalar in every lane. A value that has the lanes already is returned as it is.
    pub fn splat(&self, value: Value<'c>, lanes: Lanes) -> Value<'c> {
        let ty = self.type_of(value);
        if ty.lanes == lanes {
            return value;
        }
        let vector = self.insert_lane(self.undefined(ty.scalar.with(lanes)), value, 0);
        let picks = self.numbers(&vec![0; lanes.count.into()]);
        self.pure("llvm.shufflevector", &[vector, vector], vector.r#type(), &[("mask", picks)])
    }

    /// The integers 0, 1, 2, … in a fixed vector.
    pub fn lane_numbers(&self, ty: Type) -> Value<'c> {
        let number = |lane: u16| IntegerAttribute::new(self.ty(ty.scalar), ty.scalar.wrap(lane.into())).into();
        let numbers = DenseElementsAttribute::new(self.ty(ty), &Vec::from_iter((0..ty.lanes.count).map(number)));
        self.constant("llvm.mlir.constant", self.ty(ty), &[("value", numbers.expect("a vector has a shape").into())])
    }

    /// Picks lanes from two fixed vectors of one type, joined end to end.
    pub fn shuffle(&self, first: Value<'c>, second: Value<'c>, picks: impl IntoIterator<Item = u16>) -> Value<'c> {
        let picks: Vec<i32> = picks.into_iter().map(i32::from).collect();
        let result = self.type_of(first).scalar.with(Lanes::fixed(picks.len() as u16));
        self.pure("llvm.shufflevector", &[first, second], self.ty(result), &[("mask", self.numbers(&picks))])
    }

    /// The even (0) or odd (1) lanes of a vector, which make up one of type `half`.
    pub fn alternate_lanes(&self, vector: Value<'c>, parity: i64, half: Type) -> Value<'c> {
        let halves = llvm::r#type::r#struct(self.context, &[self.ty(half); 2], false);
        let both = self.pure("llvm.intr.vector.deinterleave2", &[vector], halves, &[]);
        self.pure("llvm.extractvalue", &[both], self.ty(half), &[self.position(parity)])
    }

    pub fn zip(&self, even: Value<'c>, odd: Value<'c>) -> Value<'c> {
        self.pure("llvm.intr.vector.interleave2", &[even, odd], self.ty(self.type_of(even).doubled()), &[])
    }

    pub fn extract_lane(&self, vector: Value<'c>, lane: Value<'c>) -> Value<'c> {
        self.pure("llvm.extractelement", &[vector, lane], self.ty(self.type_of(vector).scalar), &[])
    }

    /// Scalars, or fixed vectors, joined end to end.
    pub fn concat(&self, parts: &[Value<'c>]) -> Value<'c> {
        let first = self.type_of(parts[0]);
        if parts.len() == 1 {
            return parts[0];
        }
        if !first.is_vector() {
            let empty = self.undefined(first.scalar.with(Lanes::fixed(parts.len() as u16)));
            return parts.iter().zip(0..).fold(empty, |vector, (part, lane)| self.insert_lane(vector, *part, lane));
        }
        let (left, right) = parts.split_at(parts.len().div_ceil(2));
        let (left, right) = (self.concat(left), self.concat(right));
        let [long, short] = [left, right].map(|half| self.type_of(half).lanes.count);
        self.shuffle(left, self.window(right, 0, long), 0..long + short)
    }

    /// `count` lanes of a fixed vector from `first` on. The last lane repeats beyond the end.
    pub fn window(&self, vector: Value<'c>, first: u16, count: u16) -> Value<'c> {
        let lanes = self.type_of(vector).lanes.count;
        if (first, count) == (0, lanes) {
            return vector;
        }
        self.shuffle(vector, vector, (first..first + count).map(|lane| lane.min(lanes - 1)))
    }

    fn insert_lane(&self, vector: Value<'c>, value: Value<'c>, lane: i64) -> Value<'c> {
        self.pure("llvm.insertelement", &[vector, value, self.int(Scalar::I32, lane)], vector.r#type(), &[])
    }

    fn undefined(&self, ty: Type) -> Value<'c> {
        self.constant("llvm.mlir.poison", self.ty(ty), &[])
    }
}
