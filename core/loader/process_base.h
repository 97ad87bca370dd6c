#pragma once

#include "core/loader/process.h"

namespace ldscope {

// The bookkeeping that every loader shares: what the process holds, and how failure spreads.
class ProcessBase : public Process {
protected:
    using Fresh = std::vector<std::shared_ptr<LoadedObject>>; // the objects that one load adds

    explicit ProcessBase(Catalog& catalog);

    Catalog& catalog() const { return *m_catalog; }
    const Environment& environment() const { return m_catalog->environment(); }
    const Binary& facts(BinaryId id) const { return m_catalog->binary(id); }
    std::string_view variable(std::string_view name) const; // empty when unset
    const std::vector<ObjectPtr>& held() const { return m_held; }
    ObjectPtr findHeld(BinaryId binary) const; // also through hard links

    // Ends a load whose `group` is complete. Marks each fresh object that fails or is unknown through a
    // dependency, appends the failures of older objects in the group to `load.failures`, fills `before` and
    // `unknown`, and keeps the fresh objects unless the load failed. Returns whether it kept them.
    bool settle(Load& load, const Fresh& fresh, bool keepOnFailure);

private:
    Catalog* m_catalog;
    std::vector<ObjectPtr> m_held;
};

// Whether a library that was not found could come with a dependency that was not supplied.
bool mayComeFromElsewhere(const Catalog& catalog, std::string_view name);
// "libgfortran-040039e1.so.5": renamed by auditwheel or delvewheel, so only its own wheel can have it.
bool hasHashedName(std::string_view name);
bool isPythonApi(std::string_view symbol); // without Mach-O's underscore

} // namespace ldscope
