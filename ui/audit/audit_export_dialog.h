#pragma once

#include "core/audit/export.h"
#include "ui/session/background.h"

#include <QDialog>

class QFileInfo;
class QTextEdit;

namespace cebag::ui {

/// Shows the whole text of an audit's report, which the user may edit, before it is saved.
class AuditExportDialog : public QDialog {
    Q_OBJECT

public:
    /// `passages` is called, on another thread, only if the user asks for them to be quoted. It is
    /// empty if they may not be shown.
    AuditExportDialog(std::vector<AuditedAnswer> answers, const std::function<Passages()>& passages,
                      QWidget* parent);

    /// Gives the bytes of the text as it stands, as HTML, or as PDF or text by a file's extension.
    /// For any thread.
    std::function<std::string(const QFileInfo&)> writer() const;

private:
    void compose(const std::function<Passages()>& passages);

    std::vector<AuditedAnswer> answers_;
    QTextEdit* text_;
    QPushButton* save_ = nullptr;
    Latest composing_;
};

} // namespace cebag::ui
