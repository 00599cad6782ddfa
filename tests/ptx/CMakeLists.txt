add_library(fake_cuda_driver SHARED recorder/fake_driver.cpp)
set_target_properties(fake_cuda_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_executable(recorded_client recorder/client.cpp)
target_link_libraries(recorded_client PRIVATE ${CMAKE_DL_LIBS})
# They stand for a user's program and NVIDIA's driver, and call each other through loosely typed pointers as those do.
foreach(stand_in fake_cuda_driver recorded_client)
  target_compile_options(${stand_in} PRIVATE -fno-sanitize=all)
  target_link_options(${stand_in} PRIVATE -fno-sanitize=all)
endforeach()
add_dependencies(ptx_tests recorded_client fake_cuda_driver tmasim_record)

add_test(NAME FrontDoors COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/front_doors.py ${PROJECT_BINARY_DIR})
set_tests_properties(FrontDoors PROPERTIES LABELS unit)
