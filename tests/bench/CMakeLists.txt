find_package(Eigen3 REQUIRED NO_MODULE)

# Each is a user's target: it alone needs -march=native, which the baselines get with -O3.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX compile_time)
add_custom_target(benchmarks)
foreach(source IN LISTS sources)
    get_filename_component(name ${source} NAME_WE)
    add_executable(bench_${name} EXCLUDE_FROM_ALL ${source})
    add_dependencies(benchmarks bench_${name})
    eintrain_options(bench_${name})
    target_compile_options(bench_${name} PRIVATE -O3 -march=native -ffp-contract=fast)
    target_link_libraries(bench_${name} PRIVATE eintrain::eintrain LAPACK::LAPACK xtensor-blas xsimd Eigen3::Eigen)
endforeach()

# GCC 12 warns of its own AVX-512 headers, as Eigen and xsimd use them.
set_source_files_properties(nests.cpp pairs.cpp small.cpp PROPERTIES COMPILE_OPTIONS
                            $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)

# For clang-tidy.
add_library(bench_compile_time OBJECT EXCLUDE_FROM_ALL compile_time.cpp)
target_link_libraries(bench_compile_time PRIVATE eintrain::eintrain)
