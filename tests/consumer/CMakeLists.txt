# A user's project, which alone is built for its machine. It takes eintrain from the git repository
# EINTRAIN_GIT if that is set, and else from an installation.
cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES CXX)
enable_testing()

if(EINTRAIN_GIT)
    include(FetchContent)
    FetchContent_Declare(eintrain GIT_REPOSITORY ${EINTRAIN_GIT} GIT_TAG ${EINTRAIN_COMMIT})
    FetchContent_MakeAvailable(eintrain)
    if(NOT EINTRAIN_BUILD_TESTS AND (TARGET test_dsl OR TARGET demo))
        message(FATAL_ERROR "a fetched eintrain should build no tests and no examples")
    endif()
else()
    find_package(eintrain 0.1 REQUIRED)
endif()

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE eintrain::eintrain)
target_compile_options(consumer PRIVATE -march=native)
add_test(NAME consumer COMMAND consumer)
