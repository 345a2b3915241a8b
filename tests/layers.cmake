# Includes point only from solvers to formats to dsl. Run with -DROOT=<project> -P.
function(forbid pattern)
    file(GLOB_RECURSE files ${ARGN})
    if(NOT files)
        message(FATAL_ERROR "no files in ${ARGN}")
    endif()
    foreach(file IN LISTS files)
        file(STRINGS ${file} found REGEX "#include.*(${pattern})")
        if(found)
            message(SEND_ERROR "${file}: ${found}")
        endif()
    endforeach()
endfunction()

forbid("formats|solvers" ${ROOT}/include/eintrain/dsl/* ${ROOT}/include/eintrain/dsl.hpp ${ROOT}/dsl/*)
forbid("solvers" ${ROOT}/include/eintrain/formats/* ${ROOT}/include/eintrain/formats.hpp ${ROOT}/solvers/formats/*)
# BLAS and SIMD stay behind the notation, and out of users' files.
forbid("xflens|xtensor-blas|xsimd|tbb|\\.\\./dsl" ${ROOT}/include/* ${ROOT}/solvers/*)
