#include "tests/support/macho_builder.h"

#include "core/base/paths.h"

#include <fmt/format.h>

namespace ldscope::test {
namespace {

std::string build(const MachOBuilder& builder, std::string_view name, std::string_view source, const Strings& kind,
                  const Strings& flags)
{
    const auto& dir = builder.dir;
    auto file = dir.write(name, "");
    dir.mustRun({toolchainProgram("clang"), "--no-default-config", "-fno-stack-protector", "-c", "-x", builder.language,
                 fmt::format("--target={}-apple-macos{}", builder.architecture, builder.minimumOs),
                 dir.write(".macho/source", source), "-o", ".macho/source.o"});
    Strings command{toolchainProgram("ld64.lld"), "-arch", builder.architecture, "-o", file, ".macho/source.o"};
    command.insert(command.end(), {"-platform_version", "macos", builder.minimumOs, builder.sdk, "--threads=1"});
    command.insert(command.end(), kind.begin(), kind.end());
    command.insert(command.end(), flags.begin(), flags.end());
    command.push_back(builder.stub(".macho/libSystem.tbd", "/usr/lib/libSystem.B.dylib",
                                   {"dyld_stub_binder", "__tlv_bootstrap", "_malloc", "_free", "_puts"}));
    dir.mustRun(command);
    dir.remove(".macho");
    return file;
}

} // namespace

std::string MachOBuilder::dylib(std::string_view name, std::string_view source, const Strings& flags) const
{
    return build(*this, name, source, {"-dylib", "-install_name", fmt::format("@rpath/{}", fileName(name))}, flags);
}

std::string MachOBuilder::bundle(std::string_view name, std::string_view source, const Strings& flags) const
{
    return build(*this, name, source, {"-bundle", "-undefined", "dynamic_lookup"}, flags);
}

std::string MachOBuilder::program(std::string_view name, std::string_view source, const Strings& flags) const
{
    return build(*this, name, source, {"-execute"}, flags);
}

std::string MachOBuilder::universal(std::string_view name, const Strings& slices) const
{
    auto file = dir.write(name, "");
    Strings command{toolchainProgram("llvm-lipo"), "-create", "-output", file};
    command.insert(command.end(), slices.begin(), slices.end());
    dir.mustRun(command);
    return file;
}

std::string MachOBuilder::stub(std::string_view name, std::string_view installName, const Strings& symbols) const
{
    return dir.write(name,
                     fmt::format(R"(--- !tapi-tbd
tbd-version: 4
targets: [ {0}-macos ]
install-name: '{1}'
exports:
  - targets: [ {0}-macos ]
    symbols: [ {2} ]
...
)",
                                 architecture, installName, join(symbols, ", ")));
}

} // namespace ldscope::test
