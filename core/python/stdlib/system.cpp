#include "core/base/paths.h"
#include "core/facts/table.h"
#include "core/python/stdlib/stdlib.h"

#include <algorithm>

// What Python code can ask about its platform, its interpreter and its environment variables.
namespace ldscope::python {
namespace {

// The cell of resources/facts/python_constants.tsv for this target.
std::optional<std::string_view> tabledConstant(const System& system, std::string_view name)
{
    static const auto table = factTable("python_constants");
    const auto* row = rowNamed(table, name);
    return row == nullptr ? std::nullopt : std::optional(row->at(std::to_underlying(system.platform.os) + 1U));
}

Value valueOfCell(std::string_view cell)
{
    if (cell.starts_with('"'))
        return Value::string(cell.substr(1, cell.size() - 2));
    return cell == "False" ? Value::truth(false) : parseInteger(cell, true);
}

Value knownText(const std::string& text)
{
    return text.empty() ? Value() : Value::string(text);
}

Value versionInfo(Evaluator& evaluator)
{
    const auto parts = split(evaluator.system().pythonVersion, '.');
    const auto part = [&](std::size_t i) { return i < parts.size() ? parseInteger(parts[i], false) : Value(); };
    auto tuple = evaluator.list({Value::integer(3), part(1), part(2), Value::string("final"), Value::integer(0)},
                                Object::Kind::Tuple);
    auto& object = *evaluator.heap().find(tuple);
    for (std::size_t i = 0; const auto* name : {"major", "minor", "micro"})
        object.fields[name].value = object.items[i++];
    return tuple;
}

Value machineName(Evaluator& e, const Arguments& /*a*/)
{
    const auto& platform = e.system().platform;
    const auto os = std::to_underlying(platform.os);
    if (platform.machine == Machine::X86_64)
        return Value::string(platform.os == Os::Windows ? "AMD64" : "x86_64");
    return platform.machine == Machine::Arm64 ? Value::string(std::array{"aarch64", "arm64", "ARM64"}.at(os)) : Value();
}

Value installPath(Evaluator& e, const Arguments& a)
{
    const auto& system = e.system();
    if (a.size() != 1 || !a.keywords.empty())
        return {};
    if (a[0].text == "purelib" || a[0].text == "platlib")
        return system.sitePackages.empty() ? Value() : Value::string(system.sitePackages.front());
    return a[0].text == "data" ? knownText(system.prefix) : Value();
}

Value configVariable(Evaluator& e, const Arguments& a)
{
    const auto& system = e.system();
    if (a[0].text == "EXT_SUFFIX" && !system.extensionSuffixes.empty())
        return Value::string(system.extensionSuffixes.front());
    return a[0].text == "userbase" ? Value::string(joinPath(system.home, ".local")) : Value();
}

Value getVariable(Evaluator& e, const Arguments& a)
{
    return e.forEach(readVariable(e, a.get(0, "key")),
                     [&](const Value& value) { return value.is(Value::Kind::None) ? a.get(1, "default") : value; });
}

// The variables that code has read or written, as the fields of one object, so that branches merge them.
Value allVariables(Evaluator& evaluator)
{
    return evaluator.singleton("os.environ", [&] { return evaluator.record("variables"); });
}

Object::Field* variableField(Evaluator& evaluator, const Value& name, Value& all)
{
    if (!name.isString())
        return nullptr;
    all = allVariables(evaluator);
    const auto [field, isNew] = evaluator.heap().find(all)->fields.try_emplace(name.text);
    if (!isNew)
        return &field->second;
    // A session has these, and the target's files do not say what they hold.
    constexpr std::string_view usual =
        "(?i)PATH|HOME(DRIVE|PATH)?|USER(NAME|PROFILE)?|LOGNAME|SHELL|TERM|LANG|PWD|TE?MP|TMPDIR|.*DISPLAY|XDG_.*|"
        "VIRTUAL_ENV|SYSTEM(ROOT|DRIVE)|WINDIR|PROGRAM.*|.*APPDATA|PROCESSOR_.*";
    const auto& system = evaluator.system();
    if (const auto set = system.variables.find(name.text); set != system.variables.end())
        field->second.value = Value::string(set->second);
    else if (name.text == "CONDA_PREFIX" && system.isConda)
        field->second.value = knownText(system.prefix);
    else if (!matchesFact(usual, name.text) && !evaluator.heap().find(all)->isOpen)
        field->second.value = Value::none();
    return &field->second;
}

// If the names are not all known, any variable that was unset may be set.
Value updateVariables(Evaluator& e, const Arguments& a)
{
    auto arguments = a;
    arguments.positional.insert(arguments.positional.begin(), Value::builtin("os.environ"));
    if (setItems(e, arguments[0], arguments))
        return Value::none();
    auto& all = *e.heap().find(allVariables(e));
    all.isOpen = true;
    for (auto& [name, field] : all.fields)
        if (field.value.is(Value::Kind::None))
            field.value = {};
    return Value::none();
}

// Only the start of sys.version is known. The date and the compiler follow.
Value splitVersion(Evaluator& e, const Arguments& a)
{
    const auto parts = split(e.system().pythonVersion, '.');
    if (parts.size() < 2 || a.size() != 1 || !a.keywords.empty() || a[0] != Value::string("."))
        return {};
    return e.make({.items = {Value::string(parts[0]), Value::string(parts[1])}, .isOpen = true, .isOpenAtEnd = true});
}

} // namespace

Value readVariable(Evaluator& evaluator, const Value& name)
{
    Value all;
    const auto* field = variableField(evaluator, name, all);
    if (field != nullptr && field->value.is(Value::Kind::None))
        evaluator.addClue({.kind = Clue::Kind::Variable, .name = name.text});
    return field == nullptr ? Value() : field->value;
}

void writeVariable(Evaluator& evaluator, const Value& name, const Value& value)
{
    if (Value all; variableField(evaluator, name, all) != nullptr)
        evaluator.setAttribute(all, name.text, value);
}

std::optional<Value> standardConstant(Evaluator& evaluator, const std::string& name)
{
    const auto& system = evaluator.system();
    if (const auto cell = tabledConstant(system, name); cell && *cell != "yes")
        return *cell == "-" ? raiseIfCaught(evaluator, "AttributeError") : valueOfCell(*cell);
    // ctypes.windll.kernel32 is a library, whose functions go by their names.
    if (matchesGlob("ctypes.*dll.*", name) && !isModelled(name))
        return Value();
    if (name == "sys.path" || name == "sys.meta_path")
        return evaluator.singleton(
            name, [&] { return evaluator.list(name == "sys.path" ? stringValues(system.importPath) : Values()); });
    if (name == "sys.version_info")
        return evaluator.singleton(name, [&] { return versionInfo(evaluator); });
    if (name == "sys.executable")
        return knownText(system.executable);
    if (name == "sys.prefix" || name == "sys.exec_prefix")
        return knownText(system.prefix);
    if (name == "sys.base_prefix" || name == "sys.base_exec_prefix")
        return knownText(system.basePrefix);
    if (name == "sys.maxsize")
        return Value::integer(system.platform.is64Bit ? INT64_MAX : INT32_MAX);
    if (name == "site.PREFIXES")
        return evaluator.list({knownText(system.prefix)});
    if (name == "site.ENABLE_USER_SITE")
        return Value::truth(system.prefix == system.basePrefix);
    if (name == "site.USER_BASE")
        return Value::string(joinPath(system.home, ".local"));
    if (name == "importlib.machinery.EXTENSION_SUFFIXES")
        return system.extensionSuffixes.empty() ? Value() : evaluator.list(stringValues(system.extensionSuffixes));
    return std::nullopt;
}

Answer hasStandardAttribute(System& system, std::string_view name)
{
    if (const auto cell = tabledConstant(system, name))
        return *cell != "-";
    return isModelled(name) || name.ends_with("prefix") ? Answer(true) : std::nullopt;
}

Models systemModels()
{
    return {
        {"os.environ.get os.getenv", getVariable},
        {"os.environ.keys", [](Evaluator&, const Arguments&) { return Value::builtin("os.environ"); }},
        {"os.environ.setdefault",
         [](Evaluator& e, const Arguments& a) {
             auto value = getVariable(e, a);
             writeVariable(e, a[0], value);
             return value;
         }},
        {"os.environ.update", updateVariables},
        {"os.environ.pop os.environ.__delitem__",
         [](Evaluator& e, const Arguments& a) {
             auto value = getVariable(e, a);
             writeVariable(e, a[0], Value::none());
             return value;
         }},
        {"platform.system",
         [](Evaluator& e, const Arguments&) { return e.attribute(Value::builtin("platform"), "system()"); }},
        {"sys.version.split", splitVersion},
        {"platform.machine", machineName},
        {"platform.python_implementation", [](Evaluator&, const Arguments&) { return Value::string("CPython"); }},
        {"platform.architecture",
         [](Evaluator& e, const Arguments&) {
             return e.list({Value::string(e.system().platform.is64Bit ? "64bit" : "32bit"), {}}, Object::Kind::Tuple);
         }},
        {"struct.calcsize",
         [](Evaluator& e, const Arguments& a) {
             return a[0] == Value::string("P") ? Value::integer(e.system().platform.is64Bit ? 8 : 4) : Value();
         }},
        {"sysconfig.get_path", installPath},
        {"distutils.sysconfig.get_python_lib",
         [](Evaluator& e, const Arguments& a) {
             return a.size() == 0 ? installPath(e, {{Value::string("purelib")}}) : Value();
         }},
        {"sysconfig.get_config_var", configVariable},
        {"site.getsitepackages",
         [](Evaluator& e, const Arguments&) { return e.list(stringValues(e.system().sitePackages)); }},
    };
}

} // namespace ldscope::python
