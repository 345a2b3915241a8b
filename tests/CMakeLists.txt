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
