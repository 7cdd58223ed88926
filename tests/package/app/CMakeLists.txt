# A user's project. It takes Ingot from the git repository at INGOT_URL, or else as installed.
cmake_minimum_required(VERSION 3.22)
project(app CXX)

if(INGOT_URL)
  include(FetchContent)
  FetchContent_Declare(ingot GIT_REPOSITORY ${INGOT_URL} GIT_TAG main)
  FetchContent_MakeAvailable(ingot)
else()
  find_package(ingot 0.1 REQUIRED)
endif()

add_executable(app main.cpp)
target_compile_options(app PRIVATE -Wall -Wextra -Wpedantic -Werror)
ingot_add_model(app MODEL face.onnx FLAGS --frame)
