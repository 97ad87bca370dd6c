#include "core/diagnosis/facts.h"

#include "core/diagnosis/diagnosis.h"

#include <algorithm>

namespace ldscope {

Fact::Fact(bool holds)
    : items(holds ? 1 : 0)
{
}

Fact::Fact(const char* name)
    : Fact(std::string_view(name))
{
}

Fact::Fact(const std::string& name)
    : Fact(std::string_view(name))
{
}

Fact::Fact(std::string_view name)
{
    if (!name.empty())
        items.emplace_back(std::string(name));
}

Fact::Fact(std::uint64_t number)
    : items{number}
{
}

Fact::Fact(BinaryId file)
{
    if (file != BinaryId::None)
        items.emplace_back(file);
}

Fact::Fact(PackageId package)
{
    if (package != PackageId::None)
        items.emplace_back(package);
}

Fact::Fact(Facts row)
    : items{Row{std::make_shared<Facts>(std::move(row)), std::nullopt}}
{
}

Fact::Fact(const Diagnosis& other)
    : items{Row{std::make_shared<Facts>(other.facts), other.cause}}
{
}

void Fact::append(const Fact& more)
{
    items.insert(items.end(), more.items.begin(), more.items.end());
}

Facts::Facts(std::initializer_list<std::pair<std::string_view, Fact>> facts)
    : m_facts(facts.begin(), facts.end())
{
}

void Facts::add(std::string_view name, const Fact& fact)
{
    m_facts[name].append(fact);
}

void Facts::add(const Facts& more)
{
    for (const auto& [name, fact] : more.m_facts)
        add(name, fact);
}

const Fact& Facts::operator[](std::string_view name) const
{
    static const Fact unknown;
    const auto found = m_facts.find(name);
    return found == m_facts.end() ? unknown : found->second;
}

bool Facts::holdsName(std::string_view name) const
{
    for (const auto& [key, fact] : m_facts)
        for (const auto& item : fact.items)
            if (const auto* text = std::get_if<std::string>(&item); text != nullptr && *text == name)
                return true;
    return false;
}

} // namespace ldscope
