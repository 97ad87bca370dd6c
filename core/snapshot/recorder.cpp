#include "core/snapshot/recorder.h"

namespace ldscope::snapshot {

Recorder::Recorder(SourcePtr inner)
    : m_inner(std::move(inner))
{
}

template <class T> Result<T> Recorder::noted(const std::string& path, Result<T> answer, bool Visit::* what) const
{
    if (answer || answer.error().kind != Error::Kind::NotFound) {
        const std::scoped_lock lock(m_visitsMutex);
        auto& visit = m_visits[path];
        if (what != nullptr)
            visit.*what = true;
    }
    return answer;
}

Result<Status> Recorder::status(const std::string& path) const
{
    return noted(path, m_inner->status(path));
}

Result<std::string> Recorder::readLink(const std::string& path) const
{
    return noted(path, m_inner->readLink(path));
}

Result<std::vector<Entry>> Recorder::list(const std::string& path) const
{
    return noted(path, m_inner->list(path), &Visit::listed);
}

Result<std::unique_ptr<File>> Recorder::open(const std::string& path) const
{
    return noted(path, m_inner->open(path), &Visit::opened);
}

Result<std::string> Recorder::sha256(const std::string& path) const
{
    return noted(path, m_inner->sha256(path), &Visit::hashed);
}

Visits Recorder::visits() const
{
    const std::scoped_lock lock(m_visitsMutex);
    return m_visits;
}

} // namespace ldscope::snapshot
