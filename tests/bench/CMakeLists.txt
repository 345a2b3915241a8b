find_package(Eigen3 REQUIRED NO_MODULE)

# Each is a user's target: it alone needs -march=native, which the baselines get with -O3.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX compile_time)
foreach(source IN LISTS sources)
    get_filename_component(name ${source} NAME_WE)
    add_executable(bench_${name} ${source})
    eintrain_options(bench_${name})
    target_compile_options(bench_${name} PRIVATE -O3 -march=native -ffp-contract=fast)
    target_link_libraries(bench_${name} PRIVATE eintrain::eintrain xtensor-blas xsimd Eigen3::Eigen)
endforeach()
