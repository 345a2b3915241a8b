find_package(CLI11 REQUIRED)

# The readers of tables are a library of their own, for the tests.
file(GLOB sources CONFIGURE_DEPENDS tables/*.cpp)
add_library(eintrain_tables STATIC ${sources})
eintrain_options(eintrain_tables)
target_link_libraries(eintrain_tables PUBLIC eintrain::eintrain)

file(GLOB sources CONFIGURE_DEPENDS main.cpp commands/*.cpp report/*.cpp)
add_executable(eintrain_cli ${sources})
eintrain_options(eintrain_cli)
set_target_properties(eintrain_cli PROPERTIES OUTPUT_NAME eintrain)
set_source_files_properties(main.cpp PROPERTIES COMPILE_DEFINITIONS EINTRAIN_VERSION="${PROJECT_VERSION}")
target_link_libraries(eintrain_cli PRIVATE eintrain_tables CLI11::CLI11 nlohmann_json::nlohmann_json)
if(NOT DEFINED CMAKE_UNITY_BUILD)
    set_target_properties(eintrain_tables eintrain_cli PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endif()
