set(calibrate ${PROJECT_SOURCE_DIR}/tools/calibrate)
add_test(NAME Accuracy.NoFamilyIsWorseThanTheManualSays COMMAND ${calibrate}/accuracy.py --check --tmasim $<TARGET_FILE:tmasim>)
add_test(NAME Accuracy.Tools COMMAND /usr/bin/python3 -m pytest -q --noconftest ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(Accuracy.Tools PROPERTIES ENVIRONMENT "TMASIM=$<TARGET_FILE:tmasim>;PYTHONPATH=${calibrate}")
