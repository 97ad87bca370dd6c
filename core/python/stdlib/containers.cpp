#include "core/python/stdlib/stdlib.h"

#include <algorithm>

// Lists, tuples, sets and dicts.
namespace ldscope::python {
namespace {

// Where a dict has the key: the index of its value, or 0 if it certainly has none.
std::optional<std::size_t> placeOfKey(Evaluator& evaluator, const Object& dict, const Value& key)
{
    bool isSure = !dict.isOpen && evaluator.spend(dict.items.size() / 8);
    for (std::size_t i = 0; i + 1 < dict.items.size(); i += 2) {
        const auto same = evaluator.heap().equals(dict.items[i], key);
        if (same == true)
            return i + 1;
        isSure = isSure && same.has_value();
    }
    return isSure ? std::optional<std::size_t>(0) : std::nullopt;
}

Value lookUpKey(Evaluator& evaluator, const Value& container, const Value& key, const std::function<Value()>& ifAbsent)
{
    const auto* dict = evaluator.heap().find(container, Object::Kind::Dict);
    const auto place = dict == nullptr ? std::nullopt : placeOfKey(evaluator, *dict, key);
    if (!place)
        return {};
    if (*place == 0)
        return ifAbsent();
    return dict->isVague ? evaluator.heap().either(dict->items[*place], {}) : dict->items[*place];
}

// The indices that a slice takes from a sequence of this size.
std::optional<std::vector<std::size_t>> indicesOf(const Object& slice, std::int64_t size)
{
    const auto& parts = slice.items;
    if (!std::ranges::all_of(parts, [](const Value& part) { return part.isNumber() || part.is(Value::Kind::None); }))
        return std::nullopt;
    const auto bound = [&](const Value& part, std::int64_t otherwise) {
        return part.isNumber() ? std::clamp<std::int64_t>(part.number < 0 ? part.number + size : part.number, 0, size)
                               : otherwise;
    };
    const bool reverses = parts[2] == Value::integer(-1) && !parts[0].isNumber() && !parts[1].isNumber();
    if (parts[2].isNumber() && !reverses)
        return std::nullopt;
    std::vector<std::size_t> indices;
    for (auto i = bound(parts[0], 0); i < bound(parts[1], size); ++i)
        indices.push_back(static_cast<std::size_t>(reverses ? size - 1 - i : i));
    return indices;
}

// Whether an index or a slice stays within the items that an open list is known to start with.
bool takesKnownStart(Evaluator& evaluator, const Value& container, const Value& key)
{
    const auto* list = evaluator.heap().find(container, Object::Kind::List);
    if (list == nullptr || !list->isOpenAtEnd || list->isVague)
        return false;
    const auto isUpTo = [](const Value& index, std::int64_t last) {
        return index.isNumber() && index.number >= 0 && index.number <= last;
    };
    const auto size = std::ssize(list->items);
    const auto* slice = evaluator.heap().find(key, Object::Kind::Record);
    if (slice == nullptr || slice->name != "slice")
        return isUpTo(key, size - 1);
    return (slice->items[0].is(Value::Kind::None) || isUpTo(slice->items[0], size)) && isUpTo(slice->items[1], size);
}

Value itemOfSequence(Evaluator& evaluator, const Value& container, const Value& key)
{
    const auto source = evaluator.itemsOf(container);
    const auto size = std::ssize(source.items);
    if (!source.isExact() && !takesKnownStart(evaluator, container, key))
        return {};
    if (key.isNumber()) {
        const auto index = key.number < 0 ? key.number + size : key.number;
        return index >= 0 && index < size ? source.items[static_cast<std::size_t>(index)]
                                          : raiseIfCaught(evaluator, "IndexError");
    }
    const auto* slice = evaluator.heap().find(key, Object::Kind::Record);
    const auto indices = slice != nullptr && slice->name == "slice" ? indicesOf(*slice, size) : std::nullopt;
    if (!indices)
        return {};
    Values taken;
    taken.reserve(indices->size());
    for (const auto index : *indices)
        taken.push_back(source.items[index]);
    const auto* object = evaluator.heap().find(container);
    return object == nullptr ? concatenate(taken) : evaluator.list(std::move(taken), object->kind);
}

Value itemOfOne(Evaluator& evaluator, const Value& container, const Value& key)
{
    const auto keyError = [&] { return raiseIfCaught(evaluator, "KeyError"); };
    if (container == Value::builtin("os.environ") || container == Value::builtin("sys.modules")) {
        auto value = container.text == "os.environ" ? readVariable(evaluator, key) : importedModule(evaluator, key);
        return value.is(Value::Kind::None) ? keyError() : value;
    }
    if (container.is(Value::Kind::Module))
        return key.isString() ? evaluator.attribute(container, key.text) : Value();
    if (const auto* dict = evaluator.heap().find(container, Object::Kind::Dict))
        return lookUpKey(evaluator, container, key, [&] {
            if (dict->name != "defaultdict")
                return keyError();
            auto made = evaluator.call(dict->parent, {});
            setItem(evaluator, container, key, made);
            return made;
        });
    return itemOfSequence(evaluator, container, key);
}

template <class Change> Value changeList(Evaluator& evaluator, const Value& receiver, const Change& change)
{
    if (auto* list = evaluator.heap().find(receiver, Object::Kind::List))
        change(*list);
    return Value::none();
}

Value extendList(Evaluator& e, const Arguments& a)
{
    return changeList(e, a[0], [&](Object& list) {
        auto more = e.itemsOf(a[1]);
        for (auto& item : more.items)
            e.append(list, std::move(item));
        list.isOpen = list.isOpen || more.isOpen;
        list.isVague = list.isVague || more.isVague;
    });
}

Value updateDict(Evaluator& e, const Arguments& a)
{
    auto* dict = e.heap().find(a[0], Object::Kind::Dict);
    if (dict == nullptr)
        return {};
    if (!setItems(e, a[0], a))
        dict->isOpen = dict->isVague = true;
    return Value::none();
}

// A list with an item for each key and value of a dict.
template <class Make> Value viewOfDict(Evaluator& evaluator, const Value& receiver, const Make& make)
{
    auto view = evaluator.itemsOf(receiver);
    const auto* dict = evaluator.heap().find(receiver, Object::Kind::Dict);
    for (std::size_t i = 0; dict != nullptr && i < view.items.size() && 2 * i + 1 < dict->items.size(); ++i)
        view.items[i] = make(view.items[i], dict->items[2 * i + 1]);
    return dict == nullptr ? Value() : evaluator.make(std::move(view));
}

} // namespace

Values stringValues(const Strings& strings, Value::Kind kind)
{
    Values values;
    values.reserve(strings.size());
    for (const auto& text : strings)
        values.push_back(Value::string(text, kind));
    return values;
}

void extendItems(Object& list, Object more)
{
    list.isVague = list.isVague || more.isVague;
    list.isOpen = list.isOpen || more.isOpen || list.items.size() + more.items.size() > Heap::mostItems;
    if (list.items.size() + more.items.size() <= Heap::mostItems)
        std::ranges::move(more.items, std::back_inserter(list.items));
}

Value getItem(Evaluator& evaluator, const Value& container, const Value& key)
{
    return evaluator.forEach(container, [&](const Value& one) {
        return evaluator.forEach(key, [&](const Value& index) { return itemOfOne(evaluator, one, index); });
    });
}

void setItem(Evaluator& evaluator, const Value& container, const Value& key, const Value& value)
{
    auto* object = evaluator.heap().find(container);
    if (container == Value::builtin("os.environ")) {
        writeVariable(evaluator, key, value);
    } else if (container == Value::builtin("sys.modules")) {
        addImportedModule(evaluator, key);
    } else if (container.is(Value::Kind::Module) && key.isString()) {
        evaluator.setAttribute(container, key.text, value);
    } else if (object != nullptr && object->is(Object::Kind::List)) {
        // This is mostly `sys.path[:0] = folders`.
        extendItems(*object, evaluator.itemsOf(key.isNumber() ? evaluator.list({value}) : value));
        object->isVague = true;
    } else if (object != nullptr && object->is(Object::Kind::Dict)) {
        const auto place = placeOfKey(evaluator, *object, key);
        const bool mayBeSkipped = evaluator.mayBeSkipped(*object);
        if (place.value_or(0) != 0) {
            auto& item = object->items[place.value_or(0)];
            item = mayBeSkipped ? evaluator.heap().either(item, value) : value;
        } else if (object->items.size() < Heap::mostItems) {
            object->items.insert(object->items.end(), {key, value});
            object->isVague = object->isVague || mayBeSkipped || !place;
        } else {
            object->isOpen = true;
        }
    }
}

bool setItems(Evaluator& evaluator, const Value& container, const Arguments& arguments)
{
    const auto& source = arguments[1];
    const bool isDict = evaluator.heap().find(source, Object::Kind::Dict) != nullptr;
    const auto more = arguments.size() > 1 ? evaluator.itemsOf(source) : Object();
    for (const auto& item : more.items) {
        const auto key = isDict ? item : getItem(evaluator, item, Value::integer(0));
        setItem(evaluator, container, key,
                isDict ? getItem(evaluator, source, item) : getItem(evaluator, item, Value::integer(1)));
    }
    for (const auto& [name, value] : arguments.keywords)
        setItem(evaluator, container, Value::string(name), value);
    return more.isExact() && !arguments.isOpen;
}

Answer containsItem(Evaluator& evaluator, const Value& container, const Value& item)
{
    auto& heap = evaluator.heap();
    if (container == Value::builtin("os.environ") || container == Value::builtin("sys.modules")) {
        const auto value =
            container.text == "os.environ" ? readVariable(evaluator, item) : importedModule(evaluator, item);
        return heap.truthOf(applyOperator(evaluator, "is not", value, Value::none()));
    }
    if (container.isString())
        return item.isString() ? container.text.contains(item.text) : Answer();
    const auto all = evaluator.itemsOf(container);
    bool isSure = !all.isOpen;
    for (const auto& one : all.items) {
        const auto same = heap.equals(one, item);
        if (same == true)
            return all.isVague ? Answer() : true;
        isSure = isSure && same.has_value();
    }
    return isSure ? Answer(false) : std::nullopt;
}

Models containerModels()
{
    return {
        {"list.append list.add",
         [](Evaluator& e, const Arguments& a) {
             return changeList(e, a[0], [&](Object& list) { e.append(list, a[1]); });
         }},
        {"list.insert",
         [](Evaluator& e, const Arguments& a) {
             return changeList(e, a[0],
                               [&](Object& list) { e.append(list, a[2], static_cast<std::size_t>(a[1].number)); });
         }},
        {"list.extend list.update", extendList},
        {"list.reverse",
         [](Evaluator& e, const Arguments& a) {
             return changeList(e, a[0], [](Object& list) { std::ranges::reverse(list.items); });
         }},
        {"list.sort list.remove list.discard list.clear list.pop list.__delitem__ dict.pop dict.popitem "
         "dict.clear dict.__delitem__",
         [](Evaluator& e, const Arguments& a) {
             if (auto* object = e.heap().find(a[0]))
                 object->isVague = true;
             return Value();
         }},
        {"list.copy dict.copy",
         [](Evaluator& e, const Arguments& a) {
             const auto* object = e.heap().find(a[0]);
             return object == nullptr ? Value() : e.make(*object);
         }},
        {"dict.get",
         [](Evaluator& e, const Arguments& a) {
             return lookUpKey(e, a[0], a[1], [&] { return a.get(2, "default"); });
         }},
        {"dict.setdefault",
         [](Evaluator& e, const Arguments& a) {
             return lookUpKey(e, a[0], a[1], [&] {
                 setItem(e, a[0], a[1], a.get(2, "default"));
                 return a.get(2, "default");
             });
         }},
        {"dict.update", updateDict},
        {"dict collections.OrderedDict",
         [](Evaluator& e, const Arguments& a) {
             auto arguments = a;
             arguments.positional.insert(arguments.positional.begin(), e.list({}, Object::Kind::Dict));
             updateDict(e, arguments);
             return arguments[0];
         }},
        {"collections.defaultdict",
         [](Evaluator& e, const Arguments& a) {
             auto arguments = a;
             arguments.positional.resize(std::max<std::size_t>(a.size(), 1));
             arguments.positional[0] = e.make({.kind = Object::Kind::Dict, .name = "defaultdict", .parent = a[0]});
             updateDict(e, arguments);
             return arguments[0];
         }},
        {"dict.keys", [](Evaluator& e, const Arguments& a) { return e.make(e.itemsOf(a[0])); }},
        {"dict.values",
         [](Evaluator& e, const Arguments& a) {
             return viewOfDict(e, a[0], [](const Value&, const Value& value) { return value; });
         }},
        {"dict.items",
         [](Evaluator& e, const Arguments& a) {
             return viewOfDict(e, a[0], [&](const Value& key, const Value& value) {
                 return e.list({key, value}, Object::Kind::Tuple);
             });
         }},
    };
}

} // namespace ldscope::python
