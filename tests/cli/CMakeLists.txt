add_test(NAME CommandLineAndManual COMMAND /usr/bin/python3 -m pytest -q --confcutdir ${CMAKE_CURRENT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(CommandLineAndManual PROPERTIES
                     ENVIRONMENT "TMASIM=$<TARGET_FILE:tmasim>;PYTHONPATH=${PROJECT_SOURCE_DIR}/tools/calibrate")
