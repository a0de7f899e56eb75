#pragma once

#include "ui/benchmark/open_run.h"

#include <QWidget>

class QComboBox;
class QLabel;
class QListView;
class QStackedWidget;
class QTabWidget;

namespace cebag::ui {

class CompareTab;
class DetectorsTab;
class RunShelf;
class TextTableView;

/// The open runs, and the figures of those that are selected.
class BenchmarkPage : public QWidget {
    Q_OBJECT

public:
    explicit BenchmarkPage(RunShelf& shelf);

    /// Buttons for the first go beside the list and on the empty page; for the others, by the
    /// title.
    void addCommands(const QList<QAction*>& forNewRuns, const QList<QAction*>& forThisRun);

    /// Null if there is none.
    RunPointer current() const;
    /// Those that have been read, in the list's order.
    QList<RunPointer> selected() const;
    void select(const QList<RunPointer>& runs);

Q_SIGNALS:
    void selectionChanged();
    void inspectWanted(const cebag::ui::Selection& selection);

protected:
    void showEvent(QShowEvent* event) override;

private:
    enum Tab { Detectors, Breakdown, Settings, Compare, Paper };

    QWidget* makeList();
    QWidget* makeFigures();
    void showRuns();
    void showTab(const std::vector<std::shared_ptr<const Report>>& reports);

    RunShelf* shelf_;
    QListView* list_;
    QStackedWidget* stack_;
    QLabel* hint_;
    QLabel* title_;
    QLabel* counts_;
    QLabel* notes_;
    QTabWidget* tabs_;
    DetectorsTab* detectors_;
    TextTableView* strata_;
    QComboBox* metric_;
    TextTableView* settings_;
    CompareTab* compare_;
    TextTableView* paper_;
    QLayout* newRunButtons_;
    QLayout* thisRunButtons_;
    /// What the tab on show was last given, so that progress alone redraws nothing.
    std::vector<std::weak_ptr<const Report>> shown_;
};

} // namespace cebag::ui
