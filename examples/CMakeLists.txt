# Each example checks its own result, so the tests run them all.
function(eintrain_example name)
    cmake_parse_arguments(PARSE_ARGV 1 example "" "" "SOURCES;TEST_WITH")
    add_executable(${name} ${example_SOURCES})
    eintrain_options(${name})
    target_link_libraries(${name} PRIVATE eintrain::eintrain)
    if(EINTRAIN_BUILD_TESTS)
        add_test(NAME example_${name} COMMAND ${name} ${example_TEST_WITH})
    endif()
endfunction()

file(GLOB sources CONFIGURE_DEPENDS *.cpp gradients/*.cpp variants/*.cpp)
foreach(source IN LISTS sources)
    get_filename_component(name ${source} NAME_WE)
    eintrain_example(${name} SOURCES ${source})
endforeach()

file(GLOB sources CONFIGURE_DEPENDS papers/*.cpp)
eintrain_example(papers SOURCES ${sources} TEST_WITH . quick)
target_compile_options(papers PRIVATE $<$<CONFIG:Release>:-O3>) # for the finite elements
