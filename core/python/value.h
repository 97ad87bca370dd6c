#pragma once

#include "core/python/host.h"

#include <deque>

namespace ldscope::python {

// A Python value, as far as it is known. Those that cannot change are held here, and the others in the Heap.
struct Value {
    enum class Kind : std::uint8_t {
        Unknown, // `text` may sketch a string, with "…" for its unknown parts
        None,
        Bool,
        Int,
        Str, // also bytes
        Path,
        Version,  // parsed by packaging or distutils
        Builtin,  // something of the standard library, by its dotted name
        Module,   // any other module, by its name
        Imported, // "module:name", which is looked up only when it is used
        Object,   // `number` is its place in the Heap
    };
    Kind kind = Kind::Unknown;
    std::int64_t number = 0;
    std::string text;

    static Value none() { return {.kind = Kind::None}; }
    static Value truth(Answer holds);
    static Value integer(std::int64_t number) { return {.kind = Kind::Int, .number = number}; }
    static Value string(std::string_view text, Kind kind = Kind::Str); // Unknown if it is too long
    static Value builtin(std::string_view name) { return string(name, Kind::Builtin); }

    bool is(Kind other) const { return kind == other; }
    bool isUnknown() const { return kind == Kind::Unknown; }
    bool isString() const { return kind == Kind::Str; }
    bool isPathLike() const { return kind == Kind::Str || kind == Kind::Path; }
    bool isNumber() const { return kind == Kind::Int || kind == Kind::Bool; }
    bool operator==(const Value&) const = default;
};
using Values = std::vector<Value>;

// Why the code that is being evaluated may not run. Each number counts the reasons of one kind.
struct Doubts {
    int arms = 0;      // it is in a branch on an unknown value
    int returns = 0;   // an earlier branch may have left its function,
    int breaks = 0;    // or its loop,
    int continues = 0; // or this turn of its loop,
    int raises = 0;    // or its try block

    int afterExits() const { return returns + breaks + continues + raises; }
    int total() const { return arms + afterExits(); }
};

struct Object {
    enum class Kind : std::uint8_t {
        List, // also a set, and any iterator
        Tuple,
        Dict,     // `items` has each key, then its value
        OneOf,    // one of `items`
        Scope,    // variables, in `fields`. For a module's, `name` is the module, and `items` what it imports * from
        Function, // `node`, and the scope `parent`
        Bound,    // the function items[0], with the other items as its first arguments
        Class,    // `node`, with the bases in `items`
        Instance, // of the class `parent`
        Record,   // something of the standard library, whose methods are the builtins "NAME.method"
    };
    struct Field {
        Value value;
        std::uint32_t line = 0; // in a module's scope, where it was last assigned
    };
    struct Deferred {
        const Node* statement = nullptr; // null once it has run
        const Summary* summary = nullptr;
    };

    Kind kind = Kind::List;
    std::string name;
    Values items;
    std::map<std::string, Field, std::less<>> fields;
    bool isVague = false;     // some items may not be there
    bool isOpen = false;      // there may be more
    bool isOpenAtEnd = false; // and those come after `items`
    Doubts doubts;            // when it was made

    Value parent;
    const Node* node = nullptr;
    const Program* program = nullptr;
    ExceptionPtr exception;
    std::vector<Deferred> deferred;                             // of a module's scope
    std::set<std::pair<std::string_view, std::size_t>> binders; // each name that one of those binds, with its index
    std::uint32_t position = 0; // the line of the module's statement that is running; 0 if none is

    void defer(const Node& statement, const Summary& summary);
    bool is(Kind other) const { return kind == other; }
    bool isSequence() const { return kind == Kind::List || kind == Kind::Tuple; }
    bool isExact() const { return !isVague && !isOpen; }
};

// All objects of one process. They refer to each other by number, so a copy of the heap is a copy of the process.
// Nothing is freed; the evaluator's budget bounds what is made.
class Heap {
public:
    static constexpr std::size_t mostItems = 2000; // of a list or dict; further ones only make it open

    Value add(Object object);
    Object* find(const Value& value); // null unless it is an object; valid for as long as the heap
    Object* find(const Value& value, Object::Kind kind);

    // One of the two. With too many alternatives, unknown.
    Value either(const Value& one, const Value& other);
    Values alternatives(const Value& value);

    Answer truthOf(const Value& value);
    Answer equals(const Value& left, const Value& right, int depth = 0);
    Value textOf(const Value& value); // str()

private:
    std::deque<Object> m_objects;
};

// Joins strings. If a part is not known, the result is unknown, with a sketch.
Value concatenate(std::span<const Value> parts);

} // namespace ldscope::python
