add_executable(test_v4l2 mock_camera.cpp v4l2_test.cpp)
target_link_libraries(test_v4l2 PRIVATE face_recognise_sources ingot_test_main ingot_quick_build)
add_test(NAME face_recognise_v4l2 COMMAND test_v4l2)

if(NOT CMAKE_CROSSCOMPILING)
  # tests/examples/test_face_recognise.py loads these into the program.
  add_library(preloaded_camera MODULE mock_camera.cpp preloaded_camera.cpp)
  add_library(preloaded_counter MODULE preloaded_counter.cpp)
  target_link_libraries(preloaded_camera PRIVATE ingot_warnings ingot_quick_build)
  target_link_libraries(preloaded_counter PRIVATE ingot_warnings)
elseif(INGOT_TARGET STREQUAL aarch64 AND CMAKE_CROSSCOMPILING_EMULATOR)
  add_test(NAME face_recognise_emulated WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
           COMMAND ${INGOT_PYTHON} -m pytest tests/examples/test_face_recognise.py -k on_any_board)
  list(JOIN CMAKE_CROSSCOMPILING_EMULATOR " " emulator)
  set(environment INGOT=${INGOT_COMMAND} INGOT_ON_BOARD=$<TARGET_FILE:face_recognise>
                  INGOT_EMULATOR=${emulator} INGOT_TARGET=${INGOT_TARGET})
  set_tests_properties(face_recognise_emulated PROPERTIES ENVIRONMENT "${environment}")
endif()
