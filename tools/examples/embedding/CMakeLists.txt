# A project of someone else's that uses an installed tmasim. docs/embedding.md says how to build it.
cmake_minimum_required(VERSION 3.25)
project(embedding LANGUAGES C CXX)

if(NOT TARGET tmasim::sim)
  find_package(tmasim 0.1 REQUIRED)
endif()

add_executable(platform platform.cpp)
target_link_libraries(platform PRIVATE tmasim::sim)

add_executable(run_trace run_trace.cpp)
target_link_libraries(run_trace PRIVATE tmasim::sim)
