// Never compiles: its error names the `ingot compile --target` that suits the compiler's flags.

#if defined(INGOT_PORTABLE)
#error processor is portable
#elif defined(__AVX512BW__) && defined(__AVX512DQ__) && defined(__AVX512VL__)
#error processor is avx512
#elif defined(__AVX2__) && defined(__FMA__)
#error processor is avx2
#elif defined(__SSE2__)
#error processor is sse2
#elif defined(__aarch64__) && defined(__ARM_FEATURE_DOTPROD)
#error processor is aarch64-dotprod
#elif defined(__aarch64__)
#error processor is aarch64
#elif defined(__ARM_NEON)
#error processor is armv7
#elif defined(__ARM_FEATURE_MVE)
#error processor is cortex-m55
#elif defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'
#if !defined(__ARM_FEATURE_DSP)
#error processor is cortex-m0
#elif __ARM_ARCH >= 8
#error processor is cortex-m33
#elif defined(__ARM_FP) && (__ARM_FP & 8) != 0
#error processor is cortex-m7
#else
#error processor is cortex-m4
#endif
#else
#error unknown
#endif
