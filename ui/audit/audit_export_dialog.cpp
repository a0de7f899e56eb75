#include "ui/audit/audit_export_dialog.h"

#include "ui/figures/convert.h"
#include "ui/widgets/dialogs.h"
#include "ui/widgets/labels.h"

#include <QBoxLayout>
#include <QBuffer>
#include <QCheckBox>
#include <QPdfWriter>
#include <QPushButton>
#include <QTextEdit>

namespace cebag::ui {

AuditExportDialog::AuditExportDialog(std::vector<AuditedAnswer> answers,
                                     const std::function<Passages()>& passages, QWidget* parent)
    : QDialog(parent), answers_(std::move(answers)), text_(new QTextEdit) {
    setWindowTitle(tr("Export the audit"));
    resize(820, 620);
    text_->setAccessibleName(tr("Report"));
    text_->setTabChangesFocus(true);
    text_->setAcceptRichText(false);
    auto* quote = new QCheckBox(tr("Quote the passages and name their files"));
    quote->setToolTip(
        tr("A report or a file's name may identify a patient. This undoes any edits."));
    quote->setEnabled(passages != nullptr);
    auto* bottom = new QHBoxLayout;
    bottom->addWidget(quote, 1);
    QDialogButtonBox* buttons = buttonsFor(this, QDialogButtonBox::Save | QDialogButtonBox::Cancel);
    save_ = buttons->button(QDialogButtonBox::Save);
    bottom->addWidget(buttons);
    auto* layout = new QVBoxLayout(this);
    layout->addWidget(
        plainLabel(tr("This is all that the file will hold. Questions and answers are "
                      "as they were typed, so delete any name here.")));
    layout->addWidget(text_, 1);
    layout->addLayout(bottom);
    connect(quote, &QCheckBox::toggled, this,
            [=, this](bool quoted) { compose(quoted ? passages : nullptr); });
    compose(nullptr);
}

void AuditExportDialog::compose(const std::function<Passages()>& passages) {
    save_->setEnabled(false);
    const auto work = [answers = answers_, passages, home = thread()] {
        const auto document = std::make_shared<QTextDocument>();
        document->setHtml(qString(auditReportOf(answers, passages ? passages() : Passages())));
        document->moveToThread(home);
        return document;
    };
    inBackground(
        this, work,
        [this, request = composing_.next()](const Result<std::shared_ptr<QTextDocument>>& made) {
            if (composing_.is(request)) {
                text_->setDocument(made.ok()
                                       ? made.value()->clone(text_)
                                       : new QTextDocument(qString(made.error().what()), text_));
                save_->setEnabled(made.ok());
            }
        });
}

std::function<std::string(const QFileInfo&)> AuditExportDialog::writer() const {
    return [html = text_->toHtml(), plain = text_->toPlainText()](const QFileInfo& file) {
        const QString kind = file.suffix().toLower();
        if (kind != "pdf") {
            return (kind == "txt" ? plain : html).toStdString();
        }
        QBuffer bytes;
        bytes.open(QIODevice::WriteOnly);
        QPdfWriter pages(&bytes);
        pages.setPageSize(QPageSize::A4);
        QTextDocument document;
        document.setHtml(html);
        document.print(&pages);
        return bytes.data().toStdString();
    };
}

} // namespace cebag::ui
