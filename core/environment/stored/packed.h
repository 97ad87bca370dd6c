#pragma once

#include "core/environment/target.h"

namespace ldscope {

// The environment inside a zip that packaging/ldscope_pack.py wrote. `label` names it in titles and errors.
Result<Target> openPacked(const SourcePtr& holder, const std::string& realPath, const std::string& label,
                          const Job& job);

} // namespace ldscope
