#pragma once

#include "ui/benchmark/open_run.h"
#include "ui/tokens/detector_session.h"

#include <QDialog>

class QComboBox;
class QFormLayout;
class QLabel;
class QLineEdit;
class QProgressBar;
class QPushButton;
class QTableWidget;

namespace cebag::ui {

class Banner;
class ModelService;
class RunShelf;

/// Lists the trained detectors, and trains another. Training goes on when it is closed.
class DetectorsDialog : public QDialog {
    Q_OBJECT

public:
    DetectorsDialog(DetectorSession& session, RunShelf& shelf, const ModelService& service,
                    QWidget* parent);

    void select(const RunPointer& run);
    void showError(const Error& error);

Q_SIGNALS:
    void saveWanted(const cebag::TrainedPointer& trained);

private:
    QWidget* makeList();
    QWidget* makeTraining();
    Lesson lesson() const;
    std::vector<std::string> downloads() const;
    /// Empty if the lesson can start.
    QString obstacle() const;
    void confirmDeleting();
    void showKept();
    void showTraining();

    DetectorSession* session_;
    RunShelf* shelf_;
    const ModelService* service_;
    QTableWidget* table_;
    QLabel* about_;
    QPushButton* save_;
    QPushButton* delete_;
    QFormLayout* form_;
    QComboBox* detector_;
    QComboBox* runs_;
    QLineEdit* spans_;
    QLabel* outlook_;
    QProgressBar* progress_;
    QPushButton* train_;
    Banner* error_;
    QString outcome_; ///< Of the last lesson, until another is chosen.
};

} // namespace cebag::ui
