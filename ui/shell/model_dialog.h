#pragma once

#include "core/extension/registry.h"
#include "core/hub/hub.h"
#include "ui/session/background.h"
#include "ui/session/model_choice.h"

#include <QDialog>

class QComboBox;
class QLabel;
class QLineEdit;
class QSpinBox;
class QTreeWidget;

namespace cebag::ui {

/// Chooses a model from the catalogue, the cache, a folder or the hub. It makes no request itself,
/// and agrees to a download only when the user has read which name will be sent where.
class ModelDialog : public QDialog {
    Q_OBJECT

public:
    /// With no current model, the starter is selected.
    ModelDialog(Registry registry, hub::Settings hub, const ModelChoice& current, QWidget* parent);

    ModelChoice choice() const;
    void accept() override;

private:
    void listModels();
    QLayout* makeForm();
    void explainChoice();
    void weighChoice();
    /// With any adapter.
    std::string name() const;
    engine::Options options() const;
    bool needsDownload() const;
    QString hubHost() const;

    Registry registry_;
    hub::Settings hub_;
    QTreeWidget* list_;
    QLineEdit* name_;
    QLineEdit* adapter_;
    QLineEdit* token_;
    QComboBox* device_;
    QComboBox* precision_;
    QSpinBox* threads_;
    QLabel* explanation_;
    QLabel* memory_;
    QPushButton* go_;
    Latest weighing_;
};

} // namespace cebag::ui
