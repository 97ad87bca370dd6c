#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace ldscope {

// A DLL that packages leave to the system. The kinds are explained in resources/facts/windows_system_dlls.tsv.
struct SystemDll {
    enum class Kind : std::uint8_t { None, ApiSet, Known, System, Runtime, Developer, Outside };
    Kind kind = Kind::None;
    std::string_view comesWith; // for Outside: "the NVIDIA driver"
};

SystemDll findSystemDll(std::string_view name);
// The version in a name such as python311.dll or python313t.dll: "3.11", "3.13t". Empty for python3.dll.
std::string pythonOfDll(std::string_view name);

} // namespace ldscope
