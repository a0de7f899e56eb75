#pragma once

#include "core/experiment/grid.h"
#include "ui/benchmark/methods_panel.h"
#include "ui/session/open_dataset.h"

#include <QDialog>

class QDialogButtonBox;
class QListWidget;
class QListWidgetItem;
class QPushButton;
class QTableWidget;

namespace cebag::ui {

/// The methods with their outlook, and a button that says whether it will download.
class MethodsDialog : public QDialog {
    Q_OBJECT

public:
    MethodsDialog(const Registry& registry, const hub::Settings& hub, const Run* earlier,
                  QWidget* parent);

    MethodsPanel& panel() const { return *panel_; }

protected:
    /// Empty if it can be run.
    virtual QString fault() const { return panel_->fault(); }
    QDialogButtonBox& buttons() const { return *buttons_; }
    void showOutlook();

private:
    MethodsPanel* panel_;
    QLabel* outlook_;
    QDialogButtonBox* buttons_;
};

/// Chooses models and datasets too. Each model runs on each dataset.
class RunDialog : public MethodsDialog {
    Q_OBJECT

public:
    struct Context {
        Registry registry;
        hub::Settings hub;
        Protocol protocol;
        std::filesystem::path folder;
        QList<QAction*> openers; ///< The commands that open a dataset.
    };

    RunDialog(const Context& context, const QList<OpenDataset>& datasets, QWidget* parent);

    /// Lists it first, and ticks it.
    void setLoadedModel(const ModelInfo& loaded);
    /// Lists its splits, and ticks the test cases in place of any others.
    void addDataset(const OpenDataset& dataset);

    Grid grid() const;
    /// What was read for each of the grid's datasets.
    std::vector<std::shared_ptr<const Dataset>> datasets() const;
    const std::filesystem::path& folder() const { return folder_; }

Q_SIGNALS:
    void saveWanted();

protected:
    QString fault() const override;

private:
    struct Part {
        OpenDataset dataset;
        Workload work;
    };

    QWidget* makeModels(const Context& context);
    QWidget* makeDatasets(const QList<QAction*>& openers);
    QListWidgetItem* addModel(int row, const std::string& model, const std::string& label);
    std::vector<std::string> models() const;
    std::vector<Part> ticked() const;
    void showWorkload();

    Experiment common_;
    std::filesystem::path folder_;
    QListWidget* models_;
    QTableWidget* parts_;
    std::vector<std::array<Part, 3>> rows_;
    QSpinBox* limit_;
};

} // namespace cebag::ui
