#include "app/gui/compare/row_text.h"

#include "app/gui/base/theme.h"
#include "app/gui/widgets/block_html.h"
#include "app/gui/widgets/code_colors.h"
#include "app/gui/widgets/rich_text.h"
#include "core/compare/wording.h"
#include "core/names/demangle.h"

namespace ldscope::gui {
namespace {

QString rowLine(const QString& inner)
{
    return "<p style='margin-top:2px; margin-bottom:2px'>" + inner + "</p>";
}

} // namespace

QString rowHtml(const Comparison& comparison, const DiffRow& row)
{
    const auto& [good, broken] = row.sides;
    const std::string& name = broken.name.empty() ? good.name : broken.name;
    if (row.kind == DiffRow::Kind::Export && row.change == Change::Changed)
        return signatureBox(html::muted("Good " + html::escaped(good.value.empty() ? "" : "(" + good.value + ")")),
                            html::muted("Broken"), good.name, broken.name);
    if (!row.nearest.empty())
        return signatureBox(html::muted("Needed on the broken side"), html::muted("Exported there"), name, row.nearest);
    const auto value = [](const DiffRow::Side& side) {
        return side.name.empty() ? html::muted("absent") : html::escaped(side.value.empty() ? "present" : side.value);
    };
    QList<std::pair<QString, QString>> rows{{"Good", value(good)}, {"Broken", value(broken)}};
    if (row.kind == DiffRow::Kind::Group)
        return rowLine("<b>" + html::escaped(name) + "</b> " + html::muted(html::escaped(good.value)));
    if (row.isSymbol())
        return rowLine(codeHtml(shown(readableName(name)))) + html::properties(rows);
    if (row.kind == DiffRow::Kind::File) {
        const FilePair& file = comparison.files[row.file];
        const auto describe = [](const Analysis& side, BinaryId id) {
            if (id == BinaryId::None)
                return html::muted("absent");
            const BinaryResult& result = side.binary(id);
            return html::escaped(side.display(id)) + ' '
                + html::colored(html::escaped(nameOf(result.verdict)), theme().colorOf(result.verdict));
        };
        rows = {{"Good", describe(*comparison.good, file.good)},
                {"Broken", describe(*comparison.broken, file.broken)},
                {"Differences", html::escaped(join(differencesOf(comparison, file), "; "))}};
    }
    return rowLine("<b>" + html::escaped(name) + "</b>") + html::properties(rows);
}

} // namespace ldscope::gui
