#include "core/loader/process_base.h"

#include "core/base/paths.h"

#include <algorithm>

namespace ldscope {

ProcessBase::ProcessBase(Catalog& catalog)
    : m_catalog(&catalog)
{
}

std::string_view ProcessBase::variable(std::string_view name) const
{
    const auto found = environment().variables.find(name);
    return found == environment().variables.end() ? std::string_view() : found->second;
}

ObjectPtr ProcessBase::findHeld(BinaryId binary) const
{
    const auto found = std::ranges::find_if(
        m_held, [&](const ObjectPtr& object) { return m_catalog->sameFile(object->binary, binary); });
    return found == m_held.end() ? nullptr : *found;
}

bool ProcessBase::settle(Load& load, const Fresh& fresh, bool keepOnFailure)
{
    load.before = m_held;
    for (const auto& object : fresh)
        object->fails = !object->failures.empty();
    const auto troubled = [](const ObjectPtr& object) { return object->fails || !object->unknown.empty(); };
    // Dependencies may form cycles, so repeat until nothing changes.
    for (bool changed = std::ranges::any_of(load.group, troubled); changed;) {
        changed = false;
        for (const auto& object : fresh) {
            for (const auto& edge : object->edges) {
                const auto target = edge.state == Edge::State::Resolved ? load.find(edge.target) : nullptr;
                if (target && target->fails && !object->fails)
                    changed = object->fails = true;
                if (target && !target->unknown.empty() && object->unknown.empty()) {
                    object->unknown = target->unknown;
                    changed = true;
                }
            }
        }
    }
    for (const auto& object : load.group) {
        if (object->fails && std::ranges::contains(m_held, object))
            load.failures.insert(load.failures.end(), object->failures.begin(), object->failures.end());
        if (load.unknown.empty())
            load.unknown = object->unknown;
    }
    if (!load.failures.empty() && !keepOnFailure)
        return false;
    m_held.insert(m_held.end(), fresh.begin(), fresh.end());
    return true;
}

bool hasHashedName(std::string_view name)
{
    const auto fields = split(fileName(name), '-');
    return std::any_of(fields.begin() + 1, fields.end(), [](std::string_view field) {
        field = field.substr(0, field.find('.'));
        return field.size() >= 8 && field.find_first_not_of("0123456789abcdef") == std::string_view::npos;
    });
}

bool mayComeFromElsewhere(const Catalog& catalog, std::string_view name)
{
    if (catalog.environment().complete || hasHashedName(name))
        return false;
    for (std::size_t i = 0; i < catalog.size(); ++i)
        if (fileName(catalog.path(static_cast<BinaryId>(i))) == fileName(name))
            return false;
    return true;
}

bool isPythonApi(std::string_view symbol)
{
    if (symbol.starts_with('_'))
        symbol.remove_prefix(1);
    return symbol.size() > 2 && symbol.starts_with("Py")
        && (symbol[2] == '_' || (symbol[2] >= 'A' && symbol[2] <= 'Z'));
}

} // namespace ldscope
