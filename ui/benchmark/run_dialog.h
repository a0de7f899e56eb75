#pragma once

#include "core/experiment/grid.h"
#include "ui/benchmark/methods_panel.h"
#include "ui/session/open_dataset.h"

#include <QDialog>

class QDialogButtonBox;
class QListWidget;
class QPushButton;
class QTableWidget;

namespace cebag::ui {

/// The methods with their outlook, and a button that says whether it will download.
class MethodsDialog : public QDialog {
    Q_OBJECT

public:
    MethodsDialog(const Registry& registry, const hub::Settings& hub, const RunHeader* earlier,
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
        std::optional<ModelInfo> loaded;
        Experiment common;
        std::filesystem::path folder;
    };

    RunDialog(const Context& context, const QList<OpenDataset>& datasets, QWidget* parent);

    /// Lists its splits, and ticks the test cases in place of any others.
    void addDataset(const OpenDataset& dataset);

    Grid grid() const;
    /// What was read for each of the grid's datasets.
    std::vector<std::shared_ptr<const Dataset>> datasets() const;
    const std::filesystem::path& folder() const { return folder_; }

Q_SIGNALS:
    void datasetWanted(bool folder);
    void saveWanted();

protected:
    QString fault() const override;

private:
    struct Part {
        OpenDataset dataset;
        Workload work;
    };

    QWidget* makeModels(const Context& context);
    QWidget* makeDatasets();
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
