if(TMASIM_TESTS)
  add_executable(bench_check main.cpp)
  target_link_libraries(bench_check PRIVATE tmasim_sim)
endif()
