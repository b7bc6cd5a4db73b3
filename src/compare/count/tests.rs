//! Listings that are short enough to count by eye.

use std::collections::BTreeMap;

use fhoist_frontend::{FileId, Span};

use super::*;
use crate::compare::listing::{Place, Work};

/// `do i = …` on line 4, around `a(i) = a(i) + b(place(i))` on line 5.
fn site() -> Site {
    Site {
        procedure: "f".into(),
        span: Span::new(FileId(0), 0, 0),
        place: Place::new("k.f90", 4),
        lines: 4..=5,
        merged: Default::default(),
        work: BTreeMap::from([((Work::Store, 5), 1), ((Work::Add, 5), 1), ((Work::Load, 5), 3)]),
        branches: false,
    }
}

const METADATA: &str = r#"
!1 = !DIFile(filename: "some/folder/k.f90", directory: "/")
!2 = distinct !DISubprogram(name: "f", scope: !1, file: !1, line: 1)
!4 = !DILocation(line: 4, column: 3, scope: !2)
!5 = !DILocation(line: 5, column: 5, scope: !2)
"#;

/// A vector loop, and a scalar one whose header has no name, within an outer loop.
const LLVM: &str = "
define void @f(ptr %a, ptr %b, i64 %lb, i64 %n) !dbg !2 {
  br label %outer

outer:
  br i1 %short, label %7, label %wide

wide:
  %i = phi i32 [ 0, %outer ], [ %next, %wide ]
  %long = sext i32 %i to i64, !dbg !5
  %offset = sub nsw i64 %long, %lb, !dbg !5
  %unrelated = mul i64 %long, 3, !dbg !5
  %p = getelementptr float, ptr %a, i64 %offset, !dbg !5
  %lanes = sub <4 x i32> %places, %lbs, !dbg !5
  %q = getelementptr float, ptr %b, <4 x i32> %lanes, !dbg !5
  %x = call <4 x float> @llvm.masked.gather.v4f32.v4p0(<4 x ptr> %q), !dbg !5
  %y = fadd <4 x float> %x, %x, !dbg !5
  store <4 x float> %y, ptr %p, align 4, !dbg !5, !tbaa !9
  store <4 x float> %y, ptr %p, align 4, !dbg !5
  %next = add i32 %i, 8, !dbg !4
  %r = getelementptr float, ptr %a, i32 %next, !dbg !5
  br i1 %more, label %wide, label %latch, !dbg !4

7:
  %8 = fadd float %u, %v, !dbg !5
  store float %8, ptr %a, align 4, !dbg !5
  br i1 %more, label %7, label %latch, !dbg !4

latch:
  br i1 %again, label %outer, label %done

done:
  ret void
}
";

const X86_64: &str = r#"
	.type	f,@function
f:                                      # @f
	.file	1 "some/folder" "k.f90"
# %bb.0:
	movq	%rdi, 8(%rsp)                   # 8-byte Spill
.LBB0_1:                                # %outer
                                        # =>This Loop Header: Depth=1
	movq	%rsi, 16(%rsp)                  # 8-byte Spill
	jb	.LBB0_3
	.p2align	4
.LBB0_2:                                # %wide
	.loc	1 5 5
	movq	8(%rsp), %rdi                   # 8-byte Reload
	addq	16(%rsp), %rdi                  # 8-byte Folded Reload
	vgatherdps	%xmm2, (%rsi,%xmm1,4), %xmm0
	vmovups	%xmm0, 32(%rsp)
	jne	.LBB0_2
# %bb.5:
	jmp	.LBB0_4
.LBB0_3:
	vmovss	%xmm0, (%rdi)
	jne	.LBB0_3
.LBB0_4:                                # %latch
	jne	.LBB0_1
# %bb.6:                                # %done
	retq
"#;

/// The loop goes round only through a jump table.
const AARCH64: &str = r#"
	.type	f,@function
f:                                      // @f
	.file	1 "k.f90"
// %bb.0:
	adrp	x9, .LJTI0_0
.LBB0_2:                                // %wide
	ld1w	{ z0.s }, p0/z, [x1, z1.s, sxtw #2]
	ld1w	{ z2.s }, p0/z, [x1, x2, lsl #2]
	str	x3, [sp, #8]                    // 8-byte Folded Spill
	br	x10
.LBB0_3:
	st1w	{ z0.s }, p0, [x0, z1.s, sxtw #2]
	sub	x2, x2, x4
	b	.LBB0_2
.LBB0_4:
	ret
.LJTI0_0:
	.byte	(.LBB0_3-.LBB0_3)>>2
	.byte	(.LBB0_4-.LBB0_3)>>2
"#;

fn count(llvm: &str, asm: &str, architecture: Architecture) -> Counts {
    let listings = Listings { fir: String::new(), llvm: format!("{llvm}{METADATA}"), asm: asm.into() };
    Counter { architecture, vscale: 2, estimator: None }.count(&[site()], &listings).remove(0)
}

fn marked(counts: &Counts, stage: Stage) -> Vec<&str> {
    counts.body(stage).iter().filter(|line| line.index_arithmetic).map(|line| line.text.trim()).collect()
}

#[test]
fn the_vector_version_is_the_main_one() {
    let counts = count(LLVM, X86_64, Architecture::X86_64);
    assert_eq!((counts.versions, counts.vectorized, counts.width, counts.scalable), (2, true, 4, false));
    assert_eq!((counts.elements, counts.ir_instructions), (8.0, 14));
}

#[test]
fn index_arithmetic_is_scalar_feeds_an_address_and_is_no_counter() {
    let counts = count(LLVM, X86_64, Architecture::X86_64);
    assert_eq!(marked(&counts, Stage::Llvm), ["%long = sext i32 %i to i64", "%offset = sub nsw i64 %long, %lb"]);
    assert_eq!((counts.index_ops, counts.subtractions, counts.extensions, counts.truncations), (2, 1, 1, 0));
}

#[test]
fn spills_are_told_from_local_arrays_and_from_those_outside() {
    let counts = count(LLVM, X86_64, Architecture::X86_64);
    assert_eq!((counts.instructions, counts.instructions_per_element, counts.gathers), (5, 0.625, 1));
    assert_eq!((counts.spills, counts.reloads, counts.outer_spills), (2, 2, 1));
}

#[test]
fn scalable_vectors_count_at_the_assumed_length() {
    let counts = count(&LLVM.replace("<4 x", "<vscale x 4 x"), AARCH64, Architecture::AArch64);
    assert_eq!((counts.width, counts.scalable, counts.elements), (4, true, 16.0));
    assert_eq!((counts.instructions, counts.gathers, counts.scatters, counts.spills), (7, 1, 1, 1));
    assert_eq!(marked(&counts, Stage::Asm), ["sub x2, x2, x4"]);
}

#[test]
fn a_loop_with_no_name_is_followed_into_assembly() {
    let without_vector_loop = LLVM.replace("label %wide, label %latch", "label %latch, label %latch");
    let counts = count(&without_vector_loop, X86_64, Architecture::X86_64);
    assert_eq!((counts.vectorized, counts.elements, counts.instructions), (false, 1.0, 2));
}

#[test]
fn a_line_of_another_file_is_not_the_loop() {
    let listings = Listings { llvm: format!("{LLVM}{}", METADATA.replace("k.f90", "k.inc")), ..Listings::default() };
    let counter = Counter { architecture: Architecture::X86_64, vscale: 1, estimator: None };
    assert_eq!(counter.count(&[site()], &listings)[0].versions, 0);
}
