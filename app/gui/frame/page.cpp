#include "app/gui/frame/page.h"

#include <QLineEdit>

#include <algorithm>

namespace ldscope::gui {

#define LDSCOPE_PART(name) PageInfo name();
#include "pages.inc"
#undef LDSCOPE_PART

Page::Page(Document& document)
    : m_document(document)
{
}

void Page::find()
{
    for (QLineEdit* const edit : findChildren<QLineEdit*>()) {
        if (edit->isVisible()) {
            edit->setFocus(Qt::ShortcutFocusReason);
            edit->selectAll();
            return;
        }
    }
}

const std::vector<PageInfo>& allPages()
{
    static const auto pages = [] {
        std::vector<PageInfo> all{
#define LDSCOPE_PART(name) name(),
#include "pages.inc" // NOLINT(readability-duplicate-include)
#undef LDSCOPE_PART
        };
        std::ranges::sort(all, {}, &PageInfo::order);
        return all;
    }();
    return pages;
}

bool hasPage(std::string_view name)
{
    return std::ranges::contains(allPages(), name, &PageInfo::name);
}

} // namespace ldscope::gui
