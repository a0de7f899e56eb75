#pragma once

#include "core/experiment/pace.h"
#include "core/experiment/serving.h"
#include "ui/session/model_service.h"

#include <QWidget>

class QCheckBox;
class QComboBox;
class QFormLayout;
class QLabel;
class QLineEdit;
class QSpinBox;

namespace cebag::ui {

/// Chooses detectors and a labeller, and says what each will cost.
class MethodsPanel : public QWidget {
    Q_OBJECT

public:
    /// `earlier` is the run that they are added to, if there is one.
    MethodsPanel(Registry registry, hub::Settings hub, const Run* earlier);
    ~MethodsPanel() override;

    /// Times the loaded model for the estimates.
    void measure(ModelService& service, const Protocol& protocol);
    void setNliModel(const std::string& model);
    void setLibrary(const std::string& path);
    /// An empty file is the built-in one.
    void setSpanDetector(const std::string& file, const std::vector<std::string>& models);
    /// The answering models, as far as they are on this machine, and what their cases offer.
    void setModels(const std::vector<std::string>& models, const Offer& offer, int maxNewTokens);
    void setWorkload(const Workload& work);

    Methods methods() const;
    /// The helper models that are on the hub and not on this machine.
    std::vector<std::string> downloads() const;
    /// What the user should know before agreeing: the time, and any download.
    QString outlook() const;
    /// Empty if the choices can be run.
    QString fault() const;

Q_SIGNALS:
    void changed();

private:
    struct Choice {
        DetectorInfo info;
        QCheckBox* box = nullptr;
        QLabel* time = nullptr;
    };

    QWidget* makeDetectors(const Run* earlier);
    QWidget* makeLabels(const Run* earlier);
    LabellerInfo labeller() const;
    void showChoices();

    Registry registry_;
    hub::Settings hub_;
    std::vector<Choice> choices_;
    QSpinBox* draws_;
    QComboBox* labeller_;
    QLabel* summary_;
    QLineEdit* nli_;
    QLineEdit* embedder_;
    QLineEdit* library_;
    QLineEdit* judge_;
    QLineEdit* file_;
    QFormLayout* form_ = nullptr;
    bool mayCluster_; ///< False for imported work that has no draws left to compare.
    std::string spanFile_;
    std::vector<std::string> spanModels_;
    Offer offer_;
    std::optional<TextSpec> largest_; ///< Of the models.
    int maxNewTokens_ = 0;
    Workload work_;
    std::optional<Pace> pace_;
    std::stop_source measuring_;
};

} // namespace cebag::ui
