#pragma once

// Ingot's own copy of FlatBuffers, which cmake/private_flatbuffers.cmake makes. Its namespace is
// ingot::detail::flatbuffers, and its macros start with INGOT_FB_.

#include "ingot/detail/config/build.hpp"

#if !defined(__linux__)
// On bare metal, assert() would link printf and the heap. Verification does not rely on it.
#define INGOT_FB_ASSERT(condition) static_cast<void>(sizeof(!(condition)))
#endif
// Otherwise it includes <unistd.h> to find out, for a parser that is not here.
#define INGOT_FB_LOCALE_INDEPENDENT 0

#include "ingot/detail/flatbuffers/base.h"

// The same limit in 32 bits. In 64, the verifier calls a library's division for every vector.
#undef INGOT_FB_MAX_BUFFER_SIZE
#define INGOT_FB_MAX_BUFFER_SIZE 0x7FFFFFFFU

#include "ingot/detail/flatbuffers/flatbuffers.h"

static_assert(INGOT_FB_LITTLEENDIAN, "weights are used where they lie, little-endian");

#if defined(INGOT_OWN_CODE)
// Not for users, to whom `using namespace ingot` would then make their own FlatBuffers ambiguous.
namespace ingot {
namespace flatbuffers = detail::flatbuffers;
}
#endif
