#pragma once

#include <string_view>
#include <vector>

namespace ldscope {

// The rows of resources/facts/NAME.tsv, which is compiled in. Blank lines and # comments are left out.
std::vector<std::vector<std::string_view>> factTable(std::string_view name);

} // namespace ldscope
