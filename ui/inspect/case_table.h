#pragma once

#include "ui/figures/breakdown.h"
#include "ui/inspect/case_entry.h"
#include "ui/inspect/thumbnails.h"

#include <QAbstractTableModel>

#include <vector>

namespace cebag::ui {

/// Every case that is open, shown one collection at a time. Filtering and sorting happen when they
/// are asked for and not as answers arrive, so that rows do not move while the user steps.
class CaseTable : public QAbstractTableModel {
    Q_OBJECT

public:
    enum Column { Id, Question, Score, ColumnCount };
    enum class Kind { All, Open, Closed, Answered };

    struct Filter {
        QString collection;
        Kind kind = Kind::All;
        QString words; ///< Each must occur in the id, question, reference, answer or image name.
    };

    CaseTable();

    /// Puts them last, in place of any cases with ids in their collections.
    void add(const std::vector<EntryPointer>& entries);
    void insertAfter(const EntryPointer& earlier, EntryPointer added);
    /// Tells the views that an entry has changed.
    void refresh(const EntryPointer& entry);
    void forgetFindings();

    void setFilter(Filter filter);
    QStringList collections() const;
    /// Null if it has no such case.
    EntryPointer find(const CaseEntry& like, const std::string& question) const;
    Standing standingOf(const CaseEntry& entry, double score) const;

    /// Null past either end.
    EntryPointer at(int row) const;
    /// -1 if it is not shown.
    int rowOf(const EntryPointer& entry) const;

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
    void sort(int column, Qt::SortOrder order) override;

private:
    bool passes(const CaseEntry& entry, const QStringList& words) const;
    void sortRows();
    void rebuild();
    static QString textOf(const CaseEntry& entry, int column);

    std::vector<EntryPointer> entries_;
    std::vector<EntryPointer> rows_;
    Filter filter_;
    int sortColumn_ = Id;
    Qt::SortOrder sortOrder_ = Qt::AscendingOrder;
    mutable Thumbnails thumbnails_;
};

} // namespace cebag::ui
