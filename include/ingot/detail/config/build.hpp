#pragma once

// Keeps apart the code of source files that are compiled for different processors. The linker keeps
// one copy of each inline function, and might keep one with instructions that the other file's
// processor lacks. So every function has INGOT_BUILD in its name, which has a digit for each
// feature that a compiler may use unasked.
//
// `ingot::detail` is thus an alias, and is opened as `ingot::INGOT_DETAIL`. Types that pass between
// such files lie in `ingot` or `ingot::internal`, and mark each of their functions INGOT_PER_BUILD.

#define INGOT_SECOND(first, second, ...) second
#define INGOT_DIGIT_1 ~, 1
#define INGOT_DIGIT_2 ~, 2
#define INGOT_DIGIT_3 ~, 3
#define INGOT_DIGIT_1000000 ~, 1
#define INGOT_DIGIT_OR_0(digit) INGOT_SECOND(digit, 0, ~)
#define INGOT_DIGIT_OF_VALUE(value) INGOT_DIGIT_OR_0(INGOT_DIGIT_##value)
/// A feature macro's value, or 0 if it is not defined.
#define INGOT_DIGIT(feature) INGOT_DIGIT_OF_VALUE(feature)

#define INGOT_PASTE(a, b, c, d, e, f) a##b##c##d##e##f
#define INGOT_JOIN(...) INGOT_PASTE(__VA_ARGS__)
#define INGOT_DIGITS(a, b, c, d, e, f)                                                       \
  INGOT_JOIN(INGOT_DIGIT(a), INGOT_DIGIT(b), INGOT_DIGIT(c), INGOT_DIGIT(d), INGOT_DIGIT(e), \
             INGOT_DIGIT(f))

// clang-format off
#if defined(__x86_64__) || defined(__i386__)
#define INGOT_FEATURES INGOT_JOIN(                                                                 \
  INGOT_DIGITS(__SSE__, __SSE2__, __SSE3__, __SSSE3__, __SSE4_1__, __SSE4_2__),                    \
  INGOT_DIGITS(__POPCNT__, __LZCNT__, __BMI__, __BMI2__, __MOVBE__, __ADX__),                      \
  INGOT_DIGITS(__AVX__, __AVX2__, __FMA__, __F16C__, __AVXVNNI__, __GFNI__),                       \
  INGOT_DIGITS(__AVX512F__, __AVX512CD__, __AVX512BW__, __AVX512DQ__, __AVX512VL__,                \
               __AVX512VNNI__),                                                                    \
  INGOT_DIGITS(__AVX512VBMI__, __AVX512VBMI2__, __AVX512BITALG__, __AVX512VPOPCNTDQ__,             \
               __AVX512FP16__, __AVX512BF16__),                                                    \
  INGOT_DIGITS(__SSE4A__, __FMA4__, __TBM__, __AVXVNNIINT8__, __AVX10_2__, __APX_F__))
#elif defined(__aarch64__)
#define INGOT_FEATURES INGOT_JOIN(__ARM_ARCH,                                                      \
  INGOT_DIGITS(__ARM_NEON, __ARM_FEATURE_ATOMICS, __ARM_FEATURE_RCPC, __ARM_FEATURE_QRDMX,         \
               __ARM_FEATURE_CRC32, __ARM_FEATURE_DOTPROD),                                        \
  INGOT_DIGITS(__ARM_FEATURE_FP16_SCALAR_ARITHMETIC, __ARM_FEATURE_FP16_FML, __ARM_FEATURE_JCVT,   \
               __ARM_FEATURE_COMPLEX, __ARM_FEATURE_PAUTH, __ARM_FEATURE_FRINT),                   \
  INGOT_DIGITS(__ARM_FEATURE_MATMUL_INT8, __ARM_FEATURE_BF16_VECTOR_ARITHMETIC,                    \
               __ARM_FEATURE_SHA3, __ARM_FEATURE_MOPS, __ARM_FEATURE_CSSC, __ARM_FEATURE_AES),     \
  INGOT_DIGIT(__ARM_FEATURE_SVE), INGOT_DIGIT(__ARM_FEATURE_SVE2))
#elif defined(__arm__)
#if defined(__ARM_FP)
#define INGOT_FPU __ARM_FP
#else
#define INGOT_FPU 0
#endif
#define INGOT_FEATURES INGOT_JOIN(__ARM_ARCH, INGOT_FPU,                                           \
  INGOT_DIGITS(__ARM_NEON, __ARM_FEATURE_FMA, __ARM_FEATURE_IDIV, __ARM_FEATURE_DSP,               \
               __ARM_FEATURE_UNALIGNED, __ARM_FEATURE_MVE),                                        \
  INGOT_DIGITS(__ARM_FEATURE_CRC32, __ARM_FEATURE_QRDMX, __ARM_FEATURE_DOTPROD,                    \
               __ARM_FEATURE_FP16_SCALAR_ARITHMETIC, __ARM_FEATURE_COMPLEX,                        \
               __ARM_FEATURE_MATMUL_INT8),                                                         \
  INGOT_DIGIT(__ARM_ARCH_ISA_THUMB), INGOT_DIGIT(__ARM_FEATURE_NUMERIC_MAXMIN))
#elif defined(__riscv)
#define INGOT_FEATURES INGOT_JOIN(                                                                 \
  INGOT_DIGITS(__riscv_mul, __riscv_atomic, __riscv_compressed, __riscv_fdiv, __riscv_vector,      \
               __riscv_zicond),                                                                    \
  INGOT_DIGIT(__riscv_zba), INGOT_DIGIT(__riscv_zbb), INGOT_DIGIT(__riscv_zbs),                    \
  INGOT_DIGIT(__riscv_zcb), INGOT_DIGIT(__riscv_zfa))
#else
#define INGOT_FEATURES 0
#endif
// clang-format on

#define INGOT_PASTE_TWO(a, b) a##b
#define INGOT_JOIN_TWO(a, b) INGOT_PASTE_TWO(a, b)
#if defined(INGOT_KERNELS_APART)
// The optimised file of `ingot_add_model` must take no function from an unoptimised one.
#define INGOT_BUILD INGOT_JOIN_TWO(kernels_, INGOT_FEATURES)
#else
#define INGOT_BUILD INGOT_JOIN_TWO(build_, INGOT_FEATURES)
#endif

#define INGOT_DETAIL INGOT_JOIN_TWO(detail_, INGOT_BUILD)

#define INGOT_TEXT(name) #name
#define INGOT_TEXT_OF(macro) INGOT_TEXT(macro)
#define INGOT_PER_BUILD __attribute__((abi_tag(INGOT_TEXT_OF(INGOT_BUILD))))

namespace ingot {
namespace INGOT_DETAIL {}
namespace detail = INGOT_DETAIL;
}  // namespace ingot
