cmake_minimum_required(VERSION 3.21)
project(eintrain VERSION 0.1.0 LANGUAGES CXX)

option(EINTRAIN_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(EINTRAIN_BUILD_PROGRAMS "Build the command line and the examples" ${PROJECT_IS_TOP_LEVEL})
option(EINTRAIN_BUILD_BENCHMARKS "Build the benchmarks, which need Eigen" OFF)
option(EINTRAIN_NATIVE "Build for this machine alone. The kernels find their vector units either way" OFF)
option(EINTRAIN_WERROR "Make warnings errors" OFF)

if(PROJECT_IS_TOP_LEVEL)
    if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
        set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
    endif()
    string(REPLACE -O3 -O2 CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}") # as fast, and quicker to build
    set(CMAKE_CXX_EXTENSIONS OFF)
    set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
    set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
endif()

find_package(xtensor REQUIRED)
find_package(xtensor-blas REQUIRED)
find_package(xsimd REQUIRED)
find_package(Boost CONFIG REQUIRED)
find_package(fmt REQUIRED)
find_package(TBB CONFIG REQUIRED)
find_package(LAPACK REQUIRED)
find_package(nlohmann_json REQUIRED)

# The options of the project's own targets. PORTABLE leaves out -march=native.
function(eintrain_options target)
    target_compile_features(${target} PUBLIC cxx_std_20)
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wno-missing-field-initializers
                           $<$<BOOL:${EINTRAIN_WERROR}>:-Werror>)
    if(EINTRAIN_NATIVE AND NOT "PORTABLE" IN_LIST ARGN)
        target_compile_options(${target} PRIVATE -march=native)
    endif()
endfunction()

add_library(eintrain STATIC)
add_library(eintrain::eintrain ALIAS eintrain)
eintrain_options(eintrain)
set_target_properties(eintrain PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(eintrain PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(eintrain PUBLIC xtensor Boost::headers fmt::fmt
                      PRIVATE xtensor-blas LAPACK::LAPACK TBB::tbb nlohmann_json::nlohmann_json)
# A project that names no build type still gets a fast library.
target_compile_options(eintrain PRIVATE $<$<CONFIG:>:-O2> $<$<CXX_COMPILER_ID:GNU>:-fno-semantic-interposition>)

target_precompile_headers(eintrain PRIVATE <eintrain/dsl.hpp> <map> <random> <set>)

add_subdirectory(dsl)
add_subdirectory(solvers)

# A unity build, which the lint and the sanitizers use, joins the sources of each folder.
set_target_properties(eintrain PROPERTIES UNITY_BUILD_MODE GROUP)
get_target_property(sources eintrain SOURCES)
list(FILTER sources INCLUDE REGEX "\\.cpp$")
foreach(source IN LISTS sources)
    get_filename_component(folder ${source} DIRECTORY)
    get_filename_component(folder ${folder} NAME)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder})
endforeach()

if(EINTRAIN_BUILD_TESTS)
    enable_testing()
endif()
if(EINTRAIN_BUILD_PROGRAMS)
    add_subdirectory(solvers/cli)
    add_subdirectory(examples)
endif()
if(EINTRAIN_BUILD_TESTS)
    add_subdirectory(tests)
endif()
if(EINTRAIN_BUILD_BENCHMARKS)
    add_subdirectory(tests/bench)
endif()
