cmake_minimum_required(VERSION 3.22)
project(ingot VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

add_library(ingot_warnings INTERFACE)
target_compile_options(ingot_warnings INTERFACE -Wall -Wextra -Wshadow -Wno-missing-field-initializers -Werror)

find_program(INGOT_FLATC flatc REQUIRED)
set(generated ${PROJECT_BINARY_DIR}/generated)
set(schemas ${PROJECT_SOURCE_DIR}/include/ingot/vocabulary.fbs ${PROJECT_SOURCE_DIR}/include/ingot/plan.fbs)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${schemas})
execute_process(COMMAND ${INGOT_FLATC} --cpp --scoped-enums -o ${generated}/fresh ${schemas} COMMAND_ERROR_IS_FATAL ANY)
foreach(header vocabulary_generated.h plan_generated.h)
  configure_file(${generated}/fresh/${header} ${generated}/include/ingot/${header} COPYONLY)
endforeach()

add_library(ingot_interpreter INTERFACE)
add_library(ingot::ingot ALIAS ingot_interpreter)
target_include_directories(ingot_interpreter INTERFACE include)
target_include_directories(ingot_interpreter SYSTEM INTERFACE ${generated}/include)

add_subdirectory(tools/compiler)
