#pragma once

#include "core/experiment/workshop.h"
#include "core/hub/hub.h"
#include "core/risk/risk_model.h"
#include "ui/session/background.h"

#include <QObject>

namespace cebag::ui {

/// The risk model that is in use, which the Risk page chooses and Inspect consults.
class RiskSession : public QObject {
    Q_OBJECT

public:
    RiskSession(const Registry& registry, const hub::Settings& hub, const ImageIndex& index);

    /// Null if there is none.
    const std::shared_ptr<const RiskModel>& model() const { return model_; }
    /// Empty until it has been saved.
    const QString& file() const { return file_; }
    /// For any thread. It never downloads.
    const Workshop& workshop() const { return workshop_; }

    /// Where those that are fitted here are kept.
    std::filesystem::path folder() const { return workshop_.index.folder().parent_path() / "risk"; }

    void open(const QString& file);
    /// Also saves it in folder(), under a name of its own, to be there at the next start.
    void use(std::shared_ptr<const RiskModel> model);
    void close();

    /// How near the run on the Risk page is to allowing a fit; empty if there is none.
    const QString& outlook() const { return outlook_; }
    void setOutlook(const QString& outlook);

Q_SIGNALS:
    void modelChanged();
    void fileChanged();
    void outlookChanged();
    void pageWanted();
    /// It may name a file.
    void failed(const cebag::Error& error);

private:
    void take(std::shared_ptr<const RiskModel> model, const QString& file);

    Workshop workshop_;
    std::shared_ptr<const RiskModel> model_;
    QString file_;
    QString outlook_;
    Latest changes_;
};

} // namespace cebag::ui
