file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(tmasim ${sources})
target_link_libraries(tmasim PRIVATE tmasim_sim CLI11::CLI11 nlohmann_json::nlohmann_json)
# Parsing options takes no measurable time, and CLI11 is slow to optimise.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0 COMPILE_DEFINITIONS TMASIM_VERSION="${PROJECT_VERSION}")
