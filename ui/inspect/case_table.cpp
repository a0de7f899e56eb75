#include "ui/inspect/case_table.h"

#include "core/identity/ids.h"
#include "ui/figures/convert.h"
#include "ui/session/background.h"
#include "ui/session/verdict.h"

#include <QSet>

#include <algorithm>
#include <cmath>
#include <ranges>

namespace cebag::ui {

namespace {

/// Stable, and makes each key once rather than at every comparison.
template <typename KeyOf>
void sortBy(std::vector<EntryPointer>& entries, bool descending, const KeyOf& keyOf) {
    std::vector<std::pair<decltype(keyOf(CaseEntry())), EntryPointer>> keyed;
    keyed.reserve(entries.size());
    for (const EntryPointer& entry : entries) {
        keyed.emplace_back(keyOf(*entry), entry);
    }
    std::ranges::stable_sort(keyed, [descending](const auto& a, const auto& b) {
        return descending ? b.first < a.first : a.first < b.first;
    });
    std::ranges::move(keyed | std::views::values, entries.begin());
}

QString scoreOf(const CaseEntry& entry) {
    const Findings& findings = entry.findings;
    if (entry.inRun && findings.own) {
        const std::optional<bool>& review = entry.inRun->review;
        return QString("%1\n%2%3")
            .arg(findings.score ? formatNumber(*findings.score, 2) : CaseTable::tr("none"),
                 verdictOf(review ? review : entry.inRun->label.hallucinated),
                 review ? '\n' + CaseTable::tr("by you") : QString());
    }
    if (findings.score) {
        return formatNumber(*findings.score, 2);
    }
    if (findings.own) {
        return CaseTable::tr("none");
    }
    return findings.failure ? CaseTable::tr("failed") : QString();
}

} // namespace

CaseTable::CaseTable(std::shared_ptr<ImageCache> images,
                     std::function<QString(const Case&)> distinction)
    : images_(std::move(images)), distinction_(std::move(distinction)) {
    connect(&thumbnails_, &Thumbnails::ready, this, [this] {
        if (!rows_.empty()) {
            Q_EMIT dataChanged(index(0, Id), index(rowCount() - 1, Id), {Qt::DecorationRole});
        }
    });
}

void CaseTable::add(const std::vector<EntryPointer>& entries) {
    QSet<QString> replaced;
    for (const EntryPointer& entry : entries) {
        if (!isTyped(entry->source)) {
            replaced.insert(entry->collection);
        }
    }
    std::erase_if(entries_, [&](const EntryPointer& old) {
        return !isTyped(old->source) && replaced.contains(old->collection);
    });
    entries_.insert(entries_.end(), entries.begin(), entries.end());
    rebuild();
    Q_EMIT entriesChanged();
}

EntryPointer CaseTable::findOrAdd(const QString& collection, const Sources& images,
                                  const std::string& question, const EntryPointer& near) {
    const std::string passage = near ? near->source.passage : "";
    if (EntryPointer known = find(collection, images, passage, question)) {
        return known;
    }
    auto place = std::ranges::find(entries_, near);
    if (place != entries_.end() && near->source.question.empty() &&
        std::ranges::equal(near->source.images, images, sameFrame)) {
        near->source.question = question;
        near->source.images = images;
        refresh(near);
        return near;
    }
    auto added = std::make_shared<CaseEntry>(
        collection, Case{.images = images, .question = question, .passage = passage});
    if (near && near->source.question == question) {
        // Only the window differs.
        added->source.reference = near->source.reference;
    }
    std::ranges::advance(place, 1, entries_.end());
    entries_.insert(place, added);
    if (collection == filter_.collection) {
        rebuild();
    }
    Q_EMIT entriesChanged();
    return added;
}

void CaseTable::setIdentifiersHidden(bool hidden) {
    identifiersHidden_ = hidden;
    refilter();
}

void CaseTable::removeIf(const std::function<bool(const EntryPointer&)>& unwanted) {
    std::erase_if(entries_, unwanted);
    rebuild();
    Q_EMIT entriesChanged();
}

void CaseTable::record(const EntryPointer& entry, const Result<Evidence>& outcome,
                       const ModelInfo& model, const Protocol& protocol) {
    entry->findings.record(outcome, model, protocol);
    refresh(entry);
    if (!outcome.ok() || !isTyped(entry->source) || !entry->imageIds.empty()) {
        return;
    }
    // Now, while the images are in memory. By the time of saving, their disc may be out.
    const auto identify = [cache = images_, sources = entry->source.images] {
        std::vector<std::string> ids;
        std::ranges::transform(sources, std::back_inserter(ids),
                               [&](const Source& source) { return imageId(*cache->get(source)); });
        return ids;
    };
    inBackground(this, identify, [entry](const Result<std::vector<std::string>>& ids) {
        if (ids.ok()) {
            entry->imageIds = ids.value();
        }
    });
}

int CaseTable::lastOwnAnswer() const {
    int last = 0;
    for (const EntryPointer& entry : entries_) {
        last = entry->findings.own && isTyped(entry->source) && !entry->source.images.empty()
                   ? std::max(last, entry->turn)
                   : last;
    }
    return last;
}

void CaseTable::refresh(const EntryPointer& entry) {
    if (const int row = rowOf(entry); row >= 0) {
        Q_EMIT dataChanged(index(row, 0), index(row, ColumnCount - 1));
    }
}

void CaseTable::forgetFindings() {
    for (const EntryPointer& entry : entries_) {
        if (!entry->inRun) {
            entry->findings = {};
        }
    }
    if (!rows_.empty()) {
        Q_EMIT dataChanged(index(0, Score), index(rowCount() - 1, Score));
    }
}

void CaseTable::setFilter(Filter filter) {
    const bool sameCollection = filter.collection == filter_.collection;
    filter_ = std::move(filter);
    sameCollection ? refilter() : rebuild();
}

void CaseTable::sort(int column, Qt::SortOrder order) {
    sortColumn_ = column;
    sortOrder_ = order;
    rebuild();
}

bool CaseTable::passes(const CaseEntry& entry, const QStringList& words) const {
    const Case& source = entry.source;
    if ((filter_.kind == Kind::Open && source.closed != false) ||
        (filter_.kind == Kind::Closed && source.closed != true) ||
        (filter_.kind == Kind::Answered && !entry.findings.own)) {
        return false;
    }
    if (words.isEmpty()) {
        return true;
    }
    const QString text = qString(
        source.id + source.ownId + ' ' + source.question + ' ' + source.reference.value_or("") +
        ' ' + (entry.findings.own ? entry.findings.own->answer : "") + ' ' +
        (source.images.empty() ? source.passage : shortName(*source.images.front())));
    return std::ranges::all_of(
        words, [&](const QString& word) { return text.contains(word, Qt::CaseInsensitive); });
}

void CaseTable::rebuild() {
    ordered_.clear();
    std::ranges::copy_if(entries_, std::back_inserter(ordered_), [&](const EntryPointer& entry) {
        return entry->collection == filter_.collection;
    });
    const bool descending = sortOrder_ == Qt::DescendingOrder;
    if (sortColumn_ == Question) {
        sortBy(ordered_, descending, [](const CaseEntry& entry) {
            return qString(entry.source.question).toCaseFolded();
        });
    } else if (sortColumn_ == Score) {
        // Cases without a score come last either way: they are neither high nor low.
        sortBy(ordered_, descending, [descending](const CaseEntry& entry) {
            return entry.findings.score.value_or(descending ? -HUGE_VAL : HUGE_VAL);
        });
    } else if (descending) {
        std::ranges::reverse(ordered_);
    }
    refilter();
}

void CaseTable::refilter() {
    beginResetModel();
    const QStringList words = filter_.words.split(' ', Qt::SkipEmptyParts);
    rows_.clear();
    std::ranges::copy_if(ordered_, std::back_inserter(rows_),
                         [&](const EntryPointer& entry) { return passes(*entry, words); });
    endResetModel();
}

QList<CaseTable::Collection> CaseTable::collections() const {
    QList<Collection> all;
    for (const EntryPointer& entry : entries_) {
        auto known = std::ranges::find(all, entry->collection, &Collection::key);
        if (known == all.end()) {
            known = all.insert(known, {entry->collection, entry->collection});
        }
        if (identifiersHidden_ && known->title == known->key && !entry->source.ownId.empty()) {
            known->title = tr("Your table (%1)").arg(known - all.begin() + 1);
        }
    }
    return all;
}

EntryPointer CaseTable::find(const QString& collection, const Sources& images,
                             const std::string& passage, const std::string& question) const {
    const auto found = std::ranges::find_if(entries_, [&](const EntryPointer& entry) {
        return !entry->inRun && entry->source.question == question &&
               entry->source.passage == passage && entry->collection == collection &&
               sameImages(entry->source.images, images);
    });
    return found == entries_.end() ? nullptr : *found;
}

EntryPointer CaseTable::findAnswered(const Source& image, const std::string& question) const {
    EntryPointer last;
    for (const EntryPointer& entry : entries_) {
        const Case& source = entry->source;
        if (entry->turn > (last ? last->turn : 0) &&
            (entry->pending || entry->findings.shown() || entry->findings.failure) &&
            isTyped(source) && source.question == question && source.images.size() == 1 &&
            sameFrame(source.images.front(), image)) {
            last = entry;
        }
    }
    return last;
}

Standing CaseTable::standingOf(const CaseEntry& entry, double score) const {
    Standing standing;
    if (entry.inRun) {
        const std::vector<double>& scores = *entry.inRun->scores;
        standing.others = static_cast<int>(scores.size()) - 1;
        standing.lower = static_cast<int>(std::ranges::lower_bound(scores, score) - scores.begin());
        return standing;
    }
    for (const EntryPointer& other : entries_) {
        const std::optional<double>& theirs = other->findings.score;
        if (theirs && other.get() != &entry && !other->inRun &&
            other->collection == entry.collection) {
            ++standing.others;
            standing.lower += *theirs < score ? 1 : 0;
        }
    }
    return standing;
}

EntryPointer CaseTable::at(int row) const {
    return row >= 0 && row < rowCount() ? rows_[static_cast<std::size_t>(row)] : nullptr;
}

int CaseTable::rowOf(const EntryPointer& entry) const {
    const auto found = std::ranges::find(rows_, entry);
    return found == rows_.end() ? -1 : static_cast<int>(found - rows_.begin());
}

int CaseTable::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(rows_.size());
}

int CaseTable::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : ColumnCount;
}

QString CaseTable::textOf(const CaseEntry& entry, int column) const {
    const Case& source = entry.source;
    if (column == Id) {
        if (isCaseId(source.ownId)) {
            return qString(source.ownId).mid(5, 4);
        }
        return qString(identifiersHidden_ ? source.id : source.id + source.ownId).simplified();
    }
    if (column == Question) {
        if (!source.question.empty()) {
            const QString distinction = source.id.empty() ? distinction_(source) : QString();
            return (distinction.isEmpty() ? "" : distinction + ": ") + qString(source.question);
        }
        return identifiersHidden_ || source.images.size() != 1
                   ? tr("(no question yet)")
                   : qString(shortName(*source.images.front()));
    }
    return scoreOf(entry);
}

QVariant CaseTable::data(const QModelIndex& index, int role) const {
    const EntryPointer entry = at(index.row());
    if (!entry) {
        return {};
    }
    if (role == Qt::DisplayRole) {
        return textOf(*entry, index.column());
    }
    if (role == Qt::DecorationRole && index.column() == Id && !entry->source.images.empty()) {
        return thumbnails_.of(entry->source.images.front());
    }
    if (role == Qt::ToolTipRole && index.column() != Score) {
        return literally(textOf(*entry, index.column()));
    }
    if (role == Qt::TextAlignmentRole && index.column() == Score) {
        return QVariant::fromValue(Qt::AlignRight | Qt::AlignVCenter);
    }
    return {};
}

QVariant CaseTable::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal || role != Qt::DisplayRole) {
        return {};
    }
    return QStringList{tr("Case"), tr("Question"), tr("CEBaG")}.value(section);
}

} // namespace cebag::ui
