#include "tests/support/zip_files.h"

#include "core/base/paths.h"

#include <fmt/format.h>

namespace ldscope::test {

std::string buildZip(const Workshop& dir, std::string_view name, const Variables& members)
{
    const Workshop scratch;
    auto path = dir.write(name, "");
    Strings command{toolchainProgram("python"), "-ISc", R"(
import sys, zipfile
with zipfile.ZipFile(sys.argv[1], "w", zipfile.ZIP_DEFLATED) as archive:
    for name, file in zip(sys.argv[2::2], sys.argv[3::2]):
        archive.writestr(name, open(file, "rb").read())
)",
                    path};
    for (const auto& [member, content] : members)
        command.insert(command.end(), {member, scratch.write(std::to_string(command.size()), content)});
    scratch.mustRun(command);
    return path;
}

std::string buildWheel(const Workshop& dir, std::string_view name, Variables members, const Strings& requirements)
{
    const auto parts = split(fileName(name.substr(0, name.size() - 4)), '-');
    const auto info = fmt::format("{}-{}.dist-info/", parts.at(0), parts.at(1));
    auto metadata = fmt::format("Metadata-Version: 2.1\nName: {}\nVersion: {}\n", parts[0], parts[1]);
    for (const auto& requirement : requirements)
        metadata += fmt::format("Requires-Dist: {}\n", requirement);
    members[info + "METADATA"] = metadata;
    members[info + "WHEEL"] = fmt::format("Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: {}-{}-{}\n", parts.at(2),
                                          parts.at(3), parts.at(4));
    auto& record = members[info + "RECORD"];
    for (const auto& member : members)
        record += member.first + ",,\n";
    return buildZip(dir, name, members);
}

} // namespace ldscope::test
