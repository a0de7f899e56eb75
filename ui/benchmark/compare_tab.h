#pragma once

#include "ui/benchmark/open_run.h"
#include "ui/session/background.h"

#include <QWidget>

class QComboBox;
class QLabel;
class QTableView;

namespace cebag::ui {

class PairTable;
class TextTableView;

/// Two runs, detector by detector and case by case.
class CompareTab : public QWidget {
    Q_OBJECT

public:
    CompareTab();

    void setReports(const std::shared_ptr<const Report>& first,
                    const std::shared_ptr<const Report>& second);

Q_SIGNALS:
    void inspectWanted(const cebag::ui::Selection& selection);

private:
    QLabel* summary_;
    TextTableView* table_;
    QComboBox* filter_;
    QTableView* cases_;
    PairTable* pairs_;
    Latest request_;
};

} // namespace cebag::ui
