; Ranks the processor when the program or its library is loaded. Code that runs earlier finds zero, and the baseline.
; 1: x86-64-v3. 2: x86-64-v4. 3: with VBMI2 too, which marks the processors that keep their clock in 512-bit code.

@fhoist.processor.1 = weak hidden global i32 0
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 101, ptr @fhoist.rank, ptr null }]

define internal void @fhoist.rank() nounwind {
  ; Each object file has this function, and CPUID is slow in a virtual machine.
  %known = load i32, ptr @fhoist.processor.1
  %is_known = icmp ne i32 %known, 0
  br i1 %is_known, label %done, label %basic

basic:
  %leaf1 = call { i32, i32, i32, i32 } asm "cpuid", "={ax},={bx},={cx},={dx},0,2"(i32 1, i32 0)
  %basics = extractvalue { i32, i32, i32, i32 } %leaf1, 2
  ; SSE3, SSSE3, FMA, CMPXCHG16B, SSE4.1, SSE4.2, MOVBE, POPCNT, OSXSAVE, AVX and F16C.
  %avx = and i32 %basics, u0x38D83201
  %has_avx = icmp eq i32 %avx, u0x38D83201
  br i1 %has_avx, label %extended, label %done

extended:
  ; XSAVE comes with leaf 13, so leaf 7 exists.
  %leaf7 = call { i32, i32, i32, i32 } asm "cpuid", "={ax},={bx},={cx},={dx},0,2"(i32 7, i32 0)
  %features = extractvalue { i32, i32, i32, i32 } %leaf7, 1
  %later = extractvalue { i32, i32, i32, i32 } %leaf7, 2
  %vendor = call { i32, i32, i32, i32 } asm "cpuid", "={ax},={bx},={cx},={dx},0,2"(i32 u0x80000001, i32 0)
  %extras = extractvalue { i32, i32, i32, i32 } %vendor, 2
  ; The registers that the operating system saves.
  %saved = call i32 asm sideeffect "xgetbv", "={ax},{cx},~{dx}"(i32 0)

  ; BMI1, AVX2 and BMI2; LAHF and LZCNT; XMM and YMM.
  %avx2 = call i1 @fhoist.has(i32 %features, i32 u0x128)
  %counts = call i1 @fhoist.has(i32 %extras, i32 u0x21)
  %ymm = call i1 @fhoist.has(i32 %saved, i32 u0x6)
  %instructions = and i1 %avx2, %counts
  %v3 = and i1 %instructions, %ymm
  ; AVX-512 F, DQ, CD, BW and VL; the mask registers and ZMM.
  %avx512 = call i1 @fhoist.has(i32 %features, i32 u0xD0030000)
  %zmm = call i1 @fhoist.has(i32 %saved, i32 u0xE0)
  %v4 = and i1 %avx512, %zmm
  %vbmi2 = call i1 @fhoist.has(i32 %later, i32 u0x40)

  %if_v4 = select i1 %vbmi2, i32 3, i32 2
  %if_v3 = select i1 %v4, i32 %if_v4, i32 1
  %rank = select i1 %v3, i32 %if_v3, i32 0
  store i32 %rank, ptr @fhoist.processor.1
  br label %done

done:
  ret void
}

define internal i1 @fhoist.has(i32 %word, i32 %wanted) alwaysinline nounwind {
  %found = and i32 %word, %wanted
  %has_all = icmp eq i32 %found, %wanted
  ret i1 %has_all
}
