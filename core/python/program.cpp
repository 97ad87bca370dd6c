#include "core/python/program.h"

#include "core/base/wide_search.h"
#include "core/python/loader_words.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <ranges>

namespace ldscope::python {
namespace {

// The calls that open a library or steer the loader, and those that import by a computed name.
constexpr std::string_view libraryCalls = R"((?:C|Py|Win|Ole)DLL|LoadLibrary\w*|dlopen|load_library|find_library)"
                                          R"(|add_dll_directory|AddDllDirectory|setdlopenflags)";
constexpr std::string_view importCalls = "import_module|__import__|module_from_spec|load_module|load_dynamic";

bool isLoaderCall(std::string_view name)
{
    static const RE2 pattern(fmt::format("{}|{}", libraryCalls, importCalls));
    return RE2::FullMatch(name, pattern);
}

// These two first rule out most code by its words, so each call above must also be one that those words find.
bool callsLibraryLoader(std::string_view code)
{
    static const RE2 pattern(fmt::format(R"((?:{})\(|meta_path\.)", libraryCalls), RE2::Latin1);
    return (mayLoadLibraries(code) || containsText(code, "meta_path.") || containsText(code, "AddDllD"))
        && RE2::PartialMatch(code, pattern);
}

bool steersImports(std::string_view code)
{
    static const RE2 pattern(
        fmt::format(R"((?:{})\(|(?:sys\.path|__path__)\.(?:ins|app|ext)|sys\.modules\[.*\] *=[^=])", importCalls),
        RE2::Latin1);
    return (maySteerImports(code) || containsText(code, "load_")) && RE2::PartialMatch(code, pattern);
}

bool isAboutVersion(std::string_view name)
{
    return lowercase(name).contains("version") && name != "version_info";
}

bool mentionsVersion(const Node& node)
{
    return isAboutVersion(lastName(node)) || std::ranges::any_of(node.children, mentionsVersion);
}

bool containsRaise(const Node& node)
{
    return node.is(Node::Kind::Raise) || std::ranges::any_of(node.children, containsRaise);
}

class Summarizer {
public:
    Summary summary;

    void visit(const Node& node, bool isStatement)
    {
        switch (node.kind) {
        case Function:
        case Opaque:
            bind(node.is(Function) ? std::span(&node, 1) : node.from(0));
            return;
        case Class:
            bind(std::span(&node, 1));
            break;
        case Import:
            summary.acts = true;
            summary.binds.push_back(node.children.empty() ? split(node.text, '.').front() : node[0].text);
            return;
        case From:
            summary.acts = true;
            for (const auto& name : node.children)
                summary.binds.push_back(name[0].text);
            return;
        case Assign:
        case Update:
        case For:
            for (std::size_t i = 0; i == 0 || (node.is(Assign) && i + 1 < node.children.size()); ++i)
                change(node[i]);
            break;
        case With:
            change(node[1]);
            break;
        case If:
            summary.checksVersion = summary.checksVersion || (mentionsVersion(node[0]) && containsRaise(node));
            // Most assertions are about the package's own data.
            if (node.text == "assert")
                return;
            break;
        case Raise:
            summary.acts = true;
            break;
        case Call:
            visitCall(node[0], isStatement);
            break;
        default:
            break;
        }
        for (const auto& child : node.children)
            visit(child, node.is(Block));
    }

private:
    using enum Node::Kind;

    void bind(std::span<const Node> names)
    {
        for (const auto& name : names)
            summary.binds.push_back(name.text);
    }

    void visitCall(const Node& function, bool isStatement)
    {
        summary.calls.insert(summary.calls.end(), {lastName(function), rootName(function)});
        summary.loads = summary.loads || isLoaderCall(lastName(function));
        // A call whose result is dropped is made to change its receiver, or to raise.
        if (isStatement && function.is(Attribute))
            change(function[0]);
        summary.checksVersion = summary.checksVersion || (isStatement && isAboutVersion(lastName(function)));
    }

    void change(const Node& target)
    {
        if (target.is(Tuple) || target.is(List) || target.is(Starred)) {
            for (const auto& part : target.children)
                change(part);
            return;
        }
        const auto root = rootName(target);
        const auto last = lastName(target.is(Subscript) ? target[0] : target);
        if (last == "__path__"
            || (root.ends_with("sys") && (last == "path" || last == "modules" || last == "meta_path")))
            summary.loads = true;
        summary.acts = summary.acts || last == "environ";
        if (!root.empty())
            summary.binds.push_back(root);
    }
};

void collectDefinitions(const Node& node, std::vector<const Node*>& definitions)
{
    if (node.is(Node::Kind::Function) || node.is(Node::Kind::Class))
        definitions.push_back(&node);
    if (node.kind >= Node::Kind::Block && !node.is(Node::Kind::Function))
        for (const auto& child : node.children)
            collectDefinitions(child, definitions);
}

// A class's own statements run at import, so one that mentions a loader is parsed at once. Its methods stay unparsed.
void parseLoadingClasses(Node& node)
{
    if (node.is(Node::Kind::Class) && node[1].is(Node::Kind::Unparsed) && callsLibraryLoader(node[1].text))
        node.children[1] = parseBlock(node[1].text, node[1].line);
    else if (node.kind >= Node::Kind::Block && !node.is(Node::Kind::Function))
        std::ranges::for_each(node.children, parseLoadingClasses);
}

// Takes out the definitions whose code passes the test, and gives their names. A class counts with any of its methods.
Names takeDefinitions(std::vector<const Node*>& definitions, const std::function<bool(std::string_view)>& test)
{
    const std::function<bool(const Node&)> passes = [&](const Node& node) {
        if (node.is(Node::Kind::Unparsed))
            return test(node.text);
        return (node.is(Node::Kind::Call) && test(std::string(lastName(node[0])) + '('))
            || std::ranges::any_of(node.children, std::cref(passes));
    };
    Names names;
    std::erase_if(definitions, [&](const Node* definition) {
        const bool taken = passes((*definition)[1]);
        if (taken && !definition->text.ends_with("__"))
            names.insert(definition->text);
        return taken;
    });
    return names;
}

// A function in a list or a dict is there to be called, as in a table of loaders by platform.
bool callsOrLists(std::string_view code, const std::string& function)
{
    return containsText(code, function) && std::ranges::any_of(std::string_view("(,]}"), [&](char next) {
               return containsText(code, function + next);
           });
}

// Each round reads the remaining bodies again, so a long chain of wrappers is cut short.
Names withCallersAmong(std::vector<const Node*> definitions, Names functions)
{
    constexpr int mostRounds = 6;
    constexpr std::size_t mostNames = 32;
    auto added = functions;
    for (int round = 0; round < mostRounds && !added.empty(); ++round) {
        const auto names = std::move(added);
        added = takeDefinitions(definitions, [&](std::string_view code) {
            return std::ranges::any_of(names | std::views::take(mostNames),
                                       [&](const std::string& name) { return callsOrLists(code, name); });
        });
        functions.insert(added.begin(), added.end());
    }
    return functions;
}

} // namespace

std::shared_ptr<Program> Program::parse(std::string_view code)
{
    auto program = std::make_shared<Program>();
    program->m_top = code.contains('\n') ? parseBlock(code) : parseBlock(replaceAll(code, "\r", "\n"));
    parseLoadingClasses(program->m_top);
    program->findLoaders();
    return program;
}

void Program::findLoaders()
{
    std::vector<const Node*> others;
    collectDefinitions(m_top, others);
    auto added = takeDefinitions(others, callsLibraryLoader);
    m_opensLibraries = !added.empty();
    added.merge(takeDefinitions(others, steersImports));
    m_loaders = withCallersAmong(std::move(others), std::move(added));
}

Names Program::withCallers(Names functions) const
{
    std::vector<const Node*> definitions;
    collectDefinitions(m_top, definitions);
    return withCallersAmong(std::move(definitions), std::move(functions));
}

const Node& Program::bodyOf(const Node& definition) const
{
    const auto& body = definition[1];
    if (!body.is(Node::Kind::Unparsed))
        return body;
    const std::scoped_lock lock(m_mutex);
    const auto [known, isNew] = m_bodies.try_emplace(&body);
    if (isNew)
        known->second = parseBlock(body.text, body.line);
    return known->second;
}

const Summary& Program::summaryOf(const Node& statement) const
{
    const std::scoped_lock lock(m_mutex);
    const auto [known, isNew] = m_summaries.try_emplace(&statement);
    if (isNew) {
        Summarizer summarizer;
        summarizer.visit(statement, true);
        known->second = std::move(summarizer.summary);
    }
    return known->second;
}

void Program::noteDeferred(const Node& statement) const
{
    const std::scoped_lock lock(m_mutex);
    m_deferred.insert(&statement);
}

void Program::noteEvaluated(const Node& statement) const
{
    const std::scoped_lock lock(m_mutex);
    m_evaluated.insert(&statement);
}

bool Program::isDecisive(const Node& statement, const Names& foreign) const
{
    const auto& summary = summaryOf(statement);
    return summary.loads || std::ranges::any_of(summary.calls, [&](std::string_view name) {
               return m_loaders.contains(name) || foreign.contains(name);
           });
}

} // namespace ldscope::python
