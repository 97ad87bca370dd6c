#include "core/python/evaluator.h"
#include "core/python/stdlib/stdlib.h"

#include <algorithm>

// Import statements, loads, and what code does to the import system.
namespace ldscope::python {

std::string Evaluator::absoluteName(std::string_view name, std::string_view package) const
{
    const auto dots = std::min(name.find_first_not_of('.'), name.size());
    for (std::size_t level = 1; level < dots; ++level)
        package = package.substr(0, package.contains('.') ? package.rfind('.') : 0);
    if (dots == 0 || package.empty())
        return std::string(dots == 0 ? name : "");
    return std::string(package) + (dots == name.size() ? "" : ".") + std::string(name.substr(dots));
}

std::string Evaluator::packageOf(const std::string& module)
{
    const bool isPackage = !m_system.findModule(module).folders.empty();
    return isPackage ? module : module.substr(0, module.contains('.') ? module.rfind('.') : 0);
}

// Code may set __package__. Where it takes a value that is not known, such as that of a native module beside it, the
// module's own place is the likeliest.
std::string Evaluator::currentPackage()
{
    const auto& scope = *heap().find(globals());
    const auto set = scope.fields.find("__package__");
    return set != scope.fields.end() && set->second.value.isString() ? set->second.value.text : packageOf(scope.name);
}

Value Evaluator::moduleValue(const std::string& name)
{
    if (const auto modelled = modelledModule(name); !modelled.empty())
        return Value::builtin(modelled);
    switch (name.empty() ? ModuleInfo::Kind::Absent : m_system.findModule(name).kind) {
    case ModuleInfo::Kind::Standard:
        return Value::builtin(name);
    case ModuleInfo::Kind::Present:
        return Value::string(name, Value::Kind::Module);
    default:
        return {};
    }
}

bool Evaluator::canFind(const std::string& module)
{
    if (!isQuiet())
        passOnImportFolders();
    return m_system.findModule(module).kind != ModuleInfo::Kind::Absent && !m_effects.isOffPath(module);
}

// Returns whether the code goes on.
bool Evaluator::require(const std::string& name, bool mustExist)
{
    if (name.empty() || halted())
        return !halted();
    const auto info = m_system.findModule(name);
    if (info.kind == ModuleInfo::Kind::Unsure)
        ++m_control.skippedCalls;
    ExceptionPtr failure;
    if (!isQuiet()) {
        passOnImportFolders();
        failure = m_effects.import(name, mustExist, site());
    } else if (m_control.tries > 0) {
        failure = mustExist && !canFind(name) ? Exception::of("ModuleNotFoundError", "No module named '" + name + "'")
                                              : m_effects.failureOf(name);
    }
    if (failure && !failure->isSure) {
        ++m_control.skippedCalls;
    } else if (failure) {
        auto own = std::make_shared<Exception>(*failure);
        own->isExplicit = false;
        own->causes = {{.kind = Clue::Kind::Import, .name = name}};
        if (!isQuiet())
            addClue(own->causes.front());
        raise(std::move(own));
    } else if (!info.file.empty() && !info.file.ends_with(".py") && info.kind == ModuleInfo::Kind::Present) {
        ++m_loads;
    }
    return !halted();
}

Value Evaluator::importModule(const std::string& name)
{
    return require(name, true) ? moduleValue(name) : Value();
}

void Evaluator::runImport(const Node& statement)
{
    if (!require(statement.text, true))
        return;
    const auto top = statement.text.substr(0, statement.text.find('.'));
    if (statement.children.empty())
        bind(top, moduleValue(top));
    else
        bind(statement[0].text, moduleValue(statement.text));
}

void Evaluator::runFrom(const Node& statement)
{
    const auto module = absoluteName(statement.text, currentPackage());
    if (!require(module, true))
        return;
    const bool isPackage = !module.empty() && !m_system.findModule(module).folders.empty();
    for (const auto& name : statement.children) {
        if (name.text == "*") {
            importStar(globals(), moduleValue(module));
            continue;
        }
        if (isPackage && !require(module + '.' + name.text, false))
            return;
        bind(name[0].text, Value::string(module + ':' + name.text, Value::Kind::Imported));
    }
}

// sys.path and __path__ are ordinary lists here. The process hears of their contents before it next imports.
void Evaluator::passOnImportFolders()
{
    const auto passOn = [&](std::string_view package, const Value& folders) {
        const auto all = itemsOf(folders);
        for (const auto& item : all.items)
            for (const auto& folder : heap().alternatives(item))
                if (folder.isPathLike())
                    m_effects.addImportFolder(package, m_system.locate(folder.text).found);
                else
                    m_effects.hideImports(package.empty());
        if (all.isOpen)
            m_effects.hideImports(package.empty());
    };
    if (const auto path = m_memory.singletons.find("sys.path"); path != m_memory.singletons.end()) {
        const auto& folders = heap().find(path->second)->items;
        if (std::exchange(m_seenImportFolders, folders.size()) != folders.size())
            passOn("", path->second);
    }
    const auto& fields = heap().find(m_top.globals)->fields;
    if (const auto path = fields.find("__path__"); path != fields.end())
        passOn(m_module, path->second.value);
}

std::size_t Evaluator::countImportHooks(Memory& memory)
{
    const auto hooks = memory.singletons.find("sys.meta_path");
    return hooks == memory.singletons.end() ? 0 : memory.heap.find(hooks->second)->items.size();
}

ExceptionPtr Evaluator::runImportHooks(Answer& isFound)
{
    m_top.scope = m_top.globals = heap().add({.kind = Object::Kind::Scope, .name = m_module});
    const auto parent = m_module.contains('.') ? m_module.substr(0, m_module.rfind('.')) : "";
    const auto folders = parent.empty() ? Value::none() : moduleAttribute(parent, "__path__");
    isFound = false;
    const auto finders = heap().find(m_memory.singletons["sys.meta_path"])->items;
    for (const auto& finder : finders) {
        const auto spec = call(attribute(finder, "find_spec"), {{Value::string(m_module), folders}});
        if (halted() || spec.is(Value::Kind::None))
            continue;
        isFound = heap().truthOf(spec);
        call(Value::builtin("importlib.util.module_from_spec"), {{spec}});
        break;
    }
    if (m_control.exit.signal == Signal::Raise)
        failModule(m_control.exit.exception);
    return m_failure;
}

ExceptionPtr Evaluator::load(const LoadCall& call)
{
    if (isQuiet()) {
        ++m_control.skippedCalls;
        return nullptr;
    }
    auto here = site();
    for (const auto* frame = m_control.frame; frame != nullptr; frame = frame->caller)
        here.calls.emplace_back(heap().find(frame->globals)->name, frame->line);
    const auto failure = m_effects.load(call, here);
    if (!failure) {
        ++m_loads;
        return nullptr;
    }
    auto own = std::make_shared<Exception>(*failure);
    own->causes = {{.kind = Clue::Kind::Load, .name = call.name}};
    addClue(own->causes.front());
    return own;
}

Value Evaluator::skipCall(std::string_view name, bool isLoad)
{
    ++m_control.skippedCalls;
    if (!isQuiet() && !halted())
        m_effects.skipCall(name, isLoad, site());
    return {};
}

// If a native file has loaded since these counts were taken, the loads and imports that failed before it were
// alternatives to it.
void Evaluator::setAsideSince(std::size_t clues, int loads)
{
    if (m_loads == loads || isQuiet() || clues >= m_clues.size())
        return;
    m_effects.setAside(std::span(m_clues).subspan(clues));
    m_clues.resize(clues);
}

} // namespace ldscope::python
