add_library(ingot_files STATIC
  camera_frame.cpp file.cpp npy.cpp npy_header.cpp picture.cpp picture_format.cpp samples.cpp stb_image.cpp)
target_include_directories(ingot_files PUBLIC ${PROJECT_SOURCE_DIR}/tools)
target_link_libraries(ingot_files PUBLIC ingot_back_end PRIVATE ingot_stb ingot_warnings ingot_quick_build)
# Pictures are resized for calibration too, which must give one plan on every host.
target_compile_options(ingot_files PRIVATE -ffp-contract=off)
set_target_properties(ingot_files PROPERTIES POSITION_INDEPENDENT_CODE ON)
# stb is not held to UndefinedBehaviorSanitizer: its decoders shift signed values freely.
set_source_files_properties(stb_image.cpp PROPERTIES COMPILE_OPTIONS "-w;-fno-sanitize=undefined")
