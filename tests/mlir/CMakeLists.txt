# Without the plug-in there is one thing to test: that the error says how to get it.
target_compile_definitions(mlir_tests PRIVATE TMASIM_HAS_MLIR=$<BOOL:${TMASIM_MLIR}>)
