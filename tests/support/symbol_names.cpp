#include "tests/support/symbol_names.h"

#include "tests/support/workshop.h"

#include <filesystem>

namespace ldscope::test {

std::vector<Strings> compiledNames(const std::string& triple, const Strings& sources)
{
    const Workshop workshop;
    Strings command{toolchainProgram("clang"), "--no-default-config", "--target=" + triple, "-std=c++20", "-S", "-w"};
    for (std::size_t i = 0; i < sources.size(); ++i)
        command.push_back(workshop.write(std::to_string(i) + ".cpp", sources[i]));
    workshop.mustRun(command);

    std::vector<Strings> names(sources.size());
    for (std::size_t i = 0; i < sources.size(); ++i) {
        const std::string assembly = workshop.read(std::to_string(i) + ".s");
        for (const std::string_view line : lines(assembly)) {
            if (!line.starts_with("\t.globl\t") && !line.starts_with("\t.weak\t"))
                continue;
            const std::string_view rest = split(line, '\t').at(2);
            if (const std::string name = replaceAll(split(rest, ' ').front(), "\"", ""); !name.starts_with('@'))
                names[i].push_back(name);
        }
    }
    return names;
}

Strings torchNames(const std::string& environment, const std::string& file, const std::string& nmFilter)
{
    const std::string path = downloadPath("environments/" + environment + "/lib/python3.11/site-packages/" + file);
    if (!std::filesystem::exists(path))
        return {};
    const Ran listed = Workshop().mustRun({"nm", "--dynamic", "--portability", nmFilter, path});
    Strings names;
    for (const std::string_view line : lines(listed.out))
        names.emplace_back(line.substr(0, line.find_first_of(" @")));
    return names;
}

} // namespace ldscope::test
