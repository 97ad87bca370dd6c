#pragma once

#include "core/diagnosis/finding.h"

#include <QUrl>

class QWidget;

namespace ldscope::gui {

// A place in the explorer: what back and forward remember, and what a link points to.
// Subjects are raw bytes, and paths are as Analysis::display gives them.
struct Location {
    enum class Kind : std::uint8_t {
        Page,    // no subject: the page as the user left it
        File,    // a path; `detail` may name a tab
        Package, // its name
        Symbol,  // as stored in the file; `detail` may be the path of a file that needs or defines it
        Finding, // an index into Analysis::findings
        Lesson,  // nameOf(FindingKind), or a lesson's own name
        Demo,
        Need,   // a name that the link lab should keep
        Search, // for releases that fit, which starts at once
        Text,   // a query for the symbols page, or an error for the explain page
    };

    std::string page; // a --page name
    Kind kind = Kind::Page;
    std::string subject;
    std::string detail;
    bool operator==(const Location&) const = default;

    static Location ofPage(std::string_view page);
    static Location ofFile(std::string_view path, std::string_view tab = {});      // on the binary page
    static Location ofPackage(std::string_view name);                              // on the binary page
    static Location ofSymbol(std::string_view name, std::string_view inFile = {}); // on the symbols page
    static Location ofFinding(std::size_t index);                                  // on the problems page
    static Location ofLesson(FindingKind kind);                                    // on the learn page
    static Location ofDemo();                                                      // on the learn page
    static Location ofNeed(std::string_view name);                                 // on the link page
    static Location ofSearch();                                                    // on the fix page
    static Location ofText(std::string_view page, std::string_view text);
    Location on(std::string_view otherPage) const; // the same subject elsewhere: ofFile(path).on("graph")

    bool isValid() const { return !page.empty(); }
    QUrl toUrl() const;
    static Location fromUrl(const QUrl& url); // not valid unless toUrl() made it
};

// The window, as the widgets in it see it.
class Navigator {
public:
    virtual ~Navigator() = default;
    virtual void navigate(const Location& location) = 0;
};

// Goes to `location` in the window that holds `from`, and adds it to the history.
void navigate(QWidget* from, const Location& location);
// A passing message in the status bar of the window that holds `from`. Plain text.
void showStatus(QWidget* from, const QString& message);
// Puts `text` on the clipboard, and says so in the status bar.
void copyText(QWidget* from, const QString& text);

} // namespace ldscope::gui
