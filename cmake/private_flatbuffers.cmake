# Generated code insists on its own version of FlatBuffers, and firmware often has another. So ours
# is a copy that shares no namespace, macro, include guard or path with any other.

# Writes `destination` only if that changes it, since everything includes these headers.
function(ingot_copy_privately source destination)
  file(READ ${source} text)
  string(REPLACE "#include \"flatbuffers/" "#include \"ingot/detail/flatbuffers/" text "${text}")
  string(REPLACE "namespace flatbuffers" "namespace ingot::INGOT_DETAIL::flatbuffers" text "${text}")
  string(REPLACE "::flatbuffers::" "::ingot::detail::flatbuffers::" text "${text}")
  string(REPLACE "FLATBUFFERS_" "INGOT_FB_" text "${text}")
  # Old releases have these outside their prefix and namespace.
  string(REGEX REPLACE "__supp?ress_ubsan__" "INGOT_FB_SUPPRESS_UBSAN" text "${text}")
  string(REPLACE "IsConstTrue" "IngotIsConstTrue" text "${text}")
  # FlatBuffers takes an Arduino to lack the standard library, which Ingot needs anyway.
  string(REPLACE "ARDUINO" "INGOT_FB_ARDUINO" text "${text}")
  # detail/config/build.hpp explains this namespace.
  string(REPLACE "namespace detail {\nnamespace schema {" "namespace INGOT_DETAIL {\nnamespace schema {"
         text "${text}")
  # The public enums are written by hand.
  string(REPLACE "\"tensor_generated.h\"" "\"ingot/tensor.hpp\"" text "${text}")
  # The verifier of every kind of step takes kilobytes. So detail/format/container.hpp verifies a
  # step's parameters by itself, with `table_of` to tell their type.
  string(REPLACE "VerifyOp(verifier, op(), op_type()) &&" "" text "${text}")
  string(REGEX REPLACE "template<> struct OpTraits<ingot::detail::schema::([A-Za-z0-9]+)>"
         "const \\1* table_of(std::integral_constant<Op, Op::\\1>);\n\\0" text "${text}")
  set(fresh ${PROJECT_BINARY_DIR}/generated/fresh/private.h)
  file(WRITE ${fresh} "// Changed by Ingot's build, which gives FlatBuffers private names.\n${text}")
  file(COPY_FILE ${fresh} ${destination} ONLY_IF_DIFFERENT)
endfunction()

# Copies flatbuffers.h, and the headers that it includes, to where they are found under `root`.
function(ingot_stage_flatbuffers root)
  ingot_find_headers(flatbuffers flatbuffers.h)
  file(MAKE_DIRECTORY ${root}/ingot/detail/flatbuffers)
  set(done)
  set(pending flatbuffers.h)
  while(pending)
    list(POP_FRONT pending header)
    if(NOT header IN_LIST done)
      list(APPEND done ${header})
      set(source ${INGOT_FLATBUFFERS_DIR}/${header})
      set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
      ingot_copy_privately(${source} ${root}/ingot/detail/flatbuffers/${header})
      file(STRINGS ${source} included REGEX "^#include \"flatbuffers/")
      list(TRANSFORM included REPLACE ".*/([^\"]+)\".*" "\\1")
      list(APPEND pending ${included})
    endif()
  endwhile()
endfunction()
