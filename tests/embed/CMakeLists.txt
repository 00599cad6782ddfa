add_subdirectory(${PROJECT_SOURCE_DIR}/tools/examples/embedding example)
add_test(NAME embedding_example COMMAND platform)
