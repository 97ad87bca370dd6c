#pragma once

#include "app/gui/base/location.h"
#include "app/gui/learn/lesson.h"

namespace ldscope::gui {

// How far the reader is in one lesson.
struct Reading {
    const Lesson* lesson = nullptr;
    std::string fromKind;              // the finding that led here, if one did
    std::optional<std::size_t> choice; // the prediction
    Result<LessonSides> sides;         // empty until they are analysed
};

// The question has the anchor "question". A choice links to "choice:N".
QString lessonHtml(const Reading& reading);

// Where a lesson's link leads. "broken:graph?file=a.so" names a side, a page and a file, symbol, text or need.
Location locationOfLink(const Lesson& lesson, const QUrl& link);

} // namespace ldscope::gui
