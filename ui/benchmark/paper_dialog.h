#pragma once

#include "core/experiment/reproduction.h"
#include "ui/session/background.h"
#include "ui/session/model_service.h"

#include <QDialog>

class QComboBox;
class QLabel;
class QLineEdit;
class QProgressBar;
class QSpinBox;
class QTableWidget;

namespace cebag::ui {

/// Shows what reproducing the paper takes, and gets it. It uses the network only when one of its
/// two buttons is pressed, and is accepted once everything is on this machine.
class PaperDialog : public QDialog {
    Q_OBJECT

public:
    struct Context {
        Registry registry;
        hub::Settings hub;
        ImageIndex index;
        engine::Options options; ///< Resolved.
    };
    using Datasets = std::vector<std::shared_ptr<const Dataset>>;

    PaperDialog(Context context, ModelService& service, QWidget* parent);
    ~PaperDialog() override;

    Grid grid() const { return gridOf(choice()); }
    /// What was read for each of the grid's datasets.
    const Datasets& datasets() const { return datasets_; }

private:
    QLayout* makeForm();
    void takePrecision();
    Reproduction choice() const;
    std::vector<Requirement> wanted() const;
    hub::Settings hub() const;
    void list();
    void showOutlook();
    void setBusy(const QString& activity, double share = 0);
    void check(bool thenRun);
    void run();

    Context context_;
    ModelService* service_;
    std::vector<Requirement> requirements_; ///< All of them, as the table has them.
    std::optional<engine::Speed> speed_;
    Datasets datasets_;
    QTableWidget* table_;
    QLineEdit* prompt_;
    QLineEdit* token_;
    QComboBox* precision_;
    QSpinBox* limit_;
    QLabel* outlook_;
    QLabel* obstacles_;
    QProgressBar* progress_;
    QPushButton* check_;
    QPushButton* run_;
    Latest weighing_;
    std::stop_source measuring_;
    std::stop_source closing_;
    QThreadPool pool_; ///< Last, so that its threads end before anything that they use.
};

} // namespace cebag::ui
