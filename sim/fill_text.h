// A buffer's initial bytes, as users name them: zero, iota, random(SEED) or file("PATH").
#pragma once

#include "sim/program.h"

namespace tmasim {

// A file is found relative to `place.file`, may not exceed `size`, and is added to the program's files_read.
Fill fill_from_file(const std::string& path, Bytes size, const Place& place, Program& program);
Fill parse_fill(std::string_view text, Bytes size, const Place& place, Program& program);

}  // namespace tmasim
