#pragma once

#include "ui/studies/studies.h"
#include "ui/widgets/thumbnails.h"

#include <QWidget>

class QLabel;
class QTreeWidget;
class QTreeWidgetItem;

namespace cebag::ui {

/// The open studies as a tree of patient, study and series.
class StudyBrowser : public QWidget {
    Q_OBJECT

public:
    explicit StudyBrowser(const Studies& studies);

    /// Lists the studies again, after they have changed.
    void refresh();
    /// Marks a series without a signal.
    void setCurrent(std::shared_ptr<const Series> series);
    void setIdentifiersHidden(bool hidden);
    void step(int by);

    /// Who and what a series is, in lines for the corner of its image.
    QString captionOf(const Series& series) const;
    QWidget* rows() const;

Q_SIGNALS:
    void chosen(const std::shared_ptr<const cebag::Series>& series);

private:
    QString patientText(const Series& series, int number) const;
    QString studyText(const Series& series, int number) const;
    QString seriesText(const Series& series) const;

    const Studies* studies_;
    std::vector<QTreeWidgetItem*> items_; ///< One for each of the studies' series.
    std::shared_ptr<const Series> current_;
    bool identifiersHidden_ = false;
    Thumbnails thumbnails_;
    QTreeWidget* tree_;
    QLabel* hint_;
};

} // namespace cebag::ui
