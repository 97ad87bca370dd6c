#include "app/gui/base/location.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QMainWindow>
#include <QStatusBar>

#include <utility>

namespace ldscope::gui {
namespace {

constexpr QLatin1StringView scheme("ldscope");

// Not percent-encoding, which Qt's rich text may decode or normalise, and which a name's stray bytes would not survive.
constexpr auto encoding = QByteArray::Base64UrlEncoding | QByteArray::OmitTrailingEquals;

QString encoded(const std::string& bytes)
{
    return QString::fromLatin1(QByteArray::fromStdString(bytes).toBase64(encoding));
}

std::string decoded(const QString& text)
{
    return QByteArray::fromBase64(text.toLatin1(), encoding).toStdString();
}

template <class T> T* enclosing(QWidget* widget)
{
    for (; widget; widget = widget->parentWidget())
        if (auto* const found = dynamic_cast<T*>(widget))
            return found;
    return nullptr;
}

} // namespace

Location Location::ofPage(std::string_view page)
{
    return {.page = std::string(page)};
}

Location Location::ofFile(std::string_view path, std::string_view tab)
{
    return {"binary", Kind::File, std::string(path), std::string(tab)};
}

Location Location::ofPackage(std::string_view name)
{
    return {"binary", Kind::Package, std::string(name)};
}

Location Location::ofSymbol(std::string_view name, std::string_view inFile)
{
    return {"symbols", Kind::Symbol, std::string(name), std::string(inFile)};
}

Location Location::ofFinding(std::size_t index)
{
    return {"problems", Kind::Finding, std::to_string(index)};
}

Location Location::ofLesson(FindingKind kind)
{
    return {"learn", Kind::Lesson, std::string(nameOf(kind))};
}

Location Location::ofDemo()
{
    return {"learn", Kind::Demo};
}

Location Location::ofNeed(std::string_view name)
{
    return {"link", Kind::Need, std::string(name)};
}

Location Location::ofSearch()
{
    return {"fix", Kind::Search};
}

Location Location::ofText(std::string_view page, std::string_view text)
{
    return {std::string(page), Kind::Text, std::string(text)};
}

Location Location::on(std::string_view otherPage) const
{
    Location moved = *this;
    moved.page = otherPage;
    return moved;
}

QUrl Location::toUrl() const
{
    const QStringList fields{QString::fromStdString(page), QString::number(std::to_underlying(kind)), encoded(subject),
                             encoded(detail)};
    return {scheme + ':' + fields.join('/')};
}

Location Location::fromUrl(const QUrl& url)
{
    const QStringList fields = url.path().split('/');
    if (url.scheme() != scheme || fields.size() != 4 || fields[1].toUInt() > std::to_underlying(Kind::Text))
        return {};
    return {fields[0].toStdString(), static_cast<Kind>(fields[1].toUInt()), decoded(fields[2]), decoded(fields[3])};
}

void navigate(QWidget* from, const Location& location)
{
    if (auto* const window = enclosing<Navigator>(from))
        window->navigate(location);
}

void showStatus(QWidget* from, const QString& message)
{
    if (const auto* const window = enclosing<QMainWindow>(from))
        window->statusBar()->showMessage(message, 5000);
}

void copyText(QWidget* from, const QString& text)
{
    QGuiApplication::clipboard()->setText(text);
    showStatus(from, QObject::tr("Copied to the clipboard."));
}

} // namespace ldscope::gui
