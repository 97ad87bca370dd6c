#pragma once

#include <string_view>

namespace ldscope {

// In the order of PEP 440, which conda's follows closely: 1.0rc1 < 1.0 = 1.0.0 = 1.0+cpu < 1.0.post1.
int comparePackageVersions(std::string_view left, std::string_view right);
// Takes pip's ranges and conda's: ">=2.1,<2.2.0a0", "==2.1.*", "~=2.1", "1.2|1.3". What cannot be read is met.
bool isInRange(std::string_view version, std::string_view range);

} // namespace ldscope
