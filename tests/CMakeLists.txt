find_package(Catch2 REQUIRED)
set(EINTRAIN_TEST_FILTER "" CACHE STRING "Which test cases to run, as Catch2 takes it")

add_library(eintrain_test_main STATIC main.cpp)
target_include_directories(eintrain_test_main PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(eintrain_test_main PUBLIC eintrain::eintrain
                      $<IF:$<VERSION_LESS:${Catch2_VERSION},3>,Catch2::Catch2,Catch2::Catch2WithMain>)
eintrain_options(eintrain_test_main)

# One program for each folder of tests.
function(eintrain_test folder)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
    add_executable(test_${folder} ${sources} ${ARGN})
    eintrain_options(test_${folder})
    if(NOT DEFINED CMAKE_UNITY_BUILD)
        set_target_properties(test_${folder} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 6)
    endif()
    target_link_libraries(test_${folder} PRIVATE eintrain_test_main)
    # The library is optimised. Doing as much for the tests would double their build time.
    target_compile_options(test_${folder} PRIVATE $<IF:$<CONFIG:Release>,-O1,-O0>)
    add_test(NAME ${folder} COMMAND test_${folder} ${EINTRAIN_TEST_FILTER})
endfunction()

eintrain_test(dsl)
# Without optimisation, GCC 15 takes the address of a static nest's temporaries for a read of them.
target_compile_options(test_dsl PRIVATE $<$<AND:$<CXX_COMPILER_ID:GNU>,$<CONFIG:Debug>>:-Wno-maybe-uninitialized>)
eintrain_test(formats)
eintrain_test(solvers)
if(TARGET eintrain_tables)
    eintrain_test(readers)
    target_link_libraries(test_readers PRIVATE eintrain_tables)
    target_compile_definitions(test_readers PRIVATE EINTRAIN_TESTS="${CMAKE_CURRENT_SOURCE_DIR}")
endif()

# Each file of `hosts` is a program with settings of its own.
foreach(host blas xsimd)
    add_executable(test_${host} hosts/${host}.cpp)
    eintrain_options(test_${host})
    target_link_libraries(test_${host} PRIVATE eintrain_test_main xsimd)
    add_test(NAME host_${host} COMMAND test_${host})
endforeach()
target_compile_options(test_xsimd PRIVATE -march=native $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
set(openmp_blas /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/openblas-openmp)
if(EXISTS ${openmp_blas} AND NOT CMAKE_PREFIX_PATH)
    add_test(NAME host_openmp COMMAND ${CMAKE_COMMAND} -E env LD_LIBRARY_PATH=${openmp_blas} $<TARGET_FILE:test_blas>)
endif()

# With Clang: ./dev fuzz
if(TARGET eintrain_tables AND CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
    add_executable(fuzz EXCLUDE_FROM_ALL fuzz.cpp)
    target_link_libraries(fuzz PRIVATE eintrain_tables -fsanitize=fuzzer)
endif()

# The examples in the docs.
file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md
     ${PROJECT_SOURCE_DIR}/docs/tutorials/*.md)
add_custom_command(OUTPUT docs.cpp DEPENDS ${pages} docs/extract.cmake VERBATIM
                   COMMAND ${CMAKE_COMMAND} "-DPAGES=${pages}" -DOUTPUT=docs.cpp
                           -P ${CMAKE_CURRENT_SOURCE_DIR}/docs/extract.cmake)
eintrain_test(docs ${CMAKE_CURRENT_BINARY_DIR}/docs.cpp)

add_executable(numpy_exchange numpy/exchange.cpp)
eintrain_options(numpy_exchange)
target_link_libraries(numpy_exchange PRIVATE eintrain::eintrain)
add_test(NAME numpy COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/numpy/check.sh $<TARGET_FILE:numpy_exchange>)

add_test(NAME layers COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -P ${CMAKE_CURRENT_SOURCE_DIR}/layers.cmake)
if(TARGET eintrain_cli)
    file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/cli)
    add_test(NAME cli COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/cli/check.sh $<TARGET_FILE:eintrain_cli>
             WORKING_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/cli)
    add_test(NAME docs_commands COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/docs/commands.sh $<TARGET_FILE:eintrain_cli>)
endif()
if(TARGET eintrain_cli AND EINTRAIN_INSTALL AND NOT EINTRAIN_NATIVE)
    find_program(EINTRAIN_SHLIBDEPS dpkg-shlibdeps)
    foreach(way install deb)
        if(way STREQUAL "install" OR (EINTRAIN_SHLIBDEPS AND NOT CMAKE_PREFIX_PATH))
            add_test(NAME ${way} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/consumer/check.sh ${PROJECT_BINARY_DIR} ${way}
                     -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER} "-DCMAKE_PREFIX_PATH=${CMAKE_PREFIX_PATH}")
        endif()
    endforeach()
endif()

# The programs that must not compile, under one compiler.
function(eintrain_compile_fail name compiler)
    set(includes "$<REMOVE_DUPLICATES:$<TARGET_PROPERTY:eintrain_test_main,INCLUDE_DIRECTORIES>>")
    add_test(NAME ${name}
             COMMAND ${CMAKE_COMMAND} -DCOMPILER=${compiler} "-DFLAGS=-I$<JOIN:${includes},;-I>"
                     -DSCRATCH=${CMAKE_CURRENT_BINARY_DIR}/${name}
                     -P ${CMAKE_CURRENT_SOURCE_DIR}/compile_fail/check.cmake)
endfunction()

eintrain_compile_fail(compile_fail ${CMAKE_CXX_COMPILER})
find_program(EINTRAIN_CLANG clang++-16)
if(EINTRAIN_CLANG AND NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
    eintrain_compile_fail(compile_fail_clang ${EINTRAIN_CLANG})
endif()
