#pragma once

// The inner loop of convolutions: patches of bytes through every panel of four filters, 16 depths
// at a time, in 10 instructions for 64 products. The loop is tail-predicated, so it reads nothing
// past a patch. It is in assembly because GCC 12 does not write such loops.

#include "ingot/detail/kernels/cortex_m/im2col_conv.hpp"
#include "ingot/detail/kernels/cortex_m/naked.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {
namespace cortex_m {

/// r0, r2, r4 and r6 sums, r1 weights, r3 output, r5 filters left, r7 boost, r8 depth, r9 the
/// patch, r10 offset, r11 shift, r12 inputs; q0 inputs, q1 weights, q2 results, q3 multipliers,
/// q4 and q5 the bounds.
INGOT_NAKED inline void multiply_patches(const ByteGemm* /*gemm*/) {
  asm(R"(
    push {r4-r11, lr}
    vpush {d8-d11}
    ldm r0, {r1-r12, lr}
    push {r1-r6}
    vdup.32 q4, r12
    vdup.32 q5, lr
1:  ldm sp, {r1, r3, r5}
    b 3f
2:  vstrb.32 q2, [r3], #4
3:  ldm r1!, {r0, r2, r4, r6}
    vldrw.u32 q3, [r1], #16
    mov r12, r9
    dlstp.8 lr, r8
4:  vldrb.u8 q0, [r12], #16
    .irp sum, r0, r2, r4, r6
      vldrb.u8 q1, [r1], #16
      vmlava.s8 \sum, q0, q1
    .endr
    letp lr, 4b
    vmov q2[2], q2[0], r0, r4
    vmov q2[3], q2[1], r2, r6
    cbnz r7, 7f
5:  vmulh.s32 q2, q2, q3
    vadd.i32 q2, q2, r10
    vshl.s32 q2, r11
    vmax.s32 q2, q2, q4
    vmin.s32 q2, q2, q5
    subs r5, #4
    bgt 2b
    adds r5, #4
    vctp.32 r5
    vpst
    vstrbt.32 q2, [r3]
6:  ldm sp, {r0-r5}
    add r1, r1, r4
    add r9, r9, r5
    subs r3, #1
    stm sp, {r0-r3}
    bne 1b
    add sp, #24
    vpop {d8-d11}
    pop {r4-r11, pc}
7:  cmp r7, #32
    beq 8f
    vshl.u32 q2, r7
    b 5b
8:  vctp.32 r5
    vpst
    vstrwt.32 q2, [r3], #16
    subs r5, #4
    bgt 3b
    b 6b
  )");
}

}  // namespace cortex_m
}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
