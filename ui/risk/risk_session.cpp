#include "ui/risk/risk_session.h"

#include "core/experiment/plan.h"

#include <QFileInfo>

#include <format>

namespace cebag::ui {

RiskSession::RiskSession(const Registry& registry, const hub::Settings& hub,
                         const ImageIndex& index)
    : workshop_{registry, index,
                [hub](const std::string& model) { return locateModel(model, hub); }} {}

void RiskSession::take(std::shared_ptr<const RiskModel> model, const QString& file) {
    model_ = std::move(model);
    file_ = file;
    Q_EMIT modelChanged();
    Q_EMIT fileChanged();
}

void RiskSession::open(const QString& file) {
    const auto read = [path = QFileInfo(file).filesystemAbsoluteFilePath()] {
        return std::make_shared<const RiskModel>(readRiskModel(path));
    };
    inBackground(this, read,
                 [this, file,
                  change = changes_.next()](const Result<std::shared_ptr<const RiskModel>>& model) {
                     if (!model.ok()) {
                         Q_EMIT failed(model.error());
                     } else if (changes_.is(change)) {
                         take(model.value(), QFileInfo(file).absoluteFilePath());
                     }
                 });
}

void RiskSession::use(std::shared_ptr<const RiskModel> model) {
    const auto save = [model, folder = folder()] {
        std::error_code reportedOnSaving;
        std::filesystem::create_directories(folder, reportedOnSaving);
        const std::filesystem::path file =
            folder /
            std::format("{}-{:.8}{}",
                        prefixOf({model->origin.dataset, model->basis, model->origin.model}),
                        digestOfSet({fileOf(*model)}), riskExtension);
        saveRiskModel(*model, file);
        return QFileInfo(file).filePath();
    };
    inBackground(this, save, [this, change = changes_.next()](const Result<QString>& file) {
        if (!file.ok()) {
            Q_EMIT failed(file.error());
        } else if (changes_.is(change)) {
            file_ = file.value();
            Q_EMIT fileChanged();
        }
    });
    take(std::move(model), {});
}

void RiskSession::close() {
    changes_.next();
    take(nullptr, {});
}

void RiskSession::setOutlook(const QString& outlook) {
    if (std::exchange(outlook_, outlook) != outlook) {
        Q_EMIT outlookChanged();
    }
}

} // namespace cebag::ui
