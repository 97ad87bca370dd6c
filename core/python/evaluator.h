#pragma once

#include "core/python/value.h"

// Evaluates Python code against a target, without running it.
//
// It is an interpreter in which a value is known, one of a few, or unknown. Whatever is not modelled gives an unknown
// value, and never an error. A branch on an unknown value evaluates both arms, and merges what they assign. What
// happens inside such an arm is possible, not certain, and so is what follows an arm that returns or breaks.
//
// Only what bears on loads is evaluated. A module's statement that loads, imports or raises runs in its turn. Any other
// is deferred, and runs if and when one of the variables that it binds is read. A module that is not evaluated at all
// has all its statements deferred, so its constants and functions cost nothing until evaluated code uses them.
//
// The standard library is never evaluated. The parts that loaders use are modelled in stdlib/.
namespace ldscope::python {

class Evaluator;

// How many of an iterator's items the code around it takes.
enum class Taken : std::uint8_t { Unknown, Some, All };

struct Arguments {
    Values positional;
    std::vector<std::pair<std::string, Value>> keywords;
    bool isOpen = false;          // a * or ** of unknown contents
    Taken taken = Taken::Unknown; // of the call's result

    const Value& operator[](std::size_t index) const; // unknown if it was not passed
    Value get(std::size_t index, std::string_view keyword, Value otherwise = Value::none()) const;
    std::size_t size() const { return positional.size(); }
};

bool raisesAgain(const Node& handler);

// What one process knows. Copy it with the process.
struct Memory {
    Heap heap;
    StringMap<Value> scopes;     // of the modules, by name
    StringMap<Value> singletons; // sys.path, os.environ and the like, once they have been used
    std::int64_t stepsLeft = 2'000'000;
    int depth = 0; // of the evaluator's own recursion, through all the modules that are running
};

class Evaluator {
public:
    // For the run of one module. `isCaught` if a try around its import would see its exception.
    Evaluator(Memory& memory, System& system, Effects& effects, std::string module, bool isCaught);

    // Each returns the exception with which the import certainly fails, if any.
    ExceptionPtr run(const Program& program, const Names& foreignLoaders);
    // Asks the finders on sys.meta_path for a module that has no file. `isFound` is empty if that is not known.
    ExceptionPtr runImportHooks(Answer& isFound);
    static std::size_t countImportHooks(Memory& memory);

    // The rest is for the models of the standard library.
    class Nesting;
    class Guard;
    Heap& heap() { return m_memory.heap; }
    System& system() { return m_system; }
    Effects& effects() { return m_effects; }
    bool isQuiet() const { return m_control.isQuiet; }
    bool halted() const { return m_control.exit.signal != Signal::None; }
    Site site() const;
    bool spend(std::size_t steps = 1); // false once the budget is used up
    void addClue(Clue clue);

    Value make(Object object);
    Value list(Values items, Object::Kind kind = Object::Kind::List);
    Value record(std::string name, std::initializer_list<std::pair<std::string, Value>> fields = {});
    Value singleton(const std::string& name, const std::function<Value()>& create);
    Object itemsOf(const Value& iterable); // as a List; an open one if they are not known
    void append(Object& list, Value item, std::size_t at = SIZE_MAX);
    bool mayBeSkipped(const Object& changed) const; // whether a change made now is less certain than the object

    Answer truthOf(const Value& value); // unlike the heap's, this asks an instance
    Value attribute(const Value& object, std::string_view name);
    Answer hasAttribute(const Value& object, std::string_view name);
    void setAttribute(const Value& object, std::string_view name, Value value);
    Value globals() const { return m_control.frame->globals; }
    void importStar(const Value& scope, const Value& module);
    Value call(const Value& function, Arguments arguments);
    Value superOfMethod();
    // Applies `action` to each value that this one may have, as branches.
    Value forEach(const Value& value, const std::function<Value(const Value&)>& action);

    Value importModule(const std::string& name);
    bool canFind(const std::string& module); // with sys.path as the code has left it so far
    std::string absoluteName(std::string_view name, std::string_view package) const;
    ExceptionPtr load(const LoadCall& call); // raises nothing
    Value raise(ExceptionPtr exception);
    Value raise(std::string_view builtinType, const Value& message = {});
    Value exceptionValue(ExceptionPtr exception);
    Value skipCall(std::string_view name, bool isLoad);
    void noteWritten(const Value& path);         // the code may have made this file
    bool mayBeWritten(std::string_view path);    // by what has been evaluated
    bool mayBeMadeByCode(std::string_view path); // for an absent file; this also runs deferred statements

private:
    // Ordered by how much code each one skips.
    enum class Signal : std::uint8_t { None, Continue, Break, Return, Raise };
    struct Exit {
        Signal signal = Signal::None;
        Value value;
        ExceptionPtr exception;
    };
    // The run of a module's statements, a class's or a function's.
    struct Frame {
        Value scope;
        Value globals;
        const Program* program = nullptr;
        std::uint32_t line = 0;
        Doubts doubts; // on entry
        int calls = 0; // functions on the stack
        const Node* function = nullptr;
        const Frame* caller = nullptr;
        Value owner; // the class of a method
        Value self;
        std::map<std::string_view, Value> outerNames; // `global` and `nonlocal` names, with their scopes
        std::optional<Value> mayReturn;
        std::function<void(const Value&)> onYield;
        Taken taken = Taken::Unknown; // of what the function returns or yields
    };
    // An assignment inside a branch, with the value that it replaced.
    struct Write {
        Object* scope = nullptr;
        std::string name;
        std::optional<Value> value;
    };
    // A deferred statement runs with a fresh one of these, since it belongs to an earlier time.
    struct Control {
        Frame* frame = nullptr;
        Exit exit;
        Doubts doubts;
        bool isQuiet = false; // only values are wanted: nothing is imported or loaded
        int tries = 0;        // try blocks with handlers around this point
        int guards = 0;       // those of them that swallow what they catch
        int loops = 0;
        int skippedCalls = 0;
        ExceptionPtr handled;  // by the except block that is running
        ExceptionPtr mayRaise; // by a branch in the innermost try block
        std::vector<Write>* writes = nullptr;
    };

    // evaluator.cpp: modules and variables
    Value scopeOf(const std::string& module, bool isRunning = false);
    void runTopStatement(const Node& statement);
    void failModule(const ExceptionPtr& exception);
    bool usesNoLibrary(const Summary& summary);
    bool defer(const Node& statement);
    void runDeferred(const Value& scope, std::string_view name);
    std::optional<Value> findGlobal(const Value& scope, std::string_view name);
    std::optional<Value> findInStarImports(const Value& scope, std::string_view name);
    Value moduleAttribute(const std::string& module, std::string_view name);
    Value versionOf(const std::string& module, Value stated);
    Value lookUp(std::string_view name);
    Value resolved(const Value& value);
    void bind(std::string_view name, Value value);
    void write(const Value& scope, std::string_view name, Value value);

    // hidden_effects.cpp
    void deferIn(Object& scope, const Node& statement, const Summary& summary);

    // catchers.cpp
    bool mayCatchAsDecorator(const Node& decorator);
    bool mayCatchInside(const Program& program, const Node& node, std::vector<std::string_view> wrapped);
    bool mayCatchAsContext(const Node& expression, const Value& context);

    // imports.cpp
    Value moduleValue(const std::string& name);
    bool require(const std::string& name, bool mustExist);
    void runImport(const Node& statement);
    std::string packageOf(const std::string& module);
    std::string currentPackage();
    void runFrom(const Node& statement);
    void passOnImportFolders();
    void setAsideSince(std::size_t clues, int loads);

    // branches.cpp
    void branch(const std::function<void()>& one, const std::function<void()>& other = {});
    void choose(const Node& test, const std::function<void()>& then, const std::function<void()>& otherwise);
    void narrow(const Node& test, bool holds);
    void makePossible(const Exit& exit);

    // statements.cpp
    void execute(const Node& statement);
    void assign(const Node& target, const Value& value);
    void runIf(std::span<const Node> chain);
    void runLoop(const Node& loop);
    bool runTurn(const std::function<void()>& body, bool isCertain);
    void runTry(const Node& statement);
    const Node* handlerFor(const Node& statement, const Exception& exception);
    void runHandler(const Node& handler, const ExceptionPtr& exception);
    void runWith(const Node& statement);
    void runRaise(const Node& statement);

    // expressions.cpp
    Value evaluate(const Node& node, Taken taken = Taken::Unknown);
    Value evaluateLogic(const Node& node);
    Value evaluateComparison(const Node& node);
    Value evaluateFormat(const Node& node);
    Value evaluateDisplay(const Node& node);
    Value evaluateComprehension(const Node& node, Taken taken);
    void addComprehended(const Node& node, std::size_t clause, const Value& result, Guard* afterFirst);
    Value evaluateYield(const Node& node);

    // calls.cpp
    Value evaluateCall(const Node& node, Taken taken);
    Value callBuiltin(const std::string& name, const Arguments& arguments, std::size_t first = 0);
    Value callFunction(const Object& function, const Arguments& arguments,
                       std::function<void(const Value&)> onYield = {});
    Value defineFunction(const Node& node);
    void bindParameters(const Object& function, const Arguments& arguments);
    Value defineClass(const Node& node);
    Value instantiate(const Value& type, Arguments arguments);
    void initializeFields(const Value& instance, const Arguments& arguments);
    std::optional<Value> findInClass(const Value& type, std::string_view name, int depth = 0);
    Strings classNames(const Value& type, int depth = 0);
    Value memberOf(const Value& receiver, const Value& type, std::string_view name);

    Memory& m_memory;
    System& m_system;
    Effects& m_effects;
    std::string m_module;
    bool m_isCaught;
    const Names* m_foreignLoaders = nullptr;
    Control m_control;
    Frame m_top;
    std::int64_t m_stepsLeft = 0; // for the module's statement that is running
    std::vector<Clue> m_clues;
    std::size_t m_earlierClues = 0; // how many are from earlier statements
    int m_loads = 0;                // of native files, that worked
    int m_catches = 0;              // exceptions that a handler has taken
    ExceptionPtr m_failure;
    std::size_t m_seenImportFolders = 0;
    Strings m_resolving; // Imported values that are being looked up
    // The names in the `global` statements of each module's functions.
    std::map<std::pair<const Object*, std::string_view>, std::vector<std::string_view>> m_globalsOf;
};

// Counts one level of the evaluator's recursion, for as long as it lives.
class Evaluator::Nesting {
public:
    explicit Nesting(Evaluator& evaluator)
        : m_depth(++evaluator.m_memory.depth)
    {
    }
    Nesting(const Nesting&) = delete;
    Nesting& operator=(const Nesting&) = delete;
    ~Nesting() { --m_depth; }
    bool isTooDeep() const { return m_depth > 300; }

private:
    int& m_depth;
};

// For code whose exception may never be seen: something around it may catch it, or the code may not be reached.
// Between `start` and `end`, loads are guarded as in a try block. The values that the code computes stay exact.
class Evaluator::Guard {
public:
    explicit Guard(Evaluator& evaluator)
        : m_evaluator(evaluator)
        , m_raises(evaluator.m_control.doubts.raises)
    {
    }
    void start(); // does nothing the second time
    bool end();   // whether the code raised, which is from then on only possible

private:
    Evaluator& m_evaluator;
    int m_raises;
    bool m_isOn = false;
};

} // namespace ldscope::python
