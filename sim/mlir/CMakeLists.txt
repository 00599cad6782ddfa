# The plug-in that parses MLIR. It uses MLIR's C interface, whose headers compile in a moment.
find_library(TMASIM_MLIR_LIBRARY libMLIR.so.22.1 HINTS ${MLIR_ROOT} /usr/lib/llvm-22 PATH_SUFFIXES lib)
if(TMASIM_MLIR_LIBRARY)
  cmake_path(GET TMASIM_MLIR_LIBRARY PARENT_PATH mlir_libraries)
  cmake_path(GET mlir_libraries PARENT_PATH mlir_prefix)
endif()
set(mlir_found OFF)
if(EXISTS ${mlir_prefix}/include/mlir-c/IR.h AND EXISTS ${mlir_libraries}/libLLVM.so)
  set(mlir_found ON)
endif()

option(TMASIM_MLIR "Build the MLIR plug-in" ${mlir_found})
if(NOT TMASIM_MLIR)
  return()
endif()
if(NOT mlir_found)
  message(FATAL_ERROR "MLIR 22 was not found: install libmlir-22-dev and llvm-22-dev, or set MLIR_ROOT")
endif()

set(interfaces ${mlir_libraries}/libMLIRCAPIRegisterEverything.a ${mlir_libraries}/libMLIRCAPIIR.a)

add_library(tmasim_mlir MODULE plugin/parse.cpp plugin/types.cpp)
target_include_directories(tmasim_mlir PRIVATE ${PROJECT_SOURCE_DIR})
target_include_directories(tmasim_mlir SYSTEM PRIVATE ${mlir_prefix}/include)
target_link_libraries(tmasim_mlir PRIVATE ${interfaces} ${TMASIM_MLIR_LIBRARY} ${mlir_libraries}/libLLVM.so)
target_link_options(tmasim_mlir PRIVATE LINKER:--gc-sections LINKER:--no-undefined)
set_target_properties(tmasim_mlir PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} INSTALL_RPATH ${mlir_libraries})
include(GNUInstallDirs)
install(TARGETS tmasim_mlir LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})

# Whatever links the library finds the plug-in through its run path.
add_dependencies(tmasim_sim tmasim_mlir)
target_link_options(tmasim_sim INTERFACE "$<BUILD_INTERFACE:LINKER:-rpath,${PROJECT_BINARY_DIR}>")
