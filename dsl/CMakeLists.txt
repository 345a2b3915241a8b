file(GLOB sources CONFIGURE_DEPENDS *.cpp gradient/*.cpp lapack/*.cpp rewrite/*.cpp run/*.cpp schedule/*.cpp sparse/*.cpp)
target_sources(eintrain PRIVATE ${sources} kernels/dispatch.cpp)
eintrain_vectorise(run/step.cpp run/functions.cpp gradient/slopes.cpp)

# See run/threads.hpp.
set_source_files_properties(run/threads.cpp TARGET_DIRECTORY eintrain PROPERTIES COMPILE_OPTIONS -fno-sanitize=thread
                            SKIP_PRECOMPILE_HEADERS ON)

# The kernels are compiled once for each instruction set, optimised in every build type.
function(eintrain_kernels name)
    add_library(eintrain_${name} OBJECT kernels/kernels.cpp)
    eintrain_options(eintrain_${name} PORTABLE)
    set_target_properties(eintrain_${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
    target_compile_definitions(eintrain_${name} PRIVATE EINTRAIN_KERNELS=${name}_kernels)
    target_compile_options(eintrain_${name} PRIVATE -O2 -ffp-contract=fast ${ARGN})
    # Unrolled code takes many minutes to compile with these two checks. ASan still sees its accesses.
    target_compile_options(eintrain_${name} PRIVATE -fno-sanitize=undefined -fno-sanitize-address-use-after-scope
                           $<$<CXX_COMPILER_ID:Clang>:-Wno-unused-command-line-argument>)
    target_include_directories(eintrain_${name} PRIVATE ${PROJECT_SOURCE_DIR}/include)
    target_link_libraries(eintrain_${name} PRIVATE xsimd)
    target_sources(eintrain PRIVATE $<TARGET_OBJECTS:eintrain_${name}>)
endfunction()

eintrain_kernels(baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
    target_compile_definitions(eintrain PRIVATE EINTRAIN_X86_KERNELS)
    eintrain_kernels(avx2 -mavx2 -mfma -mno-avx512f)
    if(EINTRAIN_NATIVE)
        include(CheckCXXSymbolExists)
        set(CMAKE_REQUIRED_FLAGS -march=native)
        check_cxx_symbol_exists(__AVX512F__ "" EINTRAIN_MACHINE_HAS_AVX512)
    endif()
    if(EINTRAIN_NATIVE AND NOT EINTRAIN_MACHINE_HAS_AVX512) # they take longest to compile
        set_source_files_properties(kernels/dispatch.cpp TARGET_DIRECTORY eintrain PROPERTIES COMPILE_DEFINITIONS
                                    EINTRAIN_WITHOUT_AVX512)
    else()
        # GCC 12 warns of its own AVX-512 headers.
        eintrain_kernels(avx512 -mfma -mavx512f -mavx512dq -mavx512bw -mavx512vl -mavx512cd -Wno-uninitialized
                         $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
    endif()
endif()
