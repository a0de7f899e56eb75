#include "ui/inspect/case_list.h"

#include "ui/inspect/case_table.h"
#include "ui/widgets/labels.h"

#include <QComboBox>
#include <QGridLayout>
#include <QHeaderView>
#include <QLineEdit>
#include <QTableView>

namespace cebag::ui {

namespace {

QTableView* viewOver(CaseTable& table) {
    auto* view = new QTableView;
    view->setModel(&table);
    view->setSelectionBehavior(QAbstractItemView::SelectRows);
    view->setSelectionMode(QAbstractItemView::SingleSelection);
    view->setTabKeyNavigation(false);
    view->setAlternatingRowColors(true);
    view->setShowGrid(false);
    view->setIconSize({Thumbnails::side, Thumbnails::side});
    view->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    view->verticalHeader()->hide();
    const QFontMetrics metrics = view->fontMetrics();
    view->verticalHeader()->setDefaultSectionSize(
        std::max(Thumbnails::side + 6, 3 * metrics.height() + 6));

    QHeaderView* header = view->horizontalHeader();
    header->setHighlightSections(false);
    header->setSectionResizeMode(CaseTable::Question, QHeaderView::Stretch);
    header->resizeSection(CaseTable::Score, metrics.horizontalAdvance("CEBaG") + 24);
    view->sortByColumn(CaseTable::Id, Qt::AscendingOrder);
    view->setSortingEnabled(true);
    return view;
}

} // namespace

CaseList::CaseList(CaseTable& table)
    : table_(&table),
      collection_(new QComboBox),
      search_(new QLineEdit),
      kind_(new QComboBox),
      view_(viewOver(table)),
      count_(plainLabel({}, QPalette::PlaceholderText)) {
    collection_->setAccessibleName(tr("Collection"));
    collection_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    search_->setAccessibleName(tr("Search"));
    search_->setPlaceholderText(tr("Search"));
    search_->setClearButtonEnabled(true);
    search_->setAcceptDrops(false);
    kind_->setAccessibleName(tr("Kind of case"));
    // In the order of CaseTable::Kind.
    kind_->addItems({tr("All cases"), tr("Open-ended"), tr("Closed"), tr("Answered")});
    view_->setAccessibleName(tr("Cases"));

    auto* layout = new QGridLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(collection_, 0, 0, 1, 2);
    layout->addWidget(search_, 1, 0);
    layout->addWidget(kind_, 1, 1);
    layout->addWidget(view_, 2, 0, 1, 2);
    layout->addWidget(count_, 3, 0, 1, 2);

    connect(collection_, &QComboBox::activated, this, [this] {
        applyFilter();
        if (table_->rowOf(current_) < 0) {
            step(1);
        }
    });
    connect(kind_, &QComboBox::activated, this, &CaseList::applyFilter);
    connect(search_, &QLineEdit::textChanged, this, &CaseList::applyFilter);
    connect(search_, &QLineEdit::returnPressed, this, [this] {
        setCurrent(table_->at(0));
        view_->setFocus();
    });
    connect(table_, &CaseTable::modelReset, this, &CaseList::markCurrent);
    connect(table_, &CaseTable::entriesChanged, this, &CaseList::listCollections);
    connect(view_->selectionModel(), &QItemSelectionModel::selectionChanged, this, [this] {
        if (const QModelIndexList rows = view_->selectionModel()->selectedRows(); !rows.isEmpty()) {
            setCurrent(table_->at(rows.front().row()));
        }
    });
    connect(table_, &CaseTable::modelReset, this, &CaseList::fitIds);
    markCurrent();
}

void CaseList::fitIds() {
    int widest = 0;
    for (const int row : {0, table_->rowCount() / 2, table_->rowCount() - 1}) {
        widest = std::max(widest, fontMetrics().horizontalAdvance(
                                      table_->index(row, CaseTable::Id).data().toString()));
    }
    view_->setColumnWidth(CaseTable::Id,
                          Thumbnails::side + 22 +
                              std::min(widest, fontMetrics().horizontalAdvance("000000000")));
}

void CaseList::applyFilter() {
    table_->setFilter({collection_->currentData().toString(),
                       static_cast<CaseTable::Kind>(kind_->currentIndex()), search_->text()});
}

void CaseList::listCollections() {
    const QVariant shown = collection_->currentData();
    collection_->clear();
    for (const CaseTable::Collection& collection : table_->collections()) {
        collection_->addItem(collection.title, collection.key);
    }
    collection_->setCurrentIndex(collection_->findData(shown));
}

void CaseList::select(const EntryPointer& entry) {
    if (table_->rowOf(entry) < 0) {
        collection_->setCurrentIndex(collection_->findData(entry->collection));
        kind_->setCurrentIndex(0);
        search_->clear();
        applyFilter();
    }
    setCurrent(entry);
}

void CaseList::step(int by) {
    direction_ = by < 0 ? -1 : 1;
    const int row = table_->rowOf(current_);
    setCurrent(table_->at(row < 0 ? 0 : row + by));
}

EntryPointer CaseList::upcoming() const {
    int row = table_->rowOf(current_);
    while (table_->at(row) && table_->at(row)->source.images == current_->source.images) {
        row += direction_;
    }
    return table_->at(row);
}

void CaseList::setCurrent(const EntryPointer& entry) {
    if (entry && entry != current_) {
        current_ = entry;
        markCurrent();
        Q_EMIT currentChanged();
    }
}

void CaseList::markCurrent() {
    const int row = table_->rowOf(current_);
    const int rows = table_->rowCount();
    if (row >= 0) {
        view_->setCurrentIndex(table_->index(row, CaseTable::Question));
        view_->scrollTo(view_->currentIndex());
        count_->setText(tr("%1 of %2. The Left and Right keys step.").arg(row + 1).arg(rows));
    } else if (rows > 0) {
        count_->setText(tr("Matching cases: %1").arg(rows));
    } else {
        count_->setText(tr("No case matches. Clear the search or the filter."));
    }
}

void CaseList::focusSearch() {
    search_->setFocus();
    search_->selectAll();
}

void CaseList::clearSearch() {
    search_->clear();
}

QWidget* CaseList::rows() const {
    return view_;
}

} // namespace cebag::ui
