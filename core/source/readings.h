#pragma once

#include "core/source/source.h"

#include <functional>
#include <typeindex>
#include <unordered_set>

namespace ldscope {

// What has been made of files, so that an analysis of a changed tree reads only those that differ. Files are known by
// their stamps, so hard links share a reading too. A reading is shared while some analysis holds it. Safe to use from
// many threads.
class Readings {
public:
    // Calls `read` unless this file has been read as a T in the same `manner`. What it returns after a stop request may
    // be incomplete, and is not shared.
    template <class T, class Read>
    std::shared_ptr<const T> of(const File& file, unsigned manner, Read read, const std::stop_token& stop = {})
    {
        const auto stamp = file.stamp();
        if (!stamp)
            return read();
        return std::static_pointer_cast<const T>(share({*stamp, typeid(T), manner}, std::ref(read), stop));
    }

    // The same for a small reading that no analysis holds. This object keeps it. A null one is not kept.
    template <class T, class Read> std::shared_ptr<const T> kept(const File& file, unsigned manner, Read read)
    {
        auto reading = of<T>(file, manner, read);
        if (file.stamp())
            keep(reading);
        return reading;
    }

    // Calls `make` unless a T has been made of these readings, in this order. The T must hold them, so that no other
    // reading can take the address of one.
    template <class T, class Make>
    std::shared_ptr<const T> madeOf(std::vector<const void*> readings, unsigned manner, Make make)
    {
        return std::static_pointer_cast<const T>(
            share({{}, typeid(T), manner, std::move(readings)}, std::ref(make), {}));
    }

private:
    using Reading = std::shared_ptr<const void>;
    struct Key {
        FileStamp stamp;
        std::type_index type;
        unsigned manner = 0;
        std::vector<const void*> readings;
        bool operator==(const Key&) const = default;
    };
    struct Hash {
        std::size_t operator()(const Key& key) const;
    };
    struct Slot {
        std::mutex mutex;
        std::weak_ptr<const void> reading;
    };

    Reading share(const Key& key, const std::function<Reading()>& read, const std::stop_token& stop);
    void keep(Reading reading);

    std::mutex m_mutex;
    std::unordered_set<Reading> m_kept;
    std::unordered_map<Key, Slot, Hash> m_slots;
};

using ReadingsPtr = std::shared_ptr<Readings>;

} // namespace ldscope
