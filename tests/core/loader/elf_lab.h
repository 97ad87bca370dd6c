#pragma once

#include "core/base/paths.h"
#include "core/environment/target.h"
#include "core/loader/process.h"
#include "core/source/folder_source.h"
#include "tests/support/workshop.h"

#include <fmt/format.h>

#include <algorithm>

namespace ldscope::test {

struct LabLibrary {
    Strings needs;
    Strings defines; // functions that return this file's name
    Strings uses;    // called as the file loads; "?name" is a weak reference
    Strings flags;
    std::string source;
};

// Builds libraries that say what they were bound to, and opens them with the real loader and the simulated one.
// Both answer with the same kind of transcript.
class ElfLab : public Workshop {
public:
    explicit ElfLab(std::string compiler = "/usr/bin/gcc")
        : m_compiler(std::move(compiler))
    {
        buildHost();
    }

    void buildHost(Strings flags = {}) const
    {
        flags.insert(flags.begin(), {m_compiler, write("host.c", hostSource), "-o", "host", "-Wl,--no-as-needed"});
        mustRun(flags);
    }

    std::string build(const std::string& name, const LabLibrary& library) const
    {
        std::string source = "#include <stdio.h>\n" + library.source + "\n";
        for (const auto& symbol : library.defines)
            source += fmt::format("const char* {}(void) {{ return \"{}\"; }}\n", symbol, name);
        std::string calls;
        for (const auto& use : library.uses) {
            const auto symbol = use.substr(use.starts_with('?') ? 1 : 0);
            source += fmt::format("const char* {}(void) {};\n", symbol, symbol == use ? "" : "__attribute__((weak))");
            calls += fmt::format("printf(\"{0}: {1} from %s\\n\", {2} ? {1}() : \"nowhere\");", name, symbol,
                                 symbol == use ? "1" : symbol);
        }
        source += fmt::format("const char lab_name[] = \"lab:{0}\";\n"
                              "__attribute__((constructor)) static void start(void) {{ puts(\"{0}\"); {1} }}\n",
                              name, calls);
        Strings command{m_compiler, "-shared", "-fPIC", "-w", write("library.c", source), "-o", write(name, "")};
        command.insert(command.end(), {"-Wl,--no-as-needed", "-Wl,-soname," + std::string(fileName(name))});
        for (const auto& needed : library.needs)
            command.push_back(stub(needed));
        command.insert(command.end(), library.flags.begin(), library.flags.end());
        mustRun(command);
        return path(name);
    }

    // Each of `opens` is a name for dlopen, after "+" for RTLD_GLOBAL or "~" for RTLD_LAZY.
    std::string real(Strings opens, const Variables& variables = {}) const
    {
        opens.insert(opens.begin(), path("host"));
        const auto ran = run(opens, variables);
        Strings transcript;
        Strings loaded;
        for (const auto line : lines(ran.out)) {
            if (line.starts_with("="))
                addStep(transcript, std::exchange(loaded, {}), line.substr(1));
            else
                loaded.emplace_back(line);
        }
        if (ran.exitCode != 0)
            transcript.push_back(fmt::format("exit {}: {}", ran.exitCode, ran.err));
        return join(transcript, "\n");
    }

    std::string simulated(const Strings& opens, const Variables& variables = {}) const
    {
        const auto environment =
            readEnvironment(
                {.source = openFolder(), .path = path("host"), .variables = variables, .workingDirectory = path()})
                .value();
        Catalog catalog(environment);
        const auto process = makeProcess(catalog);
        Strings transcript;
        addLoad(transcript, catalog, process->start(catalog.probe(path("host")).binary));
        for (const auto& open : opens)
            addLoad(transcript, catalog,
                    process->open({.name = open.substr(open.find_first_not_of("+~")),
                                   .visibility = open.starts_with('+') ? Visibility::Global : Visibility::Local,
                                   .lazy = open.starts_with('~')}));
        return join(transcript, "\n");
    }

private:
    static constexpr const char* hostSource = R"(
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
int main(int count, char** words) {
    puts("=ok");
    for (int i = 1; i < count; ++i) {
        const char* word = words[i];
        int mode = (*word == '~' ? RTLD_LAZY : RTLD_NOW) | (*word == '+' ? RTLD_GLOBAL : 0);
        const char* result = dlopen(word + strspn(word, "+~"), mode) ? "ok" : dlerror();
        printf("=%s\n", result);
        fflush(stdout);
    }
})";

    // Something to link against, so that a dependency need not exist yet, or at all.
    std::string stub(const std::string& soname) const
    {
        auto file = path("stubs/" + replaceAll(soname, "/", "_"));
        if (!openFolder()->isFile(file))
            mustRun(
                {m_compiler, "-shared", "-nostdlib", write("stubs/empty.c", ""), "-o", file, "-Wl,-soname," + soname});
        return file;
    }

    static void addStep(Strings& transcript, Strings loaded, std::string_view result)
    {
        std::ranges::sort(loaded);
        transcript.insert(transcript.end(), loaded.begin(), loaded.end());
        transcript.emplace_back(result);
    }

    // The name that a file was built under, which it keeps when it is copied.
    std::string labName(const Catalog& catalog, BinaryId id) const
    {
        if (id == BinaryId::None)
            return "nowhere";
        if (catalog.binary(id).findExport("lab_name") == nullptr)
            return {};
        const auto bytes = read(catalog.path(id));
        const auto start = bytes.find("lab:");
        return bytes.substr(start + 4, bytes.find('\0', start) - start - 4);
    }

    void addLoad(Strings& transcript, const Catalog& catalog, const Load& load) const
    {
        if (!load.failures.empty()) {
            transcript.push_back(load.failures.front().message);
            return;
        }
        Strings loaded;
        for (const auto& object : load.group) {
            const auto name = labName(catalog, object->binary);
            if (name.empty() || std::ranges::contains(load.before, object))
                continue;
            loaded.push_back(name);
            const auto& imports = catalog.binary(object->binary).imports;
            for (std::size_t i = 0; i < imports.size(); ++i)
                if (imports[i].name.starts_with("f_"))
                    loaded.push_back(fmt::format("{}: {} from {}", name, imports[i].name,
                                                 labName(catalog, object->bindings[i].provider)));
        }
        addStep(transcript, std::move(loaded), "ok");
    }

    std::string m_compiler;
};

} // namespace ldscope::test
