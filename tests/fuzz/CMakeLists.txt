# Each NAME_fuzzer.cpp is a libFuzzer program, which tools/fuzz builds and runs.
if(NOT TMASIM_SANITIZE OR NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  return()
endif()
# Coverage of sim/ alone guides the fuzzers, so that the models keep their speed in the unit tests.
target_compile_options(tmasim_sim PRIVATE -fsanitize=fuzzer-no-link)
file(GLOB fuzzers CONFIGURE_DEPENDS *_fuzzer.cpp)
foreach(source IN LISTS fuzzers)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source} entry.cpp)
  target_link_libraries(${name} PRIVATE tmasim_sim)
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
endforeach()
