//! The few functions of the C library that compiled code calls.

use super::{Fault, Memory, Value};

pub(super) fn call(symbol: &str, arguments: &[Value], memory: &mut Memory) -> Result<Vec<Value>, Fault> {
    let arguments: Vec<_> = arguments.iter().map(Value::bits).collect();
    let result = match (symbol, &arguments[..]) {
        ("malloc", &[bytes]) | ("aligned_alloc", &[_, bytes]) => memory.allocate(bytes)?,
        ("realloc", &[0, bytes]) => memory.allocate(bytes)?,
        ("realloc", &[old, bytes]) => {
            let (content, new) = (memory.free(old)?, memory.allocate(bytes)?);
            memory.bytes_mut(new, bytes)?.iter_mut().zip(content).for_each(|(to, from)| *to = from);
            new
        }
        ("free", &[0]) => return Ok(Vec::new()),
        ("free", &[address]) => return memory.free(address).map(|_| Vec::new()),
        ("memcpy", &[to, from, bytes]) if to != from && to.abs_diff(from) < bytes => {
            return Err(Fault::BrokenRule("the two sides of memcpy overlap"));
        }
        ("memcpy" | "memmove", &[to, from, bytes]) => memory.copy(to, from, bytes).map(|()| to)?,
        ("memset", &[to, _, 0]) => to,
        ("memset", &[to, byte, bytes]) => {
            memory.bytes_mut(to, bytes)?.fill(byte as u8);
            to
        }
        ("memcmp", &[_, _, 0]) => 0,
        ("memcmp", &[left, right, bytes]) => memory.bytes(left, bytes)?.cmp(memory.bytes(right, bytes)?) as i64 as u64,
        _ => return Err(Fault::UnknownProcedure(symbol.into())),
    };
    Ok(vec![Value::Scalar(result)])
}
