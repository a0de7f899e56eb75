#include "ui/audit/audit_form.h"

#include "core/documents/document.h"
#include "ui/figures/convert.h"
#include "ui/widgets/dialogs.h"
#include "ui/widgets/labels.h"

#include <QBoxLayout>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QShortcut>

namespace cebag::ui {

AuditForm::AuditForm()
    : question_(new QLineEdit),
      answer_(new QPlainTextEdit),
      report_(new QPlainTextEdit),
      hidden_(plainLabel(tr("Hidden, since it may name the patient."), QPalette::PlaceholderText)) {
    auto* fromInspect = new QPushButton(tr("From Inspect"));
    fromInspect->setToolTip(
        tr("Take the answer that is on show in Inspect, with its study's report"));
    auto* open = new QPushButton(tr("Open a report…"));
    open->setToolTip(tr("A DICOM structured report or encapsulated PDF, a PDF, or text"));
    auto* start = new QPushButton(tr("Audit (Ctrl+Enter)"));
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    const auto addField = [=](const QString& name, QWidget* field, QWidget* button, int stretch) {
        auto* row = new QHBoxLayout;
        row->addWidget(new QLabel(name), 1, Qt::AlignBottom);
        if (button != nullptr) {
            row->addWidget(button);
        }
        field->setAccessibleName(name);
        layout->addLayout(row);
        layout->addWidget(field, stretch);
    };
    addField(tr("Question, if any"), question_, fromInspect, 0);
    addField(tr("Answer or draft report"), answer_, nullptr, 1);
    addField(tr("The case's report"), report_, open, 1);
    layout->addWidget(hidden_, 1, Qt::AlignTop);
    layout->addWidget(start);
    hidden_->hide();
    answer_->setPlaceholderText(tr("Type or paste the text to check."));
    report_->setPlaceholderText(
        tr("What the text should agree with. It counts before the library."));
    for (QPlainTextEdit* box : {answer_, report_}) {
        box->setTabChangesFocus(true);
    }
    auto* keys = new QShortcut(this);
    keys->setKeys({Qt::CTRL | Qt::Key_Return, Qt::CTRL | Qt::Key_Enter});
    connect(keys, &QShortcut::activated, this, &AuditForm::auditWanted);
    connect(answer_, &QPlainTextEdit::textChanged, this,
            [this] { taken_.hasImage = taken_.hasImage && !answer_->document()->isEmpty(); });
    connect(start, &QPushButton::clicked, this, &AuditForm::auditWanted);
    connect(fromInspect, &QPushButton::clicked, this, &AuditForm::answerWanted);
    connect(open, &QPushButton::clicked, this, &AuditForm::chooseReport);
}

AuditQuery AuditForm::query() const {
    AuditQuery query{question_->text().toStdString(), answer_->toPlainText().toStdString(),
                     report_->toPlainText().toStdString(), taken_.hasImage};
    if (query.question == taken_.question && query.answer == taken_.answer) {
        query.tokens = taken_.tokens;
    }
    return query;
}

void AuditForm::take(const AuditQuery& query, const std::vector<std::filesystem::path>& reports) {
    clear();
    question_->setText(qString(query.question));
    question_->setCursorPosition(0);
    answer_->setPlainText(qString(query.answer));
    taken_ = query;
    readReports(query.report, reports, true);
}

void AuditForm::clear() {
    reading_.next();
    taken_ = {};
    question_->clear();
    answer_->clear();
    report_->clear();
}

void AuditForm::setIdentifiersHidden(bool hidden) {
    report_->setVisible(!hidden);
    hidden_->setVisible(hidden);
}

void AuditForm::chooseReport() {
    auto* dialog =
        new FileDialog(window(), tr("Open the case's report"), QFileDialog::ExistingFile);
    connect(dialog, &QFileDialog::fileSelected, this, [this](const QString& path) {
        readReports({}, {QFileInfo(path).filesystemAbsoluteFilePath()}, false);
    });
    present(dialog);
}

void AuditForm::readReports(const std::string& start,
                            const std::vector<std::filesystem::path>& files, bool thenAudit) {
    inBackground(
        this, [=] { return withReports(start, files); },
        [this, thenAudit, request = reading_.next()](const Result<std::string>& text) {
            if (!text.ok()) {
                Q_EMIT failed(text.error());
            } else if (reading_.is(request)) {
                report_->setPlainText(qString(text.value()));
                if (thenAudit) {
                    Q_EMIT auditWanted();
                }
            }
        });
}

} // namespace cebag::ui
