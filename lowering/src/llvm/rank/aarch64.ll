; Ranks the processor when the program or its library is loaded. Code that runs earlier finds zero, and the baseline.
; 1: it has SVE.

@fhoist.processor.1 = weak hidden global i32 0
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 101, ptr @fhoist.rank, ptr null }]

declare i64 @getauxval(i64)

define internal void @fhoist.rank() nounwind {
  ; HWCAP_SVE is bit 22 of AT_HWCAP.
  %capabilities = call i64 @getauxval(i64 16)
  %word = trunc i64 %capabilities to i32
  %shifted = lshr i32 %word, 22
  %rank = and i32 %shifted, 1
  store i32 %rank, ptr @fhoist.processor.1
  ret void
}
