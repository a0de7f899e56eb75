#include "ui/audit/library_bar.h"

#include "ui/audit/audit_session.h"
#include "ui/session/progress.h"
#include "ui/session/workshop.h"
#include "ui/shell/left_out_dialog.h"
#include "ui/widgets/dialogs.h"
#include "ui/widgets/fields.h"
#include "ui/widgets/labels.h"

#include <QCheckBox>
#include <QFormLayout>
#include <QMenu>
#include <QPushButton>

namespace cebag::ui {

LibraryBar::LibraryBar(AuditSession& session)
    : session_(&session),
      state_(new ElidedLabel),
      skipped_(new QPushButton),
      stop_(new QPushButton(tr("Stop"))) {
    auto* menu = new QMenu(this);
    menu->addAction(tr("Use a &folder…"), this, [this] { choose(true); });
    menu->addAction(tr("Use one file or a &zip…"), this, [this] { choose(false); });
    menu->addAction(tr("Use &no library"), this, [this] { session_->useLibrary({}); });
    menu->addSeparator();
    menu->addAction(tr("The audit's &models…"), this, [this] { chooseModels([] {}); });
    auto* button = new QPushButton(tr("Library"));
    button->setMenu(menu);
    button->setToolTip(tr("Your guidelines and papers, as PDF, Markdown, text or JSONL. They are "
                          "indexed on this machine, and again when they change."));
    state_->setAccessibleName(tr("State of the library"));
    stop_->setAccessibleName(tr("Stop the audit"));
    skipped_->setAccessibleName(tr("Skipped files"));
    auto* words = new QCheckBox(tr("Mark doubtful words"));
    words->setToolTip(
        tr("Also run the span detector, which holds each word against the evidence. The "
           "built-in one learnt from general English texts, and not from medical ones."));
    connect(words, &QCheckBox::toggled, session_, &AuditSession::setMarksWords);
    connect(session_, &AuditSession::modelsChanged, words,
            [this, words] { words->setChecked(session_->marksWords()); });
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins({});
    row->addWidget(button);
    row->addWidget(state_, 1);
    row->addWidget(skipped_);
    row->addWidget(stop_);
    row->addWidget(words);
    connect(skipped_, &QPushButton::clicked, this, &LibraryBar::showSkipped);
    connect(stop_, &QPushButton::clicked, session_, &AuditSession::stop);
    connect(session_, &AuditSession::changed, this, &LibraryBar::showState);
    showState();
}

void LibraryBar::setIdentifiersHidden(bool hidden) {
    identifiersHidden_ = hidden;
    showState();
}

void LibraryBar::withModels(const std::function<void()>& proceed) {
    session_->downloads().empty() ? proceed() : chooseModels(proceed);
}

void LibraryBar::choose(bool folder) {
    auto* dialog = new FileDialog(window(), tr("Choose your library"),
                                  folder ? QFileDialog::Directory : QFileDialog::ExistingFile);
    connect(dialog, &QFileDialog::fileSelected, this, [this](const QString& path) {
        session_->useLibrary(QFileInfo(path).filesystemAbsoluteFilePath().string());
        withModels([this] { session_->refresh(); });
    });
    present(dialog);
}

void LibraryBar::chooseModels(const std::function<void()>& then) {
    auto* dialog = new QDialog(window());
    dialog->setWindowTitle(tr("The audit's models"));
    dialog->setMinimumWidth(560);
    auto* form = new QFormLayout(dialog);
    const auto addField = [=](const QString& name, const std::string& model) {
        QLineEdit* field = pathEdit(tr("Choose the model's folder"), true);
        field->setAccessibleName(name);
        field->setText(qString(model));
        form->addRow(name, field);
        return field;
    };
    const QLineEdit* nli = addField(tr("NLI model"), session_->methods().nli);
    const QLineEdit* embedder = addField(tr("Sentence model"), session_->methods().embedder);
    QLabel* notice = plainLabel();
    notice->setAccessibleName(tr("Downloads"));
    form->addRow(notice);
    form->addRow(buttonsFor(dialog, QDialogButtonBox::Ok | QDialogButtonBox::Cancel));
    const auto nameIn = [](const QLineEdit* field) {
        return field->text().trimmed().toStdString();
    };
    const auto follow = [=, this] {
        QStringList sentences{tr("Each is a folder or a hub id, and runs on this machine.")};
        std::vector<std::string> models = session_->spanModels();
        models.insert(models.begin(), {nameIn(nli), nameIn(embedder)});
        for (const std::string& model : toBeFetched(models, session_->hub())) {
            sentences << downloadNotice(model, session_->hub());
        }
        notice->setText(sentences.join("\n\n"));
    };
    follow();
    connect(nli, &QLineEdit::textChanged, dialog, follow);
    connect(embedder, &QLineEdit::textChanged, dialog, follow);
    connect(dialog, &QDialog::accepted, this, [=, this] {
        session_->setModels(nameIn(nli).empty() ? usualNliModel : nameIn(nli),
                            nameIn(embedder).empty() ? usualEmbedder : nameIn(embedder));
        then();
    });
    present(dialog);
}

void LibraryBar::showSkipped() {
    QList<LeftOutDialog::Item> items;
    for (const Error& error : session_->library()->skipped) {
        items.append({QString::number(items.size() + 1),
                      qString(error.what()).remove(qString(session_->libraryPath()) + '/')});
    }
    present(new LeftOutDialog(identifiersHidden_ ? LeftOutDialog::hidden() : items, {}, window()));
}

void LibraryBar::showState() {
    const std::shared_ptr<const Library>& library = session_->library();
    const std::filesystem::path path = session_->libraryPath();
    QStringList parts;
    if (path.empty()) {
        parts << tr("None: only the case's report is evidence");
    } else {
        parts << (identifiersHidden_ ? tr("Your library") : qString(path.filename().string()))
              << (library ? qString(describe(*library)) : QString());
    }
    parts << (session_->activity().isEmpty() ? QString() : session_->activity() + "…");
    parts.removeAll(QString());
    state_->setText(parts.join(" · "));
    skipped_->setVisible(library && !library->skipped.empty());
    skipped_->setText(tr("Skipped: %1").arg(library ? library->skipped.size() : 0));
    stop_->setVisible(!session_->activity().isEmpty());
}

} // namespace cebag::ui
