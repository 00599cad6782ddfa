# AddressSanitizer, with its leak check, and UndefinedBehaviorSanitizer. Every finding ends the program.
add_compile_options(-fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all -fno-omit-frame-pointer
                    -O1 -g1)
add_link_options(-fsanitize=address,undefined)
# These catch a bad index that stays inside its allocation, such as one past a short std::array in a struct.
add_compile_definitions(_GLIBCXX_ASSERTIONS)

# Clang links the sanitizers' run time into programs only, so the plug-in finds it when it is loaded.
function(tmasim_allow_sanitized_plugin)
  if(TARGET tmasim_mlir)
    target_link_options(tmasim_mlir PRIVATE LINKER:-z,undefs)
  endif()
endfunction()
cmake_language(DEFER CALL tmasim_allow_sanitized_plugin)
