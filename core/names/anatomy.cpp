#include "core/names/anatomy.h"

#include "core/names/demangle.h"
#include "core/names/signature.h"

#include <utility>

namespace ldscope {
namespace {

Anatomy dissectBare(std::string_view name)
{
    if (!isMangled(name))
        return {std::string(name),
                {{std::string(name),
                  "a plain name, as C and extern \"C\" give: it says nothing of types",
                  PartKind::Name,
                  {0, name.size()}}}};
    Anatomy anatomy = name.front() == '?' ? names::dissectMsvc(name) : names::dissectItanium(name);
    if (!anatomy.demangled.empty())
        return anatomy;

    anatomy.demangled = name;
    std::size_t read = 0;
    for (const NamePart& part : anatomy.parts)
        read += part.text.size();
    if (read == name.size()) {
        NamePart& last = anatomy.parts.back();
        last.kind = PartKind::Unknown;
        last.meaning = "the name stops here before it is whole; it may have been cut short";
    } else {
        anatomy.parts.push_back({std::string(name.substr(read)),
                                 "ldscope cannot read on from here: the name is cut short, malformed, too large, or "
                                 "in a form that it does not know",
                                 PartKind::Unknown,
                                 {}});
    }
    return anatomy;
}

} // namespace

bool Anatomy::complete() const
{
    return !std::ranges::contains(parts, PartKind::Unknown, &NamePart::kind);
}

std::vector<std::size_t> Anatomy::partsBySignatureByte() const
{
    std::vector<std::size_t> owners(demangled.size(), parts.size());
    for (std::size_t index = 0; index < parts.size(); ++index) {
        const TextRange range = parts[index].signature;
        for (std::size_t at = range.begin; at < range.end; ++at)
            if (owners[at] == parts.size() || range.size() < parts[owners[at]].signature.size())
                owners[at] = index;
    }
    return owners;
}

Anatomy dissect(std::string_view name)
{
    const std::string_view bare = undecorated(name);
    if (bare.empty())
        return {};
    Anatomy anatomy = dissectBare(bare);
    const auto before = static_cast<std::size_t>(bare.data() - name.data());
    if (before > 0)
        anatomy.parts.insert(anatomy.parts.begin(),
                             {std::string(name.substr(0, before)),
                              "the slot of the import table that Windows fills with the symbol's address",
                              PartKind::Special,
                              {}});
    if (const std::string_view version = name.substr(before + bare.size()); !version.empty()) {
        const std::size_t begin = anatomy.demangled.size();
        anatomy.demangled += version;
        anatomy.parts.push_back({std::string(version),
                                 version.starts_with("@@") ? "the symbol's default version; no part of the name itself"
                                                           : "a symbol version; no part of the name itself",
                                 PartKind::AbiTag,
                                 {begin, anatomy.demangled.size()}});
    }
    return anatomy;
}

std::string_view nameOf(PartKind kind)
{
    return partKindNames.at(std::to_underlying(kind));
}

} // namespace ldscope
