#include "app/gui/widgets/splitter.h"

namespace ldscope::gui {

QSplitter* splitterOf(const char* name, Qt::Orientation orientation, QWidget* first, QWidget* second, int firstShare)
{
    auto* const splitter = new QSplitter(orientation);
    splitter->setObjectName(name);
    splitter->setChildrenCollapsible(false);
    splitter->addWidget(first);
    splitter->addWidget(second);
    splitter->setSizes({firstShare * 100, (100 - firstShare) * 100});
    return splitter;
}

} // namespace ldscope::gui
