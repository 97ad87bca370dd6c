#pragma once

#include "core/loader/assumptions.h"

#include <span>

namespace ldscope::dyld {

// Resolves imports as Loader::resolveSymbol in dyld's source does. Most name the one library that they must come
// from, the two-level namespace; the rest are looked up in every image that is not hidden.
class Binder {
public:
    // `images` is all that the process holds, in load order, and `scope` those of them that are not hidden.
    Binder(const Catalog& catalog, const Assumptions& assumptions, std::span<const LoadedObject* const> images,
           std::span<const BinaryId> scope, BinaryId program);

    // Never WeakNull or Deferred: whether an absent symbol matters is for the caller to say.
    Binding resolve(const LoadedObject& object, const Import& symbol) const;
    const LoadedObject* expectedIn(const LoadedObject& object, const Import& symbol) const;

private:
    const LoadedObject* image(BinaryId binary) const;
    bool isProgramApi(std::string_view symbol) const;
    Binding inImage(BinaryId binary, std::string_view name, bool followLibraries) const;
    Binding inAnyImage(const LoadedObject& object, const Import& symbol) const;
    Binding::State stateOfAbsent(const LoadedObject& object, const Import& symbol) const;

    const Catalog& m_catalog;
    const Assumptions& m_assumptions;
    std::span<const BinaryId> m_scope;
    BinaryId m_program;
    std::unordered_map<BinaryId, const LoadedObject*> m_images;
    Strings m_assumedLibraries;
    bool m_hasGaps = false; // some library is missing, unknown or unreadable
};

} // namespace ldscope::dyld
