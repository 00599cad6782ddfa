# Each test_*.py here and in ../views is one CTest test.
if(NOT TARGET tmasim_python)
  message(WARNING "The Python package is not being built, so neither it, sweeps nor the pictures will be tested")
  return()
endif()
get_target_property(python tmasim_python PYTHON)
file(GLOB_RECURSE scripts CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/tests test_*.py ../views/test_*.py)
foreach(script IN LISTS scripts)
  add_test(NAME ${script} COMMAND ${python} -m pytest -q ${PROJECT_SOURCE_DIR}/tests/${script})
  set_tests_properties(${script} PROPERTIES TIMEOUT 600 LABELS python
                       ENVIRONMENT "PYTHONPATH=${PROJECT_BINARY_DIR}/python;PYTHONDONTWRITEBYTECODE=1")
endforeach()
