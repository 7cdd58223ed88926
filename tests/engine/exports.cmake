# Fails unless OBJECT defines ENTRY and no other global symbol, which the linker might otherwise
# choose for code that runs on an older CPU.
execute_process(COMMAND ${NM} --defined-only --extern-only --format=posix ${OBJECT}
                OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
if(NOT symbols MATCHES "^${ENTRY} T [^\n]*\n$")
  message(FATAL_ERROR "${OBJECT} should export only ${ENTRY}, but exports:\n${symbols}")
endif()
