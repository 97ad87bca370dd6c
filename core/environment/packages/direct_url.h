#pragma once

#include "core/environment/environment.h"

// direct_url.json says where a package was installed from, if not from an index (PEP 610).
namespace ldscope {

// Sets the package's `origin` and `editableRoot`.
void readDirectUrl(std::string_view text, Package& package);
// A file that gives the same origin, but for an address, which is left out.
std::string writeDirectUrl(const PackageOrigin& origin, bool editable);

std::string pathOfFileUrl(std::string_view url); // as a Source has it; empty for any other address
std::string fileUrlOf(std::string_view path);

} // namespace ldscope
