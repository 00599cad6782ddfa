# find_package(tmasim) defines tmasim::models, the hardware, and tmasim::sim, which adds configs, front ends and reports.
include(CMakeFindDependencyMacro)
find_dependency(Boost 1.74)
find_dependency(fmt)
find_dependency(yaml-cpp)
include(${CMAKE_CURRENT_LIST_DIR}/systemc.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/targets.cmake)
