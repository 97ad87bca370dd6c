#include "app/gui/binary/file_tree_model.h"

#include "app/gui/base/theme.h"
#include "app/gui/widgets/rich_text.h"
#include "core/base/paths.h"

#include <algorithm>

// An index's internal id is 0 for a group, and for a file its group's row plus 1.
namespace ldscope::gui {

void FileTreeModel::setFiles(AnalysisPtr analysis, const std::string& filter)
{
    const std::string lower = lowercase(filter);
    const auto words = split(lower, ' ');
    const auto matches = [&](BinaryId id) {
        const std::string text = lowercase(
            join({analysis->display(id), analysis->binary(id).module, std::string(analysis->packageName(id))}, " "));
        return std::ranges::all_of(words, [&](std::string_view word) { return text.contains(word); });
    };
    std::map<std::pair<bool, PackageId>, Group> groups; // by whether outside the target, and package
    for (const BinaryId id : analysis->ids()) {
        if (!filter.empty() && !matches(id))
            continue;
        const BinaryResult& file = analysis->binary(id);
        Group& group = groups[{!file.inTarget, file.inTarget ? file.package : PackageId::None}];
        if (group.files.empty()) {
            group.package = file.inTarget ? file.package : PackageId::None;
            group.title = group.package != PackageId::None ? analysis->environment.package(group.package).label()
                : file.inTarget                            ? "In no package"
                                                           : "Outside the target";
        }
        group.files.push_back(id);
        group.fails = group.fails || file.verdict == Verdict::Fails;
    }

    beginResetModel();
    m_analysis = std::move(analysis);
    m_groups.clear();
    for (auto& [key, group] : groups) {
        std::ranges::stable_sort(group.files, {}, [this](BinaryId id) {
            const BinaryResult& file = m_analysis->binary(id);
            return std::pair(file.verdict != Verdict::Fails, fileName(file.path));
        });
        m_groups.push_back(std::move(group));
    }
    std::ranges::sort(m_groups, {}, [](const Group& group) {
        return std::tuple(!group.fails, group.package == PackageId::None, lowercase(group.title));
    });
    endResetModel();
}

BinaryId FileTreeModel::fileAt(const QModelIndex& index) const
{
    return index.internalId() == 0 ? BinaryId::None : m_groups.at(index.internalId() - 1).files.at(index.row());
}

Location FileTreeModel::locationOf(const QModelIndex& index) const
{
    if (!index.isValid())
        return {};
    if (const BinaryId file = fileAt(index); file != BinaryId::None)
        return Location::ofFile(m_analysis->display(file));
    const PackageId package = m_groups.at(index.row()).package;
    return package == PackageId::None ? Location{} : Location::ofPackage(m_analysis->environment.package(package).name);
}

QModelIndex FileTreeModel::indexOf(BinaryId file) const
{
    for (int row = 0; const Group& group : m_groups) {
        if (const auto found = std::ranges::find(group.files, file); found != group.files.end())
            return index(static_cast<int>(found - group.files.begin()), 0, index(row, 0));
        ++row;
    }
    return {};
}

QModelIndex FileTreeModel::indexOf(PackageId package) const
{
    return index(static_cast<int>(std::ranges::find(m_groups, package, &Group::package) - m_groups.begin()), 0);
}

QModelIndex FileTreeModel::index(int row, int column, const QModelIndex& parent) const
{
    if (!hasIndex(row, column, parent))
        return {};
    return createIndex(row, column, parent.isValid() ? static_cast<quintptr>(parent.row()) + 1 : 0);
}

QModelIndex FileTreeModel::parent(const QModelIndex& child) const
{
    return child.internalId() == 0 ? QModelIndex() : createIndex(static_cast<int>(child.internalId() - 1), 0);
}

int FileTreeModel::rowCount(const QModelIndex& parent) const
{
    if (!parent.isValid())
        return static_cast<int>(m_groups.size());
    return parent.internalId() == 0 ? static_cast<int>(m_groups.at(parent.row()).files.size()) : 0;
}

int FileTreeModel::columnCount(const QModelIndex& /*parent*/) const
{
    return 1;
}

QVariant FileTreeModel::groupData(const Group& group, int role) const
{
    switch (role) {
    case Qt::DisplayRole:
        return shown(group.title);
    case Qt::DecorationRole:
        return group.fails ? iconOf(Verdict::Fails) : icon(group.package == PackageId::None ? "folder" : "package");
    case Qt::ToolTipRole:
        return tooltip(shown(group.title + ": " + counted(group.files.size(), "binary", "binaries")));
    case Qt::AccessibleDescriptionRole:
        return group.fails ? QObject::tr("holds files that fail") : QString();
    default:
        return {};
    }
}

QVariant FileTreeModel::data(const QModelIndex& index, int role) const
{
    if (!index.isValid())
        return {};
    const BinaryId id = fileAt(index);
    if (id == BinaryId::None)
        return groupData(m_groups.at(index.row()), role);
    const BinaryResult& file = m_analysis->binary(id);
    switch (role) {
    case Qt::DisplayRole:
        return shown(fileName(file.path));
    case Qt::DecorationRole:
        return file.verdict == Verdict::Loads || file.role == Role::Archive ? icon("binary") : iconOf(file.verdict);
    case Qt::ToolTipRole:
        return tooltip(shown(m_analysis->display(id)));
    case Qt::AccessibleDescriptionRole:
        return shown(nameOf(file.verdict));
    default:
        return {};
    }
}

} // namespace ldscope::gui
