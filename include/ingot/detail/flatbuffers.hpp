#pragma once

// On bare metal, assert() would link printf and the heap. Verification does not rely on it.
#if !defined(FLATBUFFERS_ASSERT) && defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'
#define FLATBUFFERS_ASSERT(condition) static_cast<void>(sizeof(!(condition)))
#endif

#include <flatbuffers/flatbuffers.h>

static_assert(FLATBUFFERS_LITTLEENDIAN, "weights are used where they lie, little-endian");
