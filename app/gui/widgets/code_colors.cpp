#include "app/gui/widgets/code_colors.h"

#include "app/gui/base/task.h"
#include "app/gui/base/theme.h"

#include <QApplication>
#include <QCache>
#include <QPainter>
#include <QPlainTextEdit>
#include <QPointer>
#include <QSyntaxHighlighter>

#include <mutex>

#ifdef LDSCOPE_HIGHLIGHTING
#include <KSyntaxHighlighting/AbstractHighlighter>
#include <KSyntaxHighlighting/Definition>
#include <KSyntaxHighlighting/Format>
#include <KSyntaxHighlighting/Repository>
#include <KSyntaxHighlighting/State>
#include <KSyntaxHighlighting/Theme>
#endif

namespace ldscope::gui {
namespace {

using Formats = QList<QTextLayout::FormatRange>;

#ifdef LDSCOPE_HIGHLIGHTING

namespace kde = KSyntaxHighlighting;
using LineState = kde::State;

class Colorer final : public QObject, private kde::AbstractHighlighter {
public:
    explicit Colorer(QObject* parent)
        : QObject(parent)
    {
    }
    ~Colorer() override
    {
        m_preparation.cancel();
        Task::drain();
    }

    void prepare()
    {
        m_preparation.run(
            [this](const Job&) {
                LineState state;
                return color("std::vector<int> a::b(char const*, unsigned long&) const [1] 'c'", "C++", false, state);
            },
            [](const Formats&) {});
    }

    Formats color(const QString& line, const QString& language, bool dark, LineState& state)
    {
        constexpr int longest = 4000; // colouring takes time, and nobody reads further
        const std::scoped_lock lock(m_mutex);
        // The rules named "C++" add Qt's classes and Doxygen, and take several times as long to load.
        if (std::exchange(m_language, language) != language)
            setDefinition(m_repository.definitionForName(language == "C++" ? QStringLiteral("ISO C++") : language));
        if (std::exchange(m_dark, dark) != dark)
            setTheme(m_repository.theme(dark ? QStringLiteral("GitHub Dark") : QStringLiteral("GitHub Light")));
        state = highlightLine(line.left(longest), state);
        return std::exchange(m_formats, {});
    }

private:
    void applyFormat(int offset, int length, const kde::Format& format) override
    {
        if (length == 0 || !format.hasTextColor(theme()) || format.textStyle() == kde::Theme::Error)
            return;
        if (format.name() == "Internals") // names that start with _, which the rules would dim
            return;
        // These themes have red keywords, but here red means broken.
        const QColor given = format.textColor(theme());
        const bool isRed = given.hsvSaturation() > 80 && (given.hsvHue() < 12 || given.hsvHue() > 340);
        QTextCharFormat style;
        style.setForeground(isRed ? QColor(theme().textColor(kde::Theme::Function)) : given);
        m_formats.push_back({offset, length, style});
    }

    std::mutex m_mutex; // prepare() runs on a worker
    kde::Repository m_repository;
    QString m_language;
    std::optional<bool> m_dark;
    Formats m_formats;
    Task m_preparation;
};

#else

struct LineState {
    bool operator==(const LineState&) const = default;
};

struct Colorer : QObject {
    using QObject::QObject;
    void prepare() {}
    Formats color(const QString&, const QString&, bool, LineState&) { return {}; }
};

#endif

Colorer& colorer()
{
    static QPointer<Colorer> instance;
    if (!instance)
        instance = new Colorer(qApp);
    return *instance;
}

class EditorColors final : public QSyntaxHighlighter {
public:
    EditorColors(QPlainTextEdit* editor, QString language)
        : QSyntaxHighlighter(editor)
        , m_language(std::move(language))
    {
        setDocument(editor->document());
        editor->installEventFilter(this);
    }

private:
    void highlightBlock(const QString& text) override
    {
        // A block's state is an index, so that Qt sees when an edit changes what follows.
        LineState state = m_states.value(previousBlockState());
        for (const auto& range : colorer().color(text, m_language, theme().dark, state))
            setFormat(range.start, range.length, range.format);
        if (!m_states.contains(state))
            m_states.push_back(state);
        setCurrentBlockState(static_cast<int>(m_states.indexOf(state)));
    }

    bool eventFilter(QObject* /*watched*/, QEvent* event) override
    {
        if (event->type() == QEvent::StyleChange && std::exchange(m_dark, theme().dark) != theme().dark)
            rehighlight();
        return false;
    }

    QString m_language;
    QList<LineState> m_states;
    bool m_dark = theme().dark;
};

} // namespace

void prepareCodeColors()
{
    colorer().prepare();
}

Formats codeFormats(const QString& code, const QString& language)
{
    static QCache<QString, Formats> recent(2000); // item views ask again at each repaint
    const QString key = (theme().dark ? "dark " : "light ") + language + '\n' + code;
    if (const Formats* const known = recent.object(key))
        return *known;

    Formats formats;
    LineState state;
    int start = 0;
    for (const QString& line : code.split('\n')) {
        for (auto range : colorer().color(line, language, theme().dark, state)) {
            range.start += start;
            formats.push_back(range);
        }
        start += static_cast<int>(line.size()) + 1;
    }
    recent.insert(key, new Formats(formats), 1 + code.size() / 500);
    return formats;
}

QString codeHtml(const QString& code, const QString& language)
{
    QString body;
    int position = 0;
    for (const auto& range : codeFormats(code, language)) {
        body += code.mid(position, range.start - position).toHtmlEscaped()
            + "<span style='color:" + range.format.foreground().color().name() + "'>"
            + code.mid(range.start, range.length).toHtmlEscaped() + "</span>";
        position = range.start + range.length;
    }
    body += code.mid(position).toHtmlEscaped();
    return QStringLiteral("<span style=\"font-family:'%1'; white-space:pre-wrap\">%2</span>")
        .arg(codeFont().family(), body.replace('\n', "<br>"));
}

void colorEditor(QPlainTextEdit* editor, const QString& language)
{
    editor->setFont(codeFont());
    delete editor->findChild<QSyntaxHighlighter*>(Qt::FindDirectChildrenOnly);
    new EditorColors(editor, language);
}

void CodeDelegate::paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const
{
    QStyleOptionViewItem item = option;
    initStyleOption(&item, index);
    const QStyle* const style = item.widget ? item.widget->style() : QApplication::style();
    const QRect area = style->subElementRect(QStyle::SE_ItemViewItemText, &item, item.widget).adjusted(3, 0, -3, 0);
    const QFont font = codeFont();
    const QFontMetrics metrics(font);
    const QString text = metrics.elidedText(std::exchange(item.text, {}).left(600), Qt::ElideRight, area.width());
    style->drawControl(QStyle::CE_ItemViewItem, &item, painter, item.widget);

    QTextLayout layout(text, font);
    // A C name or an ordinal has no parts, and the rules would take some for macros.
    if (text.contains(':') || text.contains('(') || text.contains(' '))
        layout.setFormats(codeFormats(text));
    layout.beginLayout();
    layout.createLine();
    layout.endLayout();
    painter->save();
    painter->setPen(item.palette.color(QPalette::Text));
    layout.draw(painter, QPoint(area.left(), area.top() + (area.height() - metrics.height()) / 2));
    painter->restore();
}

} // namespace ldscope::gui
