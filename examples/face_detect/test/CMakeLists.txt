# These run on every Linux target. tests/vision/test_face_detect.py adds more on the host.

if(INGOT_TARGET)
  set(target_flag --target ${INGOT_TARGET})
endif()
cmake_path(GET CMAKE_CURRENT_SOURCE_DIR PARENT_PATH example)

add_test(NAME face_detect_compile COMMAND ${INGOT_COMMAND} compile ${example}/demo_face.onnx
         -o demo_face.plan ${target_flag})
set_tests_properties(face_detect_compile PROPERTIES FIXTURES_SETUP demo_face_plan)

add_test(NAME face_detect_program COMMAND face_detect demo_face.plan ${example}/astronaut.jpg
         --smallest-face 64)
set_tests_properties(face_detect_program PROPERTIES PASS_REGULAR_EXPRESSION "faces: 1,")

add_executable(test_face_detect detector_test.cpp)
target_compile_definitions(test_face_detect PRIVATE
  PLAN="${CMAKE_CURRENT_BINARY_DIR}/demo_face.plan" PICTURE="${example}/astronaut.jpg")
target_link_libraries(test_face_detect PRIVATE face_detect_parts ingot_test_main ingot_quick_build)
add_test(NAME face_detect_detector COMMAND test_face_detect)

set_tests_properties(face_detect_program face_detect_detector PROPERTIES
                     FIXTURES_REQUIRED demo_face_plan)
