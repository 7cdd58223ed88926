#pragma once

// The code that flatc makes of vocabulary.fbs, for what needs its enums and no more of the schema.

#include "ingot/detail/format/flatbuffers.hpp"
#include "ingot/detail/format/vocabulary_generated.h"
