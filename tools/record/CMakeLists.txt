# It is preloaded into other programs, so it links nothing of the simulator's and exports only its hooks.
add_library(tmasim_record SHARED driver.cpp hooks.cpp recorder.cpp)
target_include_directories(tmasim_record PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(tmasim_record PRIVATE ${CMAKE_DL_LIBS})
# The dlsym hook must end in a jump, not a call, for RTLD_NEXT to see the true caller.
target_compile_options(tmasim_record PRIVATE -O2 -fno-sanitize=all)
target_link_options(tmasim_record PRIVATE -fno-sanitize=all)
set_target_properties(tmasim_record PROPERTIES CXX_VISIBILITY_PRESET hidden LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
install(TARGETS tmasim_record)
