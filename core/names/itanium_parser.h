#pragma once

#include "core/names/limits.h"

#include <llvm/Demangle/ItaniumDemangle.h>

#include <memory_resource>
#include <optional>
#include <string>

// LLVM's parser and printer for Itanium names, which have no limits of their own, with limits.
namespace ldscope::names {

namespace itanium = llvm::itanium_demangle;

class NodeArena {
public:
    template <class T, class... Arguments> T* makeNode(Arguments&&... arguments)
    {
        return new (m_memory.allocate(sizeof(T), alignof(T))) T(std::forward<Arguments>(arguments)...);
    }
    void* allocateNodeArray(std::size_t count) { return m_memory.allocate((count + 1) * sizeof(void*)); }

private:
    std::pmr::monotonic_buffer_resource m_memory{4096};
};

// LLVM calls each rule of the grammar through `Derived`. Every cycle in the grammar passes one of these.
template <class Derived> class BoundedParser : public itanium::AbstractManglingParser<Derived, NodeArena> {
    using Base = itanium::AbstractManglingParser<Derived, NodeArena>;

public:
    itanium::Node* parseWhole()
    {
        const std::string_view name(this->First, this->Last);
        return name.size() <= longestName && !mayNestUnseen(name) ? this->parse() : nullptr;
    }

    // NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): this is how LLVM's parser is extended
    itanium::Node* parseType() { return nested(&Base::parseType); }
    itanium::Node* parseQualifiedType() { return nested(&Base::parseQualifiedType); }
    itanium::Node* parseExpr() { return nested(&Base::parseExpr); }
    itanium::Node* parseBracedExpr() { return nested(&Base::parseBracedExpr); }
    itanium::Node* parseTemplateArg() { return nested(&Base::parseTemplateArg); }
    itanium::Node* parseEncoding(bool parameters = true) { return nested(&Base::parseEncoding, parameters); }
    itanium::Node* parseName(Base::NameState* state = nullptr) { return nested(&Base::parseName, state); }
    // NOLINTEND(bugprone-derived-method-shadowing-base-method)

private:
    friend Derived;
    explicit BoundedParser(std::string_view name)
        : Base(name.data(), name.data() + name.size())
    {
    }

    template <class Rule, class... Arguments> itanium::Node* nested(Rule rule, Arguments... arguments)
    {
        const Nesting nesting(m_depth);
        return nesting.tooDeep() ? nullptr : (this->*rule)(arguments...);
    }

    // Two rules call themselves directly: declarations of template parameters (Tp, Tt) and vendors' types (u and
    // a length). Whatever might start one is counted beforehand.
    static bool mayNestUnseen(std::string_view name)
    {
        int count = 0;
        for (std::size_t at = 1; at < name.size(); ++at) {
            const char next = name[at];
            count +=
                name[at - 1] == 'T' ? next == 'p' || next == 't' : name[at - 1] == 'u' && next >= '0' && next <= '9';
        }
        return count > deepestNesting;
    }

    int m_depth = 0;
};

class BoundedPrinter : public itanium::OutputBuffer {
public:
    // LLVM looks at the last character without asking whether there is one.
    BoundedPrinter() { *this += ' '; }
    ~BoundedPrinter() override { std::free(getBuffer()); }

    // Empty once a limit has been passed, in this call or an earlier one.
    std::string text(const itanium::Node& node)
    {
        setCurrentPosition(1);
        CurrentPackIndex = CurrentPackMax = std::numeric_limits<unsigned>::max();
        node.print(*this);
        return m_exhausted ? std::string() : std::string(getBuffer() + 1, position());
    }
    bool exhausted() const { return m_exhausted; }

    void printLeft(const itanium::Node& node) override
    {
        if (const Nesting nesting(m_depth); mayPrint(nesting))
            OutputBuffer::printLeft(node);
    }
    void printRight(const itanium::Node& node) override
    {
        if (const Nesting nesting(m_depth); mayPrint(nesting))
            OutputBuffer::printRight(node);
    }

protected:
    std::size_t position() const { return getCurrentPosition() - 1; }

private:
    // Steps count too, since empty parameter packs take time and print nothing.
    bool mayPrint(const Nesting& nesting)
    {
        m_exhausted = m_exhausted || nesting.tooDeep() || position() > longestSignature || ++m_steps > longestSignature;
        return !m_exhausted;
    }

    int m_depth = 0;
    std::size_t m_steps = 0;
    bool m_exhausted = false;
};

} // namespace ldscope::names
