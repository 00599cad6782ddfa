// A buffer as users declare it in any front end. Its fill is zero, iota, random(SEED) or file("PATH").
#pragma once

#include "sim/program.h"

namespace tmasim {

inline constexpr auto kL2States = std::to_array<std::string_view>({"cold", "warm"});

// A file is found relative to `place.file`, may not exceed `size`, and is added to the program's files_read.
Fill fill_from_file(const std::string& path, Bytes size, const Place& place, Program& program);
Fill parse_fill(std::string_view text, Bytes size, const Place& place, Program& program);

// Throws InputError at the buffer's site if it ends beyond the addresses that a machine has.
void require_addressable(const Buffer& buffer, const SourceMap& sources);

}  // namespace tmasim
