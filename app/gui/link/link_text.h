#pragma once

#include "core/link/advice.h"
#include "core/report/document.h"

#include <QString>

namespace ldscope::gui {

// A link and the advice on it, as the page shows them.
struct LinkResult {
    linking::LinkPtr link;
    linking::Advice advice;
    std::vector<linking::UnitId> members;
    bool extracted = false; // the members that the proposals need as files have been written
};
using LinkResultPtr = std::shared_ptr<const LinkResult>;

QString linkHeadline(const LinkResult& result);
QString adviceHtml(const LinkResult& result, doc::Extent extent);

} // namespace ldscope::gui
