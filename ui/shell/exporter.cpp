#include "ui/shell/exporter.h"

#include "core/files/save.h"
#include "core/runs/token_table.h"
#include "ui/inspect/inspect_page.h"
#include "ui/session/background.h"
#include "ui/shell/mask_dialog.h"
#include "ui/widgets/dialogs.h"

#include <QAbstractButton>
#include <QMap>
#include <QMessageBox>

namespace cebag::ui {

Exporter::Exporter(const InspectPage& page, ImageIndex index, QWidget* window)
    : QObject(window), page_(&page), index_(std::move(index)), window_(window) {}

void Exporter::exportView() {
    const std::optional<InspectPage::Sheet> sheet = page_->sheet();
    if (!sheet) {
        return;
    }
    inBackground(this, sheet->draw, [this, content = sheet->content](const Result<QImage>& image) {
        if (!image.ok()) {
            Q_EMIT failed(image.error(), true);
            return;
        }
        if (image.value().isNull()) {
            chooseViewFile(content);
            return;
        }
        auto* dialog = new MaskDialog(image.value(), window_);
        connect(dialog, &QDialog::accepted, this, [=, this] {
            CaseSheet whole = content;
            whole.image = dialog->image();
            chooseViewFile(whole);
        });
        present(dialog);
    });
}

void Exporter::chooseViewFile(const CaseSheet& sheet) {
    const auto bytesFor = [figure = caseFigure(sheet)](const QFileInfo& file) {
        const QString ending = file.suffix().toLower();
        const QMap<QString, FigureFormat> formats{
            {"png", FigureFormat::Png}, {"svg", FigureFormat::Svg}, {"pdf", FigureFormat::Pdf}};
        if (!formats.contains(ending)) {
            throw Error("The file's name does not say which format to write.",
                        "End it with .png, .svg or .pdf.");
        }
        return encode(figure, formats[ending]).toStdString();
    };
    chooseFile(tr("Export the view"), "cebag",
               {tr("PNG image (*.png)"), tr("SVG drawing (*.svg)"), tr("PDF document (*.pdf)")},
               bytesFor);
}

void Exporter::exportTokens() {
    if (const std::optional<InspectPage::Sheet> sheet = page_->sheet()) {
        chooseFile(tr("Export the tokens"), "tokens", {tr("CSV table (*.csv)")},
                   [content = sheet->content](const QFileInfo&) {
                       return tokenTable(content.evidence, content.model.toStdString(),
                                         content.question.toStdString());
                   });
    }
}

void Exporter::saveQuestions(const std::function<void()>& then) {
    const std::vector<AskedQuestion> questions = page_->ownQuestions();
    if (questions.empty()) {
        Q_EMIT failed({"You have not asked a question of your own yet.",
                       "Type one about an image, and press Ask."},
                      false);
        return;
    }
    const auto bytesFor = [questions, index = index_](const QFileInfo& file) {
        return questionTable(questions, index, file.filesystemFilePath());
    };
    chooseFile(tr("Save your questions"), "questions", {tr("CSV table (*.csv)")}, bytesFor,
               [this, then, answers = page_->lastOwnAnswer()] {
                   savedUpTo_ = answers;
                   if (then) {
                       then();
                   }
               });
}

bool Exporter::hasUnsavedAnswers() const {
    return page_->lastOwnAnswer() > savedUpTo_;
}

void Exporter::beforeLosingAnswers(const std::function<void()>& proceed) {
    if (!hasUnsavedAnswers()) {
        proceed();
        return;
    }
    auto* question = new QMessageBox(
        QMessageBox::Question, tr("Save your questions?"),
        tr("The answers to your own questions have not been saved, and will be lost."),
        QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel, window_);
    question->button(QMessageBox::Save)->setText(tr("&Save…"));
    question->button(QMessageBox::Discard)->setText(tr("&Don't save"));
    connect(question, &QDialog::finished, this, [=, this](int choice) {
        if (choice == QMessageBox::Save) {
            saveQuestions(proceed);
        } else if (choice == QMessageBox::Discard) {
            savedUpTo_ = page_->lastOwnAnswer();
            proceed();
        }
    });
    present(question);
}

void Exporter::chooseFile(const QString& title, const QString& name, const QStringList& filters,
                          const std::function<std::string(const QFileInfo&)>& bytesFor,
                          const std::function<void()>& then) {
    auto* dialog = new FileDialog(window_, title, QFileDialog::AnyFile);
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    dialog->setNameFilters(filters);
    const auto useEndingOf = [dialog](const QString& filter) {
        dialog->setDefaultSuffix(filter.section('.', -1).chopped(1));
    };
    useEndingOf(filters.front());
    // Not the image's name, which may be a patient's.
    dialog->selectFile(name + '.' + dialog->defaultSuffix());
    connect(dialog, &QFileDialog::filterSelected, dialog, useEndingOf);
    connect(dialog, &QFileDialog::fileSelected, this, [=, this](const QString& path) {
        Q_EMIT started();
        const auto write = [bytesFor, path] {
            const QFileInfo file(path);
            saveFile(file.filesystemFilePath(), bytesFor(file));
            return file.fileName();
        };
        inBackground(this, write, [this, then](const Result<QString>& written) {
            if (written.ok()) {
                if (then) {
                    then();
                }
                Q_EMIT saved(written.value());
            } else {
                Q_EMIT failed(written.error(), true);
            }
        });
    });
    present(dialog);
}

} // namespace cebag::ui
