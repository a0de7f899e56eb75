#pragma once

#include "core/audit/audit.h"
#include "ui/session/background.h"

#include <QWidget>

#include <filesystem>

class QLabel;
class QLineEdit;
class QPlainTextEdit;

namespace cebag::ui {

/// Where an answer or a draft report is typed or pasted, with its question and its evidence.
class AuditForm : public QWidget {
    Q_OBJECT

public:
    AuditForm();

    AuditQuery query() const;
    /// Reads the files, adds their text to its report, and then asks for the audit.
    void take(const AuditQuery& query, const std::vector<std::filesystem::path>& reports);
    void clear();
    void setIdentifiersHidden(bool hidden);

Q_SIGNALS:
    void auditWanted();
    void answerWanted();
    /// It may name a file.
    void failed(const cebag::Error& error);

private:
    void chooseReport();
    void readReports(const std::string& start, const std::vector<std::filesystem::path>& files,
                     bool thenAudit);

    QLineEdit* question_;
    QPlainTextEdit* answer_;
    QPlainTextEdit* report_;
    QLabel* hidden_;
    AuditQuery
        taken_; ///< Its image counts until the answer is emptied, and its tokens until an edit.
    Latest reading_;
};

} // namespace cebag::ui
