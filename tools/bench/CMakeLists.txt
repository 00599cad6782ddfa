if(TMASIM_TESTS)
  add_executable(bare_model bare_model.cpp)
  target_link_libraries(bare_model PRIVATE SystemC::systemc)
endif()
