// Numbers as people write them: 4096, 0x1000, 4KiB, 4 KiB.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace tmasim {

// Nothing if the text is not one whole number that fits 64 bits. Hexadecimal may use the top bit.
std::optional<std::int64_t> parse_integer(std::string_view text);
// Nothing unless the text is one finite number.
std::optional<double> parse_number(std::string_view text);

}  // namespace tmasim
