#pragma once

#include "app/gui/frame/page.h"

namespace ldscope::gui {

const std::vector<PageInfo>& allPages(); // in the order of the window's side bar
bool hasPage(std::string_view name);

} // namespace ldscope::gui
