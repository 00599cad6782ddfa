file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/sim/mlir/plugin/")
add_library(tmasim_sim STATIC ${sources})
add_library(tmasim::sim ALIAS tmasim_sim)
target_link_libraries(tmasim_sim PUBLIC tmasim_models yaml-cpp
                      PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json> $<BUILD_INTERFACE:taocpp::pegtl>)

# These run for every access, and gain from unrolling and vectors.
set_source_files_properties(check/byte_set.cpp check/shared_history.cpp check/tile_history.cpp PROPERTIES COMPILE_OPTIONS -O3)

# SystemC's shared library needs the weak sc_main even in a program that only reads configs.
target_link_options(tmasim_sim INTERFACE LINKER:--undefined=sc_main)

file(GLOB configs CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/configs/*.yaml)
tmasim_embed(tmasim_sim configs ${configs})

file(GLOB part_lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(part_list IN LISTS part_lists)
  cmake_path(GET part_list PARENT_PATH part)
  add_subdirectory(${part})
endforeach()
