#pragma once

#include "app/gui/frame/document.h"
#include "app/gui/frame/location.h"

#include <QWidget>

namespace ldscope::gui {

// One page of the explorer. It is made when it is first shown, and hears of changes only while it is shown
// or just before: the window calls analysisChanged() and otherChanged() as needed, and then open().
class Page : public QWidget {
    Q_OBJECT
public:
    explicit Page(Document& document);

    // Also called once after construction. With PageInfo::needsTarget, analysis() is never null here.
    virtual void analysisChanged() {}
    // Document::other() or the good side changed. Also called once after construction.
    virtual void otherChanged() {}
    // Shows what `location` names. Not called for Location::Kind::Page.
    virtual void open(const Location& /*location*/) {}
    // What is selected now, for "back" to return to. The default means "the page as it is".
    virtual Location location() const { return {}; }
    // Ctrl+F. By default, focuses the page's first visible line edit.
    virtual void find();
    // theme() has new colours. RichView, CodeDelegate and icon() follow it by themselves.
    virtual void themeChanged() {}

protected:
    Document& document() const { return m_document; }
    const AnalysisPtr& analysis() const { return m_document.analysis(); }

private:
    Document& m_document;
};

// A page registers by being a file. app/gui/pages/graph_page.cpp defines `PageInfo ldscope::gui::graphPage()`:
//
//     PageInfo graphPage()
//     {
//         return {.name = "graph", .title = "Graph", .summary = "What loads what", .order = 20,
//                 .create = makePage<GraphPage>};
//     }
//
// Only such files go in that folder; a page's classes live in app/gui/NAME/. Give a page a focus proxy, and
// its widgets object names (for tests) and accessible names. A QSplitter with an object name is remembered.
struct PageInfo {
    std::string name; // for --page and Location; its icon is resources/icons/NAME.svg
    QString title;
    QString summary; // a tooltip
    // start 0, problems 10, graph 20, binary 30, symbols 40, whatif 45, compare 50, explain 60, link 70, learn 80
    int order = 0;
    bool needsTarget = true; // if so, the window shows progress or "open something" in its place until there is one
    Page* (*create)(Document&) = nullptr;
};

template <class T> Page* makePage(Document& document)
{
    return new T(document);
}

const std::vector<PageInfo>& allPages(); // by order
bool hasPage(std::string_view name);

} // namespace ldscope::gui
