cmake_minimum_required(VERSION 3.26)
project(xbench LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module Development.SABIModule)
find_package(nanobind CONFIG REQUIRED)

file(GLOB_RECURSE CORE_SOURCES CONFIGURE_DEPENDS emulator/*.cpp)

# With nanobind's runtime in a package of its own, one build serves every Python.
# NOMINSIZE: nanobind would otherwise optimise the interpreter for size.
nanobind_add_module(_core NOMINSIZE BACKEND_MODULE nanobind_backend ${CORE_SOURCES})
target_include_directories(_core PRIVATE emulator emulator/abi)
target_compile_options(_core PRIVATE -Wall -Wextra -Wno-psabi)  # no vector is passed across a library's edge
# Parsing these again for each file would take a third of the build.
target_precompile_headers(_core PRIVATE
    <algorithm> <array> <bit> <bitset> <cmath> <deque> <functional> <map> <memory> <optional> <span> <sstream>
    <stdexcept> <string> <unordered_map> <variant> <vector>)
# GCC would otherwise merge the handlers' jumps into one, which the host cannot predict.
set_source_files_properties(emulator/riscv/interpreter.cpp PROPERTIES
    COMPILE_OPTIONS "$<$<CXX_COMPILER_ID:GNU>:-fno-gcse;-fno-crossjumping;-fno-lto>")

find_package(Threads REQUIRED)
target_link_libraries(_core PRIVATE Threads::Threads)
# An instruction's way leads through many small functions in several files.
include(CheckIPOSupported)
check_ipo_supported(RESULT HAS_IPO)
set_target_properties(_core PROPERTIES INTERPROCEDURAL_OPTIMIZATION_RELEASE ${HAS_IPO})

# Unoptimised, since the build takes longer than the tests that use it.
option(XBENCH_SANITIZE "Stop at the first bad access, undefined behaviour or misuse of the standard library")
if(XBENCH_SANITIZE)
    target_compile_definitions(_core PRIVATE _GLIBCXX_ASSERTIONS)
    target_compile_options(_core PRIVATE -O0 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all)
    target_link_options(_core PRIVATE -fsanitize=address,undefined)
endif()

install(TARGETS _core LIBRARY DESTINATION xbench/emu)

# An editable install finds the pinned headers among the sources. Without pip, the Makefile fetches them.
if(SKBUILD_STATE)
    execute_process(COMMAND ${Python_EXECUTABLE} ${CMAKE_SOURCE_DIR}/tools/fetch_headers.py COMMAND_ERROR_IS_FATAL ANY)
endif()

# A checkout has these where xbench finds them.
if(SKBUILD_STATE STREQUAL "wheel")
    install(DIRECTORY conf kernels DESTINATION xbench/bundled PATTERN __pycache__ EXCLUDE)
    install(DIRECTORY src/xbench/emu/pinned DESTINATION xbench/emu)
    install(DIRECTORY emulator/abi DESTINATION xbench/bundled/emulator)
endif()
