#pragma once

#if defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'
// On bare metal, assert() would link printf and the heap. Verification does not rely on it.
#if !defined(FLATBUFFERS_ASSERT)
#define FLATBUFFERS_ASSERT(condition) static_cast<void>(sizeof(!(condition)))
#endif
// The same limit in 32 bits. In 64, the verifier calls a library's division for every vector.
#include <flatbuffers/base.h>
#undef FLATBUFFERS_MAX_BUFFER_SIZE
#define FLATBUFFERS_MAX_BUFFER_SIZE 0x7FFFFFFFU
#endif

#include <flatbuffers/flatbuffers.h>

static_assert(FLATBUFFERS_LITTLEENDIAN, "weights are used where they lie, little-endian");
