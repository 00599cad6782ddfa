# The Python package, which also holds the logic of `tmasim sweep`. It is built if Python's headers and pybind11 are
# there, and can be imported from the build folder's python/.
if(NOT DEFINED Python_ROOT_DIR AND NOT DEFINED ENV{VIRTUAL_ENV} AND NOT DEFINED ENV{CONDA_PREFIX})
  # The system's Python is the one that sees the system's packages.
  set(Python_ROOT_DIR /usr)
endif()
find_package(Python 3.10 QUIET COMPONENTS Interpreter Development.Module)
if(Python_FOUND)
  find_package(pybind11 CONFIG QUIET)
endif()
option(TMASIM_PYTHON "Build the Python package and sweeps" ${pybind11_FOUND})
if(NOT TMASIM_PYTHON)
  return()
endif()
if(NOT pybind11_FOUND)
  message(FATAL_ERROR "The Python package needs Python 3.10 or later with its headers, and pybind11 "
                      "(on Debian: python3-dev and pybind11-dev)")
endif()

set(package ${PROJECT_BINARY_DIR}/python/tmasim)
Python_add_library(tmasim_python MODULE WITH_SOABI module.cpp)
target_link_libraries(tmasim_python PRIVATE tmasim_sim pybind11::headers)
target_compile_definitions(tmasim_python PRIVATE TMASIM_VERSION="${PROJECT_VERSION}")
# The bindings take no measurable time, and are slow to optimise.
target_compile_options(tmasim_python PRIVATE -O0)
set_target_properties(tmasim_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package}
                                               CXX_VISIBILITY_PRESET hidden PYTHON ${Python_EXECUTABLE})

file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/tmasim *.py *.pyi *.typed)
foreach(file IN LISTS files)
  configure_file(tmasim/${file} ${package}/${file} COPYONLY)
endforeach()
set_property(SOURCE ${PROJECT_SOURCE_DIR}/tools/cli/sweep_command.cpp TARGET_DIRECTORY tmasim
             PROPERTY COMPILE_DEFINITIONS TMASIM_DEFAULT_PYTHON="${Python_EXECUTABLE}")
add_dependencies(tmasim tmasim_python)
