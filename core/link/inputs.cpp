#include "core/link/inputs.h"

#include "core/base/paths.h"
#include "core/binary/read_binary.h"
#include "core/facts/libraries.h"
#include "core/link/compiler.h"
#include "core/link/library_search.h"

#include <fmt/format.h>

#include <algorithm>

namespace ldscope::linking {
namespace {

Object sharedLibrarySymbols(const Binary& library)
{
    using enum ObjectSymbol::Binding;
    Object object{.format = library.format, .machine = library.machine, .names = library.names};
    for (const auto& symbol : library.exports)
        if (!symbol.hidden)
            object.symbols.push_back({symbol.name, Weak, symbol.type});
    // A reference with a version, or to a named library, is not for an archive to satisfy.
    for (const auto& symbol : library.imports)
        if (library.format == Format::Elf && library.versionName(symbol.version).empty() && !symbol.weak)
            object.symbols.push_back({symbol.name, Undefined, symbol.type});
    return object;
}

class InputReader {
public:
    InputReader(const Source& source, const LinkCommand& command, bool mayRunCompiler, const Job& job)
        : m_source(source)
        , m_command(command)
        , m_mayRunCompiler(mayRunCompiler)
        , m_job(job)
        , m_search(source, command)
    {
    }

    Result<LinkInputs> read()
    {
        const auto implicit = implicitArguments();
        m_link.plan.linker = m_command.linker == Linker::Gnu ? implicit.linker : m_command.linker;
        for (const auto* arguments : {&m_command.arguments, &implicit.before, &implicit.after})
            m_search.addOptions(*arguments);
        m_search.addDefaults(m_link.plan.linker);
        // GNU ld alone takes -static by its position; a compiler moves it to the front.
        m_state.staticOnly = std::ranges::any_of(m_command.arguments, [](const Argument& argument) {
            return argument.dialect == Dialect::Driver && argument.words[0] == "-static";
        });

        for (const auto& argument : implicit.before)
            apply(argument);
        for (m_argument = 0; m_argument < m_command.arguments.size(); ++m_argument)
            apply(m_command.arguments[m_argument]);
        m_argument = none;
        m_link.leavesWholeOpen = std::exchange(m_state.whole, false);
        for (const auto& argument : implicit.after)
            apply(argument);

        if (m_job.stopped())
            return cancelled();
        if (m_error)
            return std::unexpected(*m_error);
        finish();
        return std::move(m_link);
    }

private:
    struct State {
        bool whole = false;
        bool staticOnly = false;
        bool asNeeded = false;
    };

    ImplicitArguments implicitArguments()
    {
        if (m_command.kind != Program::Compiler)
            return {};
        auto answer = m_mayRunCompiler ? askCompiler(m_source, m_command, m_job)
                                       : fail(Error::Kind::Invalid, "it was not to be run");
        if (answer)
            return *std::move(answer);
        unknown(fmt::format("The libraries that the compiler adds are left out: {}.", answer.error().message));
        m_link.plan.roots.push_back({m_command.linker == Linker::Apple ? "_main" : "main", "the start-up code"});
        m_searchIsPartial = true;
        return {};
    }

    // An error ends the reading: apply() does nothing after it.
    void refuse(Error error) { m_error = std::move(error); }

    void unknown(std::string note)
    {
        m_link.complete = false;
        addUnique(m_link.notes, std::move(note));
    }

    void apply(const Argument& argument, const std::string& script = {})
    {
        using enum Meaning;
        if (m_error || m_job.stopped())
            return;
        const auto& value = argument.value;
        switch (argument.meaning) {
        case File:
        case Script:
            return load(script.empty() ? findFile(argument) : m_search.scriptInput(value, script), value);
        case ForceLoad:
            return forceLoad(argument);
        case SourceFile:
            return compile(argument);
        case Library:
            return load(m_search.library(value, m_link.plan.linker, m_state.staticOnly), "-l" + value);
        case FileList:
            return loadList(value);
        case Framework:
            return unknown(fmt::format("The system library {} is left out.", value));
        case GroupStart:
        case GroupEnd:
            return m_link.plan.steps.push_back(
                {argument.meaning == GroupStart ? LinkStep::Kind::GroupStart : LinkStep::Kind::GroupEnd, none,
                 m_argument});
        case Undefined:
            return m_link.plan.roots.push_back({value, argument.dialect == Dialect::Msvc ? "/INCLUDE" : "-u"});
        case Wrap:
            return m_link.wrapped.push_back(value);
        case Define:
            m_link.plan.roots.push_back({value.substr(std::min(value.find('='), value.size() - 1) + 1), "--defsym"});
            return m_link.defined.push_back(value.substr(0, value.find('=')));
        default:
            return changeState(argument);
        }
    }

    void changeState(const Argument& argument)
    {
        using enum Meaning;
        const auto meaning = argument.meaning;
        const auto keyword = meaning == Keyword ? argument.value : std::string();
        if (meaning == Whole || meaning == NoWhole)
            m_state.whole = meaning == Whole;
        else if (meaning == Static || meaning == Dynamic)
            m_state.staticOnly = meaning == Static;
        else if (meaning == AsNeeded || meaning == NoAsNeeded)
            m_state.asNeeded = meaning == AsNeeded;
        else if (meaning == LibStart || meaning == LibEnd)
            m_objectsAreLazy = meaning == LibStart;
        else if (meaning == PushState)
            m_saved.push_back(m_state);
        else if (meaning == Entry)
            m_entry = argument.value;
        else if (meaning == PopState && !m_saved.empty()) {
            m_state = m_saved.back();
            m_saved.pop_back();
        }
        m_link.collectsGarbage |= meaning == CollectGarbage;
        m_link.allowsMultiple |= meaning == AllowMultiple || keyword == "muldefs";
        m_link.allowsUndefined |= meaning == AllowUndefined;
        m_forbidsUndefined |= meaning == NoUndefined || keyword == "defs";
    }

    std::optional<std::string> findFile(const Argument& argument) const
    {
        if (m_link.plan.linker == Linker::Msvc || argument.meaning == Meaning::Script)
            return m_search.file(argument.value).or_else([&] { return m_search.file(argument.value + ".lib"); });
        return m_source.isFile(m_command.hostPath(argument.value)) ? std::optional(argument.value) : std::nullopt;
    }

    // link.exe also takes the bare name of a library that the command gives by its path.
    void forceLoad(const Argument& argument)
    {
        auto path = findFile(argument);
        for (const auto& other : m_command.arguments)
            if (!path && other.meaning == Meaning::File && argument.dialect == Dialect::Msvc
                && fileName(m_command.hostPath(other.value)) == argument.value)
                path = findFile(other);
        const bool whole = std::exchange(m_state.whole, true);
        load(path, argument.value);
        m_state.whole = whole;
    }

    void loadList(const std::string& path)
    {
        const auto text = m_source.readText(m_command.hostPath(path));
        if (!text)
            return refuse(text.error());
        for (const auto line : lines(*text))
            if (!line.empty())
                apply({Meaning::File, {}, std::string(line)});
    }

    // A command from another system names that system's libraries, which cannot be expected here.
    void reportMissing(const std::string& name)
    {
        const bool searched = name.starts_with("-l");
        const auto linker = m_link.plan.linker;
        const bool mayBeSystems = linker == Linker::Msvc
            ? looksLike("windows link library", name)
            : looksLike("unix link library", name) && (linker == Linker::Apple || m_searchIsPartial);
        if (m_argument == none || mayBeSystems)
            return unknown(fmt::format("{} is not on this machine, and is left out.", name));
        Strings folders;
        for (const auto& argument : m_command.arguments)
            if (argument.meaning == Meaning::SearchPath)
                folders.push_back(argument.value);
        folders.emplace_back("the linker's own folders");
        refuse({Error::Kind::NotFound,
                searched ? fmt::format("cannot find {} in {}", name, listInWords(folders, 8))
                         : fmt::format("cannot find {}: no such file{}", name,
                                       name.starts_with('/') ? "" : " in " + m_command.directory)});
    }

    void load(const std::optional<std::string>& path, const std::string& name)
    {
        if (!path)
            return reportMissing(name);
        const auto real = m_source.realPath(m_command.hostPath(*path)).value_or(*path);
        if (const auto known = m_known.find(real); known != m_known.end())
            return addStep(known->second);
        m_job.report(fmt::format("Reading {}", fileName(*path)), m_argument == none ? 0 : m_argument,
                     m_command.arguments.size());
        const auto file = m_source.open(real);
        if (!file)
            return refuse(file.error());
        if (looksLikeArchive(**file)) {
            auto archive = readArchive(m_source, m_command.hostPath(*path), m_job, m_machine);
            if (!archive)
                return refuse(archive.error());
            return addInput(real, {Input::Kind::Archive, *path, m_argument == none, *std::move(archive)});
        }
        auto object = readObject(**file);
        if (!object.problem.empty() && !object.isBitcode)
            return loadOther(**file, *path, real, object.problem);
        const auto kind = m_objectsAreLazy ? Input::Kind::Archive : Input::Kind::Object;
        addSingle(kind, *path, real, std::move(object), (*file)->size());
    }

    void loadOther(const File& file, const std::string& path, const std::string& real, const std::string& problem)
    {
        if (const auto script = parseLinkerScript(file.readAll(1U << 20U).value_or(""));
            script && !path.ends_with(".tbd")) {
            if (++m_scripts > 1000 || std::ranges::contains(m_openScripts, real))
                refuse({Error::Kind::Loop, path + ": linker scripts name each other without end"});
            m_search.addOptions(*script);
            m_openScripts.push_back(real);
            for (const auto& argument : *script)
                apply(argument, path);
            m_openScripts.pop_back();
            return;
        }
        const auto binary = readBinary(file, m_machine);
        if (binary->defect == Defect::None && binary->kind == BinaryKind::SharedLibrary)
            addSingle(Input::Kind::Shared, path, real, sharedLibrarySymbols(*binary));
        else if (looksLike("input without code", path))
            unknown(fmt::format("{} is left out: it holds no code.", path));
        else
            refuse({Error::Kind::Invalid, fmt::format("{} cannot be linked: {}", path, problem)});
    }

    void compile(const Argument& argument)
    {
        if (!m_source.isFile(m_command.hostPath(argument.value)))
            return reportMissing(argument.value);
        if (!m_mayRunCompiler || (m_command.kind != Program::Compiler && m_command.kind != Program::MsvcCompiler))
            return refuse(
                {Error::Kind::Invalid, argument.value + " is a source file, which only the compiler can read"});
        m_job.report("Compiling " + argument.value);
        if (auto bytes = compileSource(m_command, argument, m_job))
            addSingle(Input::Kind::Object, argument.value, argument.value, readObject(MemoryFile(*std::move(bytes))));
        else
            refuse(bytes.error());
    }

    void addSingle(Input::Kind kind, const std::string& path, const std::string& real, Object object,
                   std::uint64_t size = 0)
    {
        if (object.format == Format::MachO)
            m_link.plan.linker = Linker::Apple;
        if (m_machine == Machine::Unknown)
            m_machine = object.machine;
        Input input{kind, path, m_argument == none, {.hasIndex = true}};
        input.contents.members.push_back({std::string(fileName(path)), real, 0, size, std::move(object)});
        addInput(real, std::move(input));
    }

    void addInput(const std::string& real, Input input)
    {
        const auto index = static_cast<std::uint32_t>(m_link.inputs.size());
        m_known.emplace(real, index);
        m_link.inputs.push_back(std::move(input));
        addStep(index);
    }

    void addStep(std::uint32_t input)
    {
        m_link.inputs[input].implicit &= m_argument == none;
        m_link.plan.steps.push_back({LinkStep::Kind::Load, input, m_argument, m_state.whole, m_state.asNeeded});
    }

    void finish()
    {
        auto& plan = m_link.plan;
        if (m_command.has(Meaning::AllLoad))
            for (auto& step : plan.steps)
                step.whole |= step.argument != none;
        if (plan.linker == Linker::Msvc) // objects name more libraries in their own directives
            m_link.complete = false;
        if (m_entry.empty() && !m_link.allowsUndefined && plan.linker != Linker::Gnu)
            m_entry = plan.linker == Linker::Lld ? "_start" : (plan.linker == Linker::Apple ? "_main" : "main");
        if (!m_entry.empty())
            plan.roots.push_back({m_entry, "the entry point"});
        m_link.allowsUndefined &= !m_forbidsUndefined;
    }

    const Source& m_source;
    const LinkCommand& m_command;
    bool m_mayRunCompiler;
    const Job& m_job;
    LibrarySearch m_search;
    LinkInputs m_link;
    std::optional<Error> m_error;
    StringMap<std::uint32_t> m_known; // inputs by real path
    std::uint32_t m_argument = none;
    State m_state;
    std::vector<State> m_saved;
    Strings m_openScripts;
    int m_scripts = 0;
    std::string m_entry;
    Machine m_machine = m_command.valueOf(Meaning::Architecture) == "arm64" ? Machine::Arm64 : Machine::Unknown;
    bool m_objectsAreLazy = false;
    bool m_forbidsUndefined = false;
    bool m_searchIsPartial = false;
};

} // namespace

Result<LinkInputs> readInputs(const Source& source, const LinkCommand& command, bool mayRunCompiler, const Job& job)
{
    return InputReader(source, command, mayRunCompiler, job).read();
}

} // namespace ldscope::linking
