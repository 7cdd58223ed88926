#pragma once

// Assembly that the products of one patch with a panel of four filters share. r8 to r10 and lr hold
// the sums, which start as the panel's biases and end where r3 pointed. r2 is an offset from each
// filter's weights, r3 an input and r7 a product; r12 is taken.

/// Leaves that register at the panel's weights, and r4 to r6 free.
#define INGOT_OPEN_FOUR_SUMS(panel) \
  ".syntax unified\n"               \
  "push {r4-r7, lr}\n"              \
  "mov r4, r8\n"                    \
  "mov r5, r9\n"                    \
  "mov r6, r10\n"                   \
  "push {r4-r6}\n"                  \
  "mov r12, r3\n"                   \
  "ldm " #panel                     \
  "!, {r4-r7}\n"                    \
  "mov r8, r4\n"                    \
  "mov r9, r5\n"                    \
  "mov r10, r6\n"                   \
  "mov lr, r7\n"                    \
  "adds " #panel ", #16\n"

#define INGOT_ADD_PRODUCT(sum, filter) \
  "ldrsb r7, [" #filter ", r2]\n muls r7, r3, r7\n add " #sum ", r7\n"

/// The first filter is at that register, and the others at r4 to r6.
#define INGOT_ADD_FOUR_PRODUCTS(first) \
  INGOT_ADD_PRODUCT(r8, first)         \
  INGOT_ADD_PRODUCT(r9, r4) INGOT_ADD_PRODUCT(r10, r5) INGOT_ADD_PRODUCT(lr, r6)

#define INGOT_RETURN_FOUR_SUMS \
  "mov r3, r12\n"              \
  "mov r4, r8\n"               \
  "mov r5, r9\n"               \
  "mov r6, r10\n"              \
  "mov r7, lr\n"               \
  "stm r3!, {r4-r7}\n"         \
  "pop {r4-r6}\n"              \
  "mov r8, r4\n"               \
  "mov r9, r5\n"               \
  "mov r10, r6\n"              \
  "pop {r4-r7, pc}\n"
