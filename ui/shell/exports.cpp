#include "ui/shell/exports.h"

#include "core/runs/token_table.h"

#include <QFileInfo>
#include <QMap>
#include <QSaveFile>

#include <format>

namespace cebag::ui {

namespace {

void save(const QString& path, const QByteArray& bytes) {
    QSaveFile file(path);
    if (!file.open(QIODevice::WriteOnly) || file.write(bytes) != bytes.size() || !file.commit()) {
        throw Error(std::format("{} could not be written: {}.", path.toStdString(),
                                file.errorString().toStdString()),
                    "Choose another folder, or free some space.");
    }
}

} // namespace

WriteExport viewExport(const CaseSheet& sheet, const QString& file) {
    return [figure = caseFigure(sheet), file] {
        const QMap<QString, FigureFormat> formats{
            {"png", FigureFormat::Png}, {"svg", FigureFormat::Svg}, {"pdf", FigureFormat::Pdf}};
        const auto format = formats.find(QFileInfo(file).suffix().toLower());
        if (format == formats.end()) {
            throw Error(
                std::format("The name {} does not say which format to write.", file.toStdString()),
                "End it with .png, .svg or .pdf.");
        }
        save(file, encode(figure, *format));
    };
}

WriteExport tokenExport(const CaseSheet& sheet, const QString& file) {
    return [sheet, file] {
        save(file, QByteArray::fromStdString(tokenTable(sheet.evidence, sheet.model.toStdString(),
                                                        sheet.question.toStdString())));
    };
}

} // namespace cebag::ui
