find_package(CLI11 REQUIRED)

add_executable(eintrain_cli delimited.cpp fit_command.cpp main.cpp predict_command.cpp stats_command.cpp table.cpp)
eintrain_options(eintrain_cli)
set_target_properties(eintrain_cli PROPERTIES OUTPUT_NAME eintrain)
target_compile_definitions(eintrain_cli PRIVATE EINTRAIN_VERSION="${PROJECT_VERSION}")
target_link_libraries(eintrain_cli PRIVATE eintrain::eintrain CLI11::CLI11 nlohmann_json::nlohmann_json)
