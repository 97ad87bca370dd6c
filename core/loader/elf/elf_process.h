#pragma once

#include "core/loader/process_base.h"

namespace ldscope {

// What glibc and musl have in common: map the dependencies breadth-first, then look each symbol up in the
// global scope and the new group. They differ in where they search and in what counts as a match.
class ElfProcess : public ProcessBase {
public:
    Load start(BinaryId program) override;
    Load open(const OpenRequest& request) override;

protected:
    using ProcessBase::ProcessBase;

    // Appends to the edge's candidates until one is chosen or fatal.
    virtual void search(Edge& edge, const LoadedObject* requester, const Loading& loading) = 0;
    virtual std::string notLoadedMessage(const Edge& edge, const LoadedObject* requester) const = 0;
    virtual std::string undefinedMessage(const LoadedObject& requester, const Import& symbol) const = 0;
    // The export of `provider` that satisfies the import, given the first one of its name.
    virtual std::uint32_t pickExport(const Binary& requester, const Import& symbol, const Binary& provider,
                                     std::uint32_t first, std::uint32_t nameHash) const = 0;
    virtual void checkBeforeBinding(Loading& /*loading*/, LoadedObject& /*object*/) {}
    virtual void checkAfterBinding(Loading& loading, LoadedObject& object) = 0;
    virtual bool reusesBySoname() const = 0;
    virtual bool startsLazily() const = 0; // whether a program can start with calls that nothing defines
    // The order in which the new files are relocated. It decides whose error is printed.
    virtual std::vector<LoadedObject*> bindingOrder(const Loading& loading) const = 0;

    const LoadedObject* program(const Loading& loading) const { return find(m_program, loading); }
    // The edge to the library that a version is required of: DT_VERNEED's vn_file. Null for any other version.
    const Edge* edgeOfVersion(const LoadedObject& object, std::size_t version) const;
    std::string originOf(const LoadedObject& object) const;
    const std::string& loaderPath() const { return m_loaderPath; } // the program's PT_INTERP

private:
    Edge locate(const std::string& name, const LoadedObject* requester, const Loading& loading);
    void decideAbsence(Edge& edge) const;
    void followEdge(Loading& loading, LoadedObject* requester, Edge& edge);
    void rememberNames(const Edge& edge, bool isNewFile);
    // A binding in terms that hold in any process with the same scope.
    struct Definition {
        std::uint32_t placeInScope = UINT32_MAX; // if no file has it
        std::uint32_t exportIndex = 0;
    };
    struct Lookups {
        std::vector<BinaryPtr> scope;
        std::vector<std::vector<Definition>> byFile; // for each new file, one for each of its imports
    };
    std::vector<Definition> definitionsFor(BinaryId requester, const std::vector<BinaryId>& scope) const;
    std::shared_ptr<const Lookups> lookUpImports(const Loading& loading) const;
    void bind(Loading& loading, LoadedObject& object);
    Binding::State stateOfAbsent(const Loading& loading, LoadedObject& object, const Import& symbol) const;
    std::optional<Binding::State> stateWithoutSystem(const Load& load, LoadedObject& object,
                                                     const Import& symbol) const;
    bool hasEarlierCause(const Load& load, const LoadedObject& object, const Import& symbol) const;
    bool mapAndBind(Loading& loading); // returns whether the new files stay

    BinaryId m_program = BinaryId::None;
    std::string m_loaderPath;
    std::vector<BinaryId> m_global;
    std::vector<std::pair<std::string, BinaryId>> m_names; // each name that a loaded object answers to
};

} // namespace ldscope
