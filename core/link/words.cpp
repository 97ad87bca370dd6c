#include "core/link/words.h"

#include "core/host/known_folders.h"

#include <algorithm>
#include <cctype>

namespace ldscope::linking {
namespace {

// Reads a character at a time, in one of four dialects: a POSIX shell or cmd.exe, and the response files of either
// system. Only a shell has variables, comments and several commands.
class Splitter {
public:
    Splitter(std::string_view text, bool windows, bool shell)
        : m_rest(text)
        , m_windows(windows)
        , m_shell(shell)
    {
        while (!m_rest.empty() && problem.empty())
            step(take());
        if (m_quote != 0 && problem.empty())
            problem = "the command has a quote that is never closed";
        endCommand();
    }

    std::vector<Strings> commands;
    std::string problem;

private:
    char take()
    {
        const char next = m_rest.front();
        m_rest.remove_prefix(1);
        return next;
    }

    void step(char c)
    {
        const bool literal = m_quote == '\'' && m_shell;
        const bool expands = m_shell && !m_windows && !literal;
        if (m_quote != 0 && c == m_quote) {
            m_quote = 0;
        } else if (!literal && c == (m_windows ? '^' : '\\')) {
            escape(c);
        } else if (expands && (c == '`' || (c == '$' && m_rest.starts_with('(')))) {
            problem = "the command holds $(…) or `…`, which ldscope does not run: paste its output instead";
        } else if (expands && c == '$') {
            variable();
        } else if (m_quote == 0) {
            unquoted(c);
        } else {
            append({&c, 1});
        }
    }

    void unquoted(char c)
    {
        if (c == '~' && m_shell && !m_word && m_rest.starts_with('/')) {
            const auto home = host::knownFolders(host::variables()).home;
            append(home.empty() ? "~" : home);
        } else if (c == '"' || (c == '\'' && !m_windows)) {
            m_quote = c;
            append({});
        } else if (m_shell && c == '#' && !m_word) {
            m_rest.remove_prefix(std::min(m_rest.find('\n'), m_rest.size()));
        } else if (m_shell && (c == '\n' || c == ';' || c == '&' || c == '|' || c == '>')) {
            if (c == '>' && m_word == "2")
                m_word.reset();
            endCommand();
        } else if (std::isspace(static_cast<unsigned char>(c)) != 0 || c == '\0') {
            endWord();
        } else {
            append({&c, 1});
        }
    }

    // Pasting adds blanks after a backslash that continues a line, or joins the lines and leaves it standing alone.
    void escape(char c)
    {
        const auto next = m_rest.find_first_not_of(" \t\r");
        if (next == std::string_view::npos)
            m_rest = {};
        else if (m_rest[next] == '\n')
            m_rest.remove_prefix(next + 1);
        else if (next > 0 && !m_word)
            return;
        else if (m_windows || (m_shell && m_quote != 0 && !std::string_view("\"\\$`").contains(m_rest.front())))
            append({&c, 1});
        else
            append(std::string(1, take()));
    }

    // One that is not set stays as it is: it may be $ORIGIN, and otherwise shows in the message about a missing file.
    void variable()
    {
        const bool braced = m_rest.starts_with('{');
        const auto start = m_rest.substr(braced ? 1 : 0);
        const std::string name(start.begin(), std::ranges::find_if(start, [](unsigned char c) {
                                   return std::isalnum(c) == 0 && c != '_';
                               }));
        const auto value = host::variable(name);
        if (!value || (braced && !start.substr(name.size()).starts_with('}')))
            return append("$");
        m_rest.remove_prefix(name.size() + (braced ? 2 : 0));
        for (const char c : *value) {
            if (m_quote == 0 && c == ' ')
                endWord();
            else
                append({&c, 1});
        }
    }

    void append(std::string_view text) { (m_word ? *m_word : m_word.emplace()).append(text); }

    void endWord()
    {
        if (m_word)
            m_words.push_back(*std::exchange(m_word, std::nullopt));
    }

    void endCommand()
    {
        endWord();
        if (!m_words.empty())
            commands.push_back(std::exchange(m_words, {}));
    }

    std::string_view m_rest;
    bool m_windows;
    bool m_shell;
    char m_quote = 0;
    std::optional<std::string> m_word;
    Strings m_words;
};

} // namespace

Result<std::vector<Strings>> splitCommands(std::string_view text, bool windows)
{
    Splitter splitter(text, windows, true);
    if (!splitter.problem.empty())
        return fail(Error::Kind::Invalid, splitter.problem);
    return std::move(splitter.commands);
}

Strings splitResponseFile(std::string_view text, bool windows)
{
    Splitter splitter(text, windows, false);
    return splitter.commands.empty() ? Strings{} : std::move(splitter.commands.front());
}

} // namespace ldscope::linking
