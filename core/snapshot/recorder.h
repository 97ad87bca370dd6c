#pragma once

#include "core/source/source.h"

#include <map>

namespace ldscope::snapshot {

// What was asked about one path that exists.
struct Visit {
    bool listed = false;
    bool opened = false;
    bool hashed = false;
};
using Visits = std::map<std::string, Visit, std::less<>>;

// Passes a tree through, and notes what is looked at. An analysis that runs on it thereby names all that a
// snapshot must hold, whichever rules there are.
class Recorder final : public Source {
public:
    explicit Recorder(SourcePtr inner)
        : m_inner(std::move(inner))
    {
    }

    Result<Status> status(const std::string& path) const override { return noted(path, m_inner->status(path)); }
    Result<std::string> readLink(const std::string& path) const override
    {
        return noted(path, m_inner->readLink(path));
    }
    Result<std::vector<Entry>> list(const std::string& path) const override
    {
        return noted(path, m_inner->list(path), &Visit::listed);
    }
    Result<std::unique_ptr<File>> open(const std::string& path) const override
    {
        return noted(path, m_inner->open(path), &Visit::opened);
    }
    Result<std::string> sha256(const std::string& path) const override
    {
        return noted(path, m_inner->sha256(path), &Visit::hashed);
    }

    Visits visits() const
    {
        const std::scoped_lock lock(m_visitsMutex);
        return m_visits;
    }

private:
    template <class T> Result<T> noted(const std::string& path, Result<T> answer, bool Visit::* what = nullptr) const
    {
        if (answer || answer.error().kind != Error::Kind::NotFound) {
            const std::scoped_lock lock(m_visitsMutex);
            auto& visit = m_visits[path];
            if (what != nullptr)
                visit.*what = true;
        }
        return answer;
    }

    SourcePtr m_inner;
    mutable std::mutex m_visitsMutex;
    mutable Visits m_visits;
};

} // namespace ldscope::snapshot
