// The input's own text, as a front end starts from it.
#pragma once

#include "sim/program.h"

namespace tmasim {

// Makes the input the program's first source, reading it unless it came as text. Throws InputError.
const SourceFile& add_input_source(const Input& input, Program& program);

}  // namespace tmasim
