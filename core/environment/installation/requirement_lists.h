#pragma once

#include "core/environment/environment.h"

// Lists of packages that people keep by hand: requirements.txt and environment.yml. No tool rewrites them, so advice
// names the line to change.
namespace ldscope {

bool isRequirementList(std::string_view fileName);
std::vector<Declared> findListedRequirements(const Environment& environment);
// The requirements in a requirements.txt, each with its marker.
Strings requirementLines(std::string_view bytes);
// A file that reads the same, line for line, with no comments, options or addresses.
std::string requirementListInBrief(const std::string& path, std::string_view bytes);

} // namespace ldscope
