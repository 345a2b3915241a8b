find_package(Catch2 REQUIRED)

add_library(eintrain_test_main STATIC main.cpp)
target_include_directories(eintrain_test_main PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(eintrain_test_main PUBLIC eintrain::eintrain
                      $<IF:$<VERSION_LESS:${Catch2_VERSION},3>,Catch2::Catch2,Catch2::Catch2WithMain>)
eintrain_options(eintrain_test_main)

# One program for each folder of tests.
function(eintrain_test folder)
    file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
    add_executable(test_${folder} ${sources})
    eintrain_options(test_${folder})
    target_link_libraries(test_${folder} PRIVATE eintrain_test_main)
    add_test(NAME ${folder} COMMAND test_${folder})
endfunction()

eintrain_test(dsl)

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
