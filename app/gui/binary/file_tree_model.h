#pragma once

#include "app/gui/base/location.h"
#include "core/analysis/analysis.h"

#include <QAbstractItemModel>

namespace ldscope::gui {

// A target's binaries under their packages, those with failures first.
class FileTreeModel : public QAbstractItemModel {
public:
    using QAbstractItemModel::QAbstractItemModel;

    // Keeps the files whose path, module or package holds every word of `filter`.
    void setFiles(AnalysisPtr analysis, const std::string& filter);
    Location locationOf(const QModelIndex& index) const; // not valid for a group that is no package
    QModelIndex indexOf(BinaryId file) const;
    QModelIndex indexOf(PackageId package) const;

    QModelIndex index(int row, int column, const QModelIndex& parent = {}) const override;
    QModelIndex parent(const QModelIndex& child) const override;
    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;

private:
    struct Group {
        std::string title;
        PackageId package = PackageId::None;
        std::vector<BinaryId> files;
        bool fails = false;
    };
    BinaryId fileAt(const QModelIndex& index) const; // None for a group
    QVariant groupData(const Group& group, int role) const;

    AnalysisPtr m_analysis;
    std::vector<Group> m_groups;
};

} // namespace ldscope::gui
