#pragma once

#include "core/imaging/image_cache.h"
#include "ui/figures/breakdown.h"
#include "ui/inspect/case_entry.h"
#include "ui/widgets/thumbnails.h"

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

    /// `distinction` gives the words that tell typed cases with one question apart.
    CaseTable(std::shared_ptr<ImageCache> images, std::function<QString(const Case&)> distinction);

    struct Collection {
        QString key;
        QString title; ///< With no file's name while identifiers are hidden.
    };

    /// Puts them last, in place of any cases that came from datasets of the same names.
    void add(const std::vector<EntryPointer>& entries);
    /// That case, which is made if need be: of `near` if that has its images and no question yet,
    /// and else next to it.
    EntryPointer findOrAdd(const QString& collection, const Sources& images,
                           const std::string& question, const EntryPointer& near);
    void removeIf(const std::function<bool(const EntryPointer&)>& unwanted);
    /// Makes it the one that was asked last.
    void takeTurn(CaseEntry& entry) { entry.turn = ++turns_; }
    void record(const EntryPointer& entry, const Result<Evidence>& outcome, const ModelInfo& model,
                const Protocol& protocol);
    /// The latest turn among the typed cases that have the model's answer; 0 if there is none.
    int lastOwnAnswer() const;
    /// But for those of a run.
    void forgetFindings();
    void refresh(const EntryPointer& entry);

    void setFilter(Filter filter);
    void setIdentifiersHidden(bool hidden);
    const std::vector<EntryPointer>& entries() const { return entries_; }
    QList<Collection> collections() const;
    /// Null if it has no such case.
    EntryPointer find(const QString& collection, const Sources& images, const std::string& passage,
                      const std::string& question) const;
    /// The case that the user asked last with that question on that image alone; or null.
    EntryPointer findAnswered(const Source& image, const std::string& question) const;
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

Q_SIGNALS:
    void entriesChanged();

private:
    bool passes(const CaseEntry& entry, const QStringList& words) const;
    void rebuild();
    void refilter();
    QString textOf(const CaseEntry& entry, int column) const;

    std::shared_ptr<ImageCache> images_;
    std::function<QString(const Case&)> distinction_;
    int turns_ = 0;
    std::vector<EntryPointer> entries_;
    std::vector<EntryPointer> ordered_; ///< Those of the collection on show.
    std::vector<EntryPointer> rows_;
    Filter filter_;
    bool identifiersHidden_ = false;
    int sortColumn_ = Id;
    Qt::SortOrder sortOrder_ = Qt::AscendingOrder;
    mutable Thumbnails thumbnails_;
};

} // namespace cebag::ui
