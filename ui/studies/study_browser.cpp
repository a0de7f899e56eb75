#include "ui/studies/study_browser.h"

#include "ui/figures/convert.h"
#include "ui/widgets/labels.h"

#include <QBoxLayout>
#include <QScrollBar>
#include <QTreeWidget>

#include <algorithm>

namespace cebag::ui {

namespace {

/// Asks for its thumbnail only when it is painted.
class SeriesItem : public QTreeWidgetItem {
public:
    SeriesItem(QTreeWidgetItem* study, Thumbnails& thumbnails, const Series& series)
        : QTreeWidgetItem(study),
          thumbnails_(&thumbnails),
          middle_(series.slices[firstSliceOf(series)].image) {}

    QVariant data(int column, int role) const override {
        return role == Qt::DecorationRole ? thumbnails_->of(middle_)
                                          : QTreeWidgetItem::data(column, role);
    }

private:
    Thumbnails* thumbnails_;
    Source middle_;
};

void label(QTreeWidgetItem& item, const QString& text) {
    item.setText(0, text);
    item.setToolTip(0, literally(text));
}

QString joined(QStringList parts, const QString& otherwise) {
    for (QString& part : parts) {
        part = part.simplified();
    }
    parts.removeAll(QString());
    return parts.isEmpty() ? otherwise : parts.join(" · ");
}

/// "Doe^Jane" as "Doe, Jane", in each of the name's scripts.
QString readable(const std::string& name) {
    QStringList scripts;
    for (const QString& script : qString(name).split('=', Qt::SkipEmptyParts)) {
        const QString given = script.section('^', 1).replace('^', ' ').trimmed();
        scripts << script.section('^', 0, 0) + (given.isEmpty() ? "" : ", " + given);
    }
    return scripts.join(" = ");
}

} // namespace

StudyBrowser::StudyBrowser(const Studies& studies)
    : studies_(&studies), tree_(new QTreeWidget), hint_(plainLabel({}, QPalette::PlaceholderText)) {
    tree_->setAccessibleName(tr("Studies"));
    tree_->setHeaderHidden(true);
    tree_->setIndentation(14);
    tree_->setIconSize({Thumbnails::side, Thumbnails::side});
    tree_->setVerticalScrollMode(QAbstractItemView::ScrollPerPixel);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(tree_);
    layout->addWidget(hint_);

    connect(&thumbnails_, &Thumbnails::ready, tree_->viewport(), qOverload<>(&QWidget::update));
    connect(tree_, &QTreeWidget::currentItemChanged, this, [this](QTreeWidgetItem* item) {
        if (const auto found = std::ranges::find(items_, item); found != items_.end()) {
            Q_EMIT chosen(studies_->series().at(static_cast<std::size_t>(found - items_.begin())));
        }
    });
    refresh();
}

QString StudyBrowser::patientText(const Series& series, int number) const {
    const QString anonymous = tr("Patient %1").arg(number);
    return identifiersHidden_
               ? anonymous
               : joined({readable(series.patientName), qString(series.patientId)}, anonymous);
}

QString StudyBrowser::studyText(const Series& series, int number) const {
    const QString anonymous = tr("Study %1").arg(number);
    return identifiersHidden_
               ? anonymous
               : joined({qString(series.studyDate), qString(series.studyDescription)}, anonymous);
}

QString StudyBrowser::seriesText(const Series& series) const {
    const QString number = series.number ? tr("Series %1").arg(*series.number) : QString();
    // A description is free text, and even the modality is whatever the file says.
    const bool plainModality = series.modality.size() <= 8;
    return joined({qString(plainModality ? series.modality : ""), number,
                   identifiersHidden_ ? QString() : qString(series.description)},
                  tr("Series"));
}

void StudyBrowser::refresh() {
    const QSignalBlocker quiet(tree_);
    const int scrolled = tree_->verticalScrollBar()->value();
    tree_->clear();
    items_.clear();
    QFont bold = font();
    bold.setBold(true);
    QList<QTreeWidgetItem*> patients;
    QTreeWidgetItem* study = nullptr;
    const Series* before = nullptr;
    for (const auto& series : studies_->series()) {
        if (!before || patientOf(*before) != patientOf(*series)) {
            patients.append(new QTreeWidgetItem);
            label(*patients.back(), patientText(*series, static_cast<int>(patients.size())));
            patients.back()->setFont(0, bold);
            patients.back()->setFlags(Qt::ItemIsEnabled);
        }
        if (!before || studyOf(*before) != studyOf(*series)) {
            study = new QTreeWidgetItem(patients.back());
            label(*study, studyText(*series, patients.back()->childCount()));
            study->setFlags(Qt::ItemIsEnabled);
        }
        const std::size_t count = series->slices.size();
        items_.push_back(new SeriesItem(study, thumbnails_, *series));
        label(*items_.back(), seriesText(*series) + '\n' +
                                  (count == 1 ? tr("1 image") : tr("%1 images").arg(count)));
        before = series.get();
    }
    tree_->addTopLevelItems(patients);
    tree_->expandAll();
    setCurrent(current_);
    tree_->verticalScrollBar()->setValue(scrolled);
    hint_->setText(items_.empty() ? tr("Drop a DICOM file, folder or zip on this window.")
                                  : tr("Wheel or Up, Down: slice. PgUp, PgDn: series."));
}

void StudyBrowser::setCurrent(std::shared_ptr<const Series> series) {
    current_ = std::move(series);
    const auto found = std::ranges::find(studies_->series(), current_);
    if (found != studies_->series().end()) {
        const QSignalBlocker quiet(tree_);
        tree_->setCurrentItem(
            items_.at(static_cast<std::size_t>(found - studies_->series().begin())));
    }
}

void StudyBrowser::setIdentifiersHidden(bool hidden) {
    identifiersHidden_ = hidden;
    refresh();
}

void StudyBrowser::step(int by) {
    const auto& all = studies_->series();
    const std::ptrdiff_t next = std::ranges::find(all, current_) - all.begin() + by;
    if (next >= 0 && next < std::ssize(all)) {
        Q_EMIT chosen(all[static_cast<std::size_t>(next)]);
    }
}

QString StudyBrowser::captionOf(const Series& series) const {
    const QString who = joined({readable(series.patientName)}, {}) + '\n' +
                        qString(series.patientId).simplified() + '\n' + qString(series.studyDate);
    return identifiersHidden_ ? seriesText(series) : who + '\n' + seriesText(series);
}

QWidget* StudyBrowser::rows() const {
    return tree_;
}

} // namespace cebag::ui
