file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(tmasim_models STATIC ${sources})
add_library(tmasim::models ALIAS tmasim_models)
target_compile_features(tmasim_models PUBLIC cxx_std_20)
target_include_directories(tmasim_models PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
target_link_libraries(tmasim_models PUBLIC SystemC::systemc Boost::headers fmt::fmt)
# These run for every request or element, and gain from unrolling and vectors.
set_source_files_properties(memory/lane_patterns.cpp memory/memory_system.cpp memory/reduce.cpp nvidia/tma_engine.cpp
                            PROPERTIES COMPILE_OPTIONS -O3)
# Vector maxima and bit counts, which every x86 processor has had since about 2010.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  target_compile_options(tmasim_models PUBLIC $<BUILD_INTERFACE:-march=x86-64-v2>)
endif()
