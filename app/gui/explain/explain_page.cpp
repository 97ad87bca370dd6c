#include "app/gui/base/theme.h"
#include "app/gui/explain/answer_view.h"
#include "app/gui/explain/log_view.h"
#include "app/gui/frame/page.h"
#include "app/gui/widgets/rich_text.h"
#include "app/gui/widgets/splitter.h"
#include "core/base/paths.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QClipboard>
#include <QFileDialog>
#include <QGuiApplication>
#include <QMimeData>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QShortcut>
#include <QTabWidget>
#include <QTimer>

namespace ldscope::gui {
namespace {

constexpr std::size_t longestEditable = std::size_t{128} << 10U; // an editor lays out all that it holds

// Hands on what is pasted or dropped, which may be a file, or too much to edit.
class LogEditor final : public QPlainTextEdit {
public:
    std::function<void(const QMimeData&)> received;

protected:
    bool canInsertFromMimeData(const QMimeData* source) const override
    {
        return source->hasText() || source->hasUrls();
    }
    void insertFromMimeData(const QMimeData* source) override { received(*source); }
};

// The text comes from memory, or from a file that is read again on each run.
struct Input {
    std::shared_ptr<const std::string> text = std::make_shared<const std::string>();
    std::string file;
};

Result<std::shared_ptr<const Explanation>> explainInput(const Input& input, const Analysis* target, const Job& job)
{
    const auto explain = [&](const std::string& bytes) { return explainLog(bytes, target, job); };
    auto explanation = input.file.empty() ? explain(*input.text) : readLogFile(input.file, job).and_then(explain);
    return std::move(explanation).transform([](Explanation found) {
        return freedInBackground(std::make_shared<const Explanation>(std::move(found)));
    });
}

class ExplainPage final : public Page {
public:
    explicit ExplainPage(Workspace& workspace)
        : Page(workspace)
    {
        setAcceptDrops(true);
        m_editor->setObjectName("input");
        m_editor->setAccessibleName(tr("The error or log"));
        m_editor->setFont(codeFont());
        m_editor->setFrameShape(QFrame::NoFrame);
        m_editor->setTabChangesFocus(true);
        m_editor->received = [this](const QMimeData& pasted) { receive(pasted, true); };
        m_tabs->setDocumentMode(true);
        m_tabs->addTab(m_editor, tr("Text"));
        m_tabs->addTab(m_log, tr("Demangled and marked"));
        setFocusProxy(m_editor);

        auto* const splitter = splitterOf("explainSplitter", Qt::Horizontal, m_tabs, m_answer, 45);
        auto* const layout = new QVBoxLayout(this);
        layout->setContentsMargins({});
        layout->setSpacing(0);
        layout->addLayout(makeBar());
        layout->addWidget(splitter, 1);

        m_typing.setSingleShot(true);
        m_typing.setInterval(250);
        connect(m_editor, &QPlainTextEdit::textChanged, &m_typing, qOverload<>(&QTimer::start));
        connect(&m_typing, &QTimer::timeout, this, [this] { takeEditorText(false); });
        connect(m_answer, &AnswerView::lineChosen, m_log, &LogView::showLine);
        connect(&m_task, &Task::progressed, this, [this] {
            if (m_task.isRunning() && m_answer->current() == nullptr)
                m_answer->showMessage(icon("explain"), tr("Reading the text…"), tr("Clear stops it."));
        });
        new QShortcut(QKeySequence::Paste, this, [this] { paste(); }, Qt::WidgetWithChildrenShortcut);
        setText({});
    }

    void analysisChanged() override
    {
        m_confirm->setEnabled(analysis() != nullptr);
        m_confirm->setChecked(analysis() != nullptr);
        m_confirm->setText(analysis()
                               ? tr("Confirm against %1").arg(menuText(shown(fileName(analysis()->environment.label))))
                               : tr("Open an environment to confirm against its files"));
        run(false);
    }

    void open(const Location& location) override
    {
        if (location.kind == Location::Kind::Text)
            setText(location.subject);
    }

    void themeChanged() override
    {
        m_log->recolor();
        m_answer->showCurrent();
    }

protected:
    void dragEnterEvent(QDragEnterEvent* event) override
    {
        event->setDropAction(Qt::CopyAction);
        event->setAccepted(event->mimeData()->hasText() || event->mimeData()->hasUrls());
    }

    void dropEvent(QDropEvent* event) override
    {
        event->setDropAction(Qt::CopyAction);
        event->accept();
        receive(*event->mimeData(), false);
    }

private:
    QLayout* makeBar()
    {
        auto* const bar = new QHBoxLayout;
        bar->setContentsMargins(12, 8, 12, 8);
        bar->setSpacing(8);
        const auto add = [&](const char* name, const char* picture, const QString& text, auto action) {
            auto* const button = new QPushButton(icon(picture), text);
            button->setObjectName(name);
            connect(button, &QPushButton::clicked, this, action);
            bar->addWidget(button);
        };
        add("paste", "explain", tr("Paste"), [this] { paste(); });
        add("openLog", "folder", tr("Open a log…"), [this] {
            if (const QString file = QFileDialog::getOpenFileName(this, tr("Open a log")); !file.isEmpty())
                setFile(QFile::encodeName(file).toStdString());
        });
        add("clear", "close", tr("Clear"), [this] { setText({}); });
        bar->addSpacing(12);
        bar->addWidget(m_confirm);
        bar->addStretch();
        m_confirm->setObjectName("confirm");
        connect(m_confirm, &QCheckBox::clicked, this, [this] { run(false); });
        return bar;
    }

    void paste()
    {
        if (const QMimeData* const copied = QGuiApplication::clipboard()->mimeData())
            receive(*copied, false);
    }

    // In the editor, a paste adds to the text. Anywhere else it replaces it.
    void receive(const QMimeData& received, bool inEditor)
    {
        if (const QList<QUrl> urls = received.urls(); !urls.isEmpty() && urls.front().isLocalFile()) {
            const std::string path = QFile::encodeName(urls.front().toLocalFile()).toStdString();
            if (QFileInfo(urls.front().toLocalFile()).isDir())
                workspace().open(workspace().requestFor(path));
            else
                setFile(path);
        } else if (inEditor && static_cast<std::size_t>(received.text().size()) <= longestEditable) {
            m_editor->insertPlainText(received.text());
            takeEditorText(true);
        } else {
            setText(received.text().toStdString());
        }
    }

    void setText(std::string text)
    {
        const bool editable = text.size() <= longestEditable;
        fillEditor(editable ? QString::fromStdString(text) : QString(),
                   editable ? tr("Paste an error here, or drop a log.")
                            : tr("The text is too long to edit. Paste another to replace it."));
        m_input = {.text = std::make_shared<const std::string>(std::move(text))};
        run(true);
    }

    void setFile(const std::string& file)
    {
        fillEditor({}, tr("%1 is open. Paste a text to replace it.").arg(shown(file)));
        m_input = {.file = file};
        run(true);
    }

    void fillEditor(const QString& text, const QString& placeholder)
    {
        m_editor->setPlainText(text);
        m_editor->setPlaceholderText(placeholder);
        m_typing.stop();
    }

    void takeEditorText(bool showMarked)
    {
        m_typing.stop();
        m_input = {.text = std::make_shared<const std::string>(m_editor->toPlainText().toStdString())};
        run(showMarked);
    }

    void showNoAnswer(const QIcon& picture, const QString& title, const QString& text)
    {
        m_answer->showMessage(picture, title, text);
        m_tabs->setCurrentWidget(m_editor);
        m_tabs->setTabEnabled(m_tabs->indexOf(m_log), false);
    }

    void run(bool showMarked)
    {
        // A run that supersedes another takes over its wish to show the marked text.
        m_showMarked = showMarked || (m_showMarked && m_task.isRunning());
        if (m_input.file.empty() && trim(*m_input.text).empty()) {
            m_task.cancel();
            showNoAnswer(icon("explain", &Theme::accent), tr("Explain an error"),
                         tr("Paste a traceback, a notebook's output, a build log or a whole bug report. Nothing leaves "
                            "this machine."));
            return;
        }
        const AnalysisPtr target = m_confirm->isChecked() ? analysis() : nullptr;
        m_task.run(
            [input = m_input, target](const Job& job) { return explainInput(input, target.get(), job); },
            [this, target](const Result<std::shared_ptr<const Explanation>>& result) { showResult(result, target); });
    }

    void showResult(const Result<std::shared_ptr<const Explanation>>& result, const AnalysisPtr& target)
    {
        if (!result) {
            showNoAnswer(
                iconOf(Severity::Warning), tr("This cannot be explained"),
                shown((m_input.file.empty() ? "The text" : m_input.file) + " " + result.error().message + "."));
            return;
        }
        m_log->setExplanation(*result);
        m_tabs->setTabEnabled(m_tabs->indexOf(m_log), true);
        if (m_showMarked)
            m_tabs->setCurrentWidget(m_log);
        m_answer->showExplanation(*result, target);
    }

    LogEditor* m_editor = new LogEditor;
    LogView* m_log = new LogView;
    QTabWidget* m_tabs = new QTabWidget;
    AnswerView* m_answer = new AnswerView;
    QCheckBox* m_confirm = new QCheckBox;
    Input m_input;
    bool m_showMarked = false;
    QTimer m_typing;
    Task m_task;
};

} // namespace

PageInfo explainPage()
{
    return {.name = "explain",
            .title = "Explain",
            .summary = "Paste an error, and get its cause",
            .needsTarget = false,
            .create = makePage<ExplainPage>};
}

} // namespace ldscope::gui
