cmake_minimum_required(VERSION 3.18)
project(xbench LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)

set(EMU ${CMAKE_CURRENT_SOURCE_DIR}/src/xbench/devices/emu)
file(GLOB_RECURSE CORE_SOURCES CONFIGURE_DEPENDS ${EMU}/core/*.cpp)

# NOMINSIZE: nanobind would otherwise optimise the interpreter for size.
nanobind_add_module(_core NOMINSIZE ${CORE_SOURCES})
target_include_directories(_core PRIVATE ${EMU}/core ${EMU}/abi)
target_compile_options(_core PRIVATE -Wall -Wextra)
# GCC would otherwise merge the handlers' jumps into one, which the host cannot predict.
set_source_files_properties(${EMU}/core/riscv/interpreter.cpp PROPERTIES
    COMPILE_OPTIONS "$<$<CXX_COMPILER_ID:GNU>:-fno-gcse;-fno-crossjumping>")

install(TARGETS _core LIBRARY DESTINATION xbench/devices/emu)

# An editable install reads the bundled workspace from the checkout instead.
if(NOT SKBUILD_STATE STREQUAL "editable")
    install(DIRECTORY conf kernels DESTINATION xbench/bundled PATTERN __pycache__ EXCLUDE)
endif()
