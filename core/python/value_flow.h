#pragma once

#include "core/base/text.h"
#include "core/python/lexer.h"

#include <map>

namespace ldscope::python {

// Which literals and names can reach an expression, within one file and whatever the order of statements.
// That is enough to tell which file a ctypes.CDLL(path) means, without evaluating anything.
class ValueFlow {
public:
    struct Reach {
        Strings words;    // literals that could be part of a path; * stands for what an f-string fills in
        Strings packages; // those whose __path__ takes part
        bool global = false;
        bool lazy = false;
        bool buildsPath = false; // something other than a literal or a plain variable takes part
    };

    // The tokens must outlive this object.
    void addStatement(std::string_view function, Tokens statement);
    void addFunction(std::string_view name, Tokens parameters);
    Reach reach(std::string_view function, Tokens expression) const;

private:
    struct Value {
        std::string_view function; // where its names are looked up
        Tokens tokens;
    };
    using Key = std::pair<std::string_view, std::string_view>; // function and name

    void bind(std::string_view function, Tokens targets, Tokens value);
    std::vector<Value> valuesOf(const Key& key) const;

    std::multimap<Key, Value> m_assignments;
    std::map<Key, std::size_t> m_parameters;
    std::multimap<std::string_view, Value> m_calls;
};

} // namespace ldscope::python
