#pragma once

#include "core/link/link.h"
#include "core/source/folder_source.h"
#include "tests/support/workshop.h"

#include <QRegularExpression>

#include <stdexcept>

namespace ldscope::test {

inline linking::LinkPtr replayIn(const Workshop& dir, const Strings& words)
{
    const auto source = openFolder();
    const auto link = linking::parseLinkCommand(*source, words, dir.path()).and_then([&](linking::LinkCommand command) {
        return linking::replayLink(source, std::move(command), true);
    });
    if (!link)
        throw std::runtime_error(link.error().message);
    return *link;
}

inline QStringList sorted(QStringList items)
{
    items.sort();
    items.removeDuplicates();
    return items;
}

// Each as "libfoo.a(bar.o)".
inline QStringList linkedMembers(const linking::Link& link)
{
    QStringList labels;
    for (const auto id : link.members())
        if (link.outcome.isLinked(id))
            labels << QString::fromStdString(link.unit(id).label());
    return sorted(labels);
}

// The same, from the map that GNU ld or one of LLVM's linkers wrote.
inline QStringList mappedMembers(std::string_view map)
{
    static const QRegularExpression member(R"(([^\s/()]+\.a\([^\s()]+\)))");
    if (map.starts_with("Archive member included"))
        map = map.substr(0, map.find("\nMemory Configuration"));
    QStringList labels;
    for (const auto& match : member.globalMatch(QString::fromUtf8(map)))
        labels << match.captured(1);
    return sorted(labels);
}

} // namespace ldscope::test
