# A user's project: it takes the library by add_subdirectory, and alone is built for its machine.
cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES CXX)
enable_testing()

add_subdirectory(../.. eintrain)
if(NOT WITH_TESTS AND (TARGET test_dsl OR TARGET demo))
    message(FATAL_ERROR "add_subdirectory should build no tests and no examples")
endif()

# The unrolled kernels take many minutes to compile with these two checks. ASan still sees their accesses.
foreach(set baseline avx2 avx512)
    if(TARGET eintrain_${set})
        target_compile_options(eintrain_${set} PRIVATE -fno-sanitize=undefined -fno-sanitize-address-use-after-scope)
    endif()
endforeach()

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE eintrain::eintrain)
target_compile_options(consumer PRIVATE -march=native)
add_test(NAME consumer COMMAND consumer)
