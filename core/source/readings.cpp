#include "core/source/readings.h"

namespace ldscope {

std::size_t Readings::Hash::operator()(const Key& key) const
{
    std::size_t hash = key.stamp.number;
    for (const auto* reading : key.readings)
        hash = (hash * 31) + std::hash<const void*>()(reading);
    return hash;
}

void Readings::keep(Reading reading)
{
    const std::scoped_lock lock(m_mutex);
    m_kept.insert(std::move(reading));
}

Readings::Reading Readings::share(const Key& key, const std::function<Reading()>& read, const std::stop_token& stop)
{
    std::unique_lock all(m_mutex);
    auto& slot = m_slots[key];
    all.unlock();

    const std::scoped_lock one(slot.mutex);
    auto reading = slot.reading.lock();
    if (reading)
        return reading;
    reading = read();
    if (!stop.stop_requested())
        slot.reading = reading;
    return reading;
}

} // namespace ldscope
