#include "ui/viewer/tag_browser.h"

#include "ui/figures/convert.h"
#include "ui/session/privacy.h"
#include "ui/widgets/dialogs.h"
#include "ui/widgets/labels.h"

#include <QBoxLayout>
#include <QHeaderView>
#include <QLineEdit>
#include <QScrollBar>
#include <QTreeWidget>

namespace cebag::ui {

namespace {

/// The tags that match, with the sequences that hold them.
QList<QTreeWidgetItem*> itemsOf(const std::vector<Tag>& tags, const QString& search, bool hide) {
    QList<QTreeWidgetItem*> items;
    for (const Tag& tag : tags) {
        const bool hidden = hide && tag.identifying && !tag.value.empty();
        const QStringList cells{qString(tag.name),
                                hidden ? TagBrowser::tr("(hidden)")
                                       : qString(tag.value).simplified(),
                                qString(tag.number), qString(tag.vr)};
        const bool matches = cells.join(' ').contains(search, Qt::CaseInsensitive);
        const QList<QTreeWidgetItem*> children =
            itemsOf(tag.children, matches ? QString() : search, hide);
        if (matches || !children.isEmpty()) {
            items.append(new QTreeWidgetItem(cells));
            items.back()->setToolTip(1, literally(cells[1]));
            items.back()->addChildren(children);
        }
    }
    return items;
}

} // namespace

TagBrowser::TagBrowser(QWidget* parent)
    : QDialog(parent),
      search_(new QLineEdit),
      tree_(new QTreeWidget),
      message_(plainLabel({}, QPalette::PlaceholderText)) {
    setWindowTitle(tr("DICOM tags"));
    search_->setAccessibleName(tr("Search the tags"));
    search_->setPlaceholderText(tr("Search by name, value or number"));
    search_->setClearButtonEnabled(true);
    tree_->setAccessibleName(tr("Tags"));
    tree_->setHeaderLabels({tr("Name"), tr("Value"), tr("Tag"), tr("VR")});
    tree_->setUniformRowHeights(true);
    tree_->setAlternatingRowColors(true);
    QHeaderView* header = tree_->header();
    header->setStretchLastSection(false);
    header->setSectionResizeMode(1, QHeaderView::Stretch);
    header->resizeSection(0, 280);
    header->resizeSection(2, fontMetrics().horizontalAdvance("(0000,0000)") + 24);
    header->resizeSection(3, fontMetrics().horizontalAdvance("OW") + 24);

    auto* bottom = new QHBoxLayout;
    bottom->addWidget(message_, 1);
    bottom->addWidget(buttonsFor(this, QDialogButtonBox::Close));
    auto* layout = new QVBoxLayout(this);
    layout->addWidget(search_);
    layout->addWidget(tree_);
    layout->addLayout(bottom);
    connect(search_, &QLineEdit::textChanged, this, &TagBrowser::fill);
    pool_.setMaxThreadCount(1);
    resize(760, 560);
}

void TagBrowser::setSource(Source source) {
    const bool sameFile =
        source && source_ && source->name == source_->name && source->stamp == source_->stamp;
    source_ = std::move(source);
    if (isVisible() && !sameFile) {
        load();
    }
}

void TagBrowser::setIdentifiersHidden(bool hidden) {
    identifiersHidden_ = hidden;
    if (hidden) {
        search_->clear();
    }
    fill();
}

void TagBrowser::showEvent(QShowEvent* event) {
    tags_ = std::vector<Tag>();
    fill();
    load();
    QDialog::showEvent(event);
}

void TagBrowser::load() {
    pool_.clear();
    // Greyed meanwhile, since they are still those of the image before.
    tree_->setEnabled(false);
    const auto done = [this, number = loads_.next()](const Result<std::vector<Tag>>& tags) {
        if (loads_.is(number)) {
            tags_ = tags;
            tree_->setEnabled(true);
            fill();
        }
    };
    inBackground(
        this, [source = source_] { return source ? readTags(*source) : std::vector<Tag>(); }, done,
        &pool_);
}

void TagBrowser::fill() {
    const int scrolled = tree_->verticalScrollBar()->value();
    tree_->clear();
    if (!tags_.ok()) {
        message_->setText(qString((identifiersHidden_ ? withoutNames() : tags_.error()).what()));
        return;
    }
    tree_->addTopLevelItems(itemsOf(tags_.value(), search_->text().trimmed(), identifiersHidden_));
    if (!search_->text().trimmed().isEmpty()) {
        tree_->expandAll();
    }
    tree_->doItemsLayout();
    tree_->verticalScrollBar()->setValue(scrolled);
    if (tags_.value().empty()) {
        message_->setText(tr("Only DICOM images have tags."));
    } else {
        message_->setText(tree_->topLevelItemCount() == 0 ? tr("No tag matches.") : QString());
    }
}

} // namespace cebag::ui
