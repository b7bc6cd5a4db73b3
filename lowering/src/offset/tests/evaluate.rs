//! Runs lowered MLIR in `i128`, so that an overflow is seen instead of wrapping.

use std::ops::RangeInclusive;

use fhoist_dialects::fir::{Block, Builder, Operation, Value, ValueId, operations};
use melior::ir::BlockLike;
use melior::ir::operation::OperationLike;
use rustc_hash::FxHashMap;

/// `None` is LLVM's poison: the result of an operation whose `nsw` or `inbounds` was untrue.
type Lanes = Vec<Option<i128>>;

pub(super) struct Run<'a, 'c> {
    pub builder: &'a Builder<'c>,
    /// The addresses of the array.
    pub object: RangeInclusive<i128>,
    pub values: FxHashMap<ValueId, Lanes>,
}

impl<'c> Run<'_, 'c> {
    /// The address of each lane of each store, in order.
    pub fn stores(&mut self, entry: Block<'c>, arguments: &[i128]) -> Lanes {
        let (mut block, mut stores) = (entry, Vec::new());
        let mut incoming: Vec<Lanes> = arguments.iter().map(|argument| vec![Some(*argument)]).collect();
        loop {
            for (index, lanes) in incoming.drain(..).enumerate() {
                self.values.insert(ValueId::of(block.argument(index).unwrap().into()), lanes);
            }
            for operation in operations(block) {
                let mut operands: Vec<_> = operation.operands().map(|v| self.values[&ValueId::of(v)].clone()).collect();
                match operation.name().as_string_ref().as_str().unwrap() {
                    "llvm.return" => return stores,
                    "llvm.store" | "llvm.call" => stores.append(&mut operands[1]),
                    "llvm.br" => (block, incoming) = (operation.successor(0).unwrap(), operands),
                    "llvm.cond_br" => {
                        let is_taken = operands.remove(0)[0].expect("a branch does not depend on poison") != 0;
                        let others = operands.split_off(operation.successor(0).unwrap().argument_count());
                        block = operation.successor(usize::from(!is_taken)).unwrap();
                        incoming = if is_taken { operands } else { others };
                    }
                    name => {
                        let result = operation.result(0).unwrap().into();
                        self.values.insert(ValueId::of(result), self.compute(name, operation, result, &operands));
                    }
                }
            }
        }
    }

    fn compute(&self, name: &str, operation: Operation<'c>, result: Value<'c>, operands: &[Lanes]) -> Lanes {
        let ty = self.builder.type_of(result);
        let attribute = |name| operation.attribute(name).map(|value| value.to_string()).unwrap_or_default();
        let first_number = |name| attribute(name).split([' ', '<']).find_map(|word| word.parse::<i128>().ok());
        let is_flagged = attribute("overflowFlags").contains("nsw");
        let is_inbounds = name == "llvm.getelementptr" && operation.to_string().contains("inbounds");
        let lane = |lane: usize| {
            let operand = |index: usize| operands[index][lane.min(operands[index].len() - 1)];
            let exact = match name {
                "arith.constant" => first_number("value").unwrap_or((attribute("value") == "true").into()),
                "llvm.mlir.constant" => lane as i128,
                "llvm.mlir.poison" => return None,
                "llvm.mlir.zero" => 0,
                "llvm.insertelement" => operand(usize::from(operand(2)? == lane as i128))?,
                "llvm.shufflevector" => operands[0][0]?,
                "arith.extsi" | "arith.trunci" => operand(0)?,
                "arith.addi" => operand(0)? + operand(1)?,
                "arith.subi" => operand(0)? - operand(1)?,
                "arith.muli" => operand(0)? * operand(1)?,
                "arith.divui" => (operand(0)? as u64 / operand(1)? as u64).into(),
                "arith.cmpi" if first_number("predicate") == Some(1) => (operand(0)? != operand(1)?).into(),
                "arith.cmpi" => (operand(0)? <= operand(1)?).into(),
                "llvm.getelementptr" => operand(0)? + operand(1)? * first_number("elem_type").unwrap_or(1),
                _ => panic!("an address needs no {name}"),
            };
            let wrapped = i128::from(ty.scalar.wrap(exact as i64));
            let strays = is_inbounds && !(self.object.contains(&operand(0)?) && self.object.contains(&exact));
            (!strays && (!is_flagged || wrapped == exact)).then_some(wrapped)
        };
        (0..ty.lanes.count.into()).map(lane).collect()
    }
}
