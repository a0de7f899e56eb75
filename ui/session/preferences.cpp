#include "ui/session/preferences.h"

#include "ui/figures/convert.h"

#include <QCoreApplication>
#include <QSettings>

namespace cebag::ui {

namespace {

/// In the order of Theme.
QStringList themeNames() {
    return {"system", "light", "dark"};
}

} // namespace

Preferences Preferences::read(const QString& file) {
    const QSettings settings(file, QSettings::IniFormat);
    const auto text = [&](const char* key, const std::string& fallback = {}) {
        return settings.value(key, qString(fallback)).toString().toStdString();
    };
    Preferences read;
    read.model.folderOrId = text("model/name");
    read.model.options.precision = engine::precisionNamed(text("model/precision"));
    read.model.options.device = text("model/device", read.model.options.device);
    read.model.options.threads = std::max(0, settings.value("model/threads").toInt());

    if (const Protocol* named = findProtocol(text("protocol/name"))) {
        read.protocol = *named;
    }
    read.protocol.system = text("protocol/system", read.protocol.system);
    read.protocol.instruction = text("protocol/instruction", read.protocol.instruction);
    read.protocol.tiles = settings.value("protocol/tiles").toBool();
    read.protocol.ct = ctInputNamed(text("protocol/ct"));
    if (const int limit = settings.value("protocol/max_new_tokens").toInt(); limit > 0) {
        read.protocol.maxNewTokens = limit;
    }

    const qsizetype theme = themeNames().indexOf(settings.value("view/theme").toString());
    read.theme = theme < 0 ? Theme::System : static_cast<Theme>(theme);
    read.answerOnOpening = settings.value("view/answer_on_opening", true).toBool();
    read.hideIdentifiers = settings.value("view/hide_identifiers").toBool();
    read.riskModel = settings.value("risk/model").toString();
    read.auditNli = text("audit/nli", read.auditNli);
    read.auditEmbedder = text("audit/embedder", read.auditEmbedder);
    read.marksWords = settings.value("audit/words").toBool();
    read.detectors = settings.value("detectors/in_use").toString().split(' ', Qt::SkipEmptyParts);
    return read;
}

void Preferences::write(const QString& file) const {
    QSettings settings(file, QSettings::IniFormat);
    settings.setValue("model/name", qString(model.folderOrId));
    settings.setValue("model/precision", qString(nameOf(model.options.precision)));
    settings.setValue("model/device", qString(model.options.device));
    settings.setValue("model/threads", model.options.threads);
    settings.setValue("protocol/name", qString(protocol.name));
    settings.setValue("protocol/system", qString(protocol.system));
    settings.setValue("protocol/instruction", qString(protocol.instruction));
    settings.setValue("protocol/tiles", protocol.tiles);
    settings.setValue("protocol/ct", qString(nameOf(protocol.ct)));
    settings.setValue("protocol/max_new_tokens", protocol.maxNewTokens);
    settings.setValue("view/theme", themeNames().at(static_cast<qsizetype>(theme)));
    settings.setValue("view/answer_on_opening", answerOnOpening);
    settings.setValue("view/hide_identifiers", hideIdentifiers);
    settings.setValue("risk/model", riskModel);
    settings.setValue("audit/nli", qString(auditNli));
    settings.setValue("audit/embedder", qString(auditEmbedder));
    settings.setValue("audit/words", marksWords);
    settings.setValue("detectors/in_use", detectors.join(' '));
}

QString Preferences::standardFile() {
    return QSettings(QSettings::IniFormat, QSettings::UserScope,
                     QCoreApplication::organizationName(), "settings")
        .fileName();
}

} // namespace cebag::ui
