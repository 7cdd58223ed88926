#pragma once

// INGOT_NAKED marks a function that is all assembly. It has no frame and its arguments are only in
// registers, so no flag may add code to it: not -fstack-protector-all, -finstrument-functions, -pg
// or --coverage.

#if __has_attribute(no_stack_protector)
#define INGOT_UNPROTECTED no_stack_protector
#else
#define INGOT_UNPROTECTED optimize("no-stack-protector")
#endif

#define INGOT_NAKED                                                          \
  __attribute__((naked, noinline, INGOT_UNPROTECTED, no_instrument_function, \
                 no_profile_instrument_function))
