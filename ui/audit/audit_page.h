#pragma once

#include "ui/audit/audit_export_dialog.h"
#include "ui/audit/audit_session.h"
#include "ui/audit/review_queue.h"

#include <QWidget>

class QComboBox;
class QLabel;
class QPushButton;
class QStackedWidget;
class QTabBar;
class QTableView;

namespace cebag::ui {

class AuditForm;
class AuditView;
class Conversation;
class LibraryBar;
class ModelService;
class RunShelf;

/// Audits a typed text, or shows a run's audits as a queue to review.
class AuditPage : public QWidget {
    Q_OBJECT

public:
    /// The model and the conversation's protocol are for answering again.
    AuditPage(RunShelf& shelf, AuditSession& session, ModelService& service,
              const Conversation& conversation);
    ~AuditPage() override;

    /// Fills the form, adding the text of the study's reports, and audits it.
    void take(const AuditQuery& query, const std::vector<std::filesystem::path>& reports);
    /// Empties the form and its audit, so that nothing of its patient is left.
    void forget();
    void select(const RunPointer& run);
    void setIdentifiersHidden(bool hidden);

Q_SIGNALS:
    void answerWanted();
    void modelWanted();
    void auditWanted(const cebag::ui::RunPointer& run);
    void inspectWanted(const cebag::ui::Selection& selection);
    void saveWanted(const cebag::ui::AuditExportDialog* dialog);
    void said(const QString& status);
    /// It may name a file.
    void failed(const cebag::Error& error);

protected:
    void showEvent(QShowEvent* event) override;

private:
    QWidget* makeQueue();
    void addCommands();
    bool showsRun() const;
    bool showsAgain() const;
    RunPointer currentRun() const;
    int currentRow() const;
    /// Empty if nothing is on show.
    std::optional<AuditSession::Outcome> current() const;

    void auditForm();
    void answerAgain();
    void dropAgain();
    void review(std::optional<bool> hallucinated);
    void reviewClaim(bool wrong);
    void exportReport();
    void followRun();
    void showCurrent();
    QString guidance() const;

    RunShelf* shelf_;
    AuditSession* session_;
    ModelService* service_;
    const Conversation* conversation_;
    ReviewQueue queue_;
    LibraryBar* library_;
    QTabBar* modes_;
    QStackedWidget* inputs_;
    AuditForm* form_;
    QComboBox* runs_;
    QPushButton* auditRun_;
    QTableView* rows_;
    QLabel* summary_;
    QStackedWidget* results_;
    QLabel* guide_;
    QTabBar* versions_;
    AuditView* view_;
    QList<QWidget*> forRun_;
    QList<QAction*> reviewing_;
    QAction* again_ = nullptr;

    AuditQuery typed_;
    std::optional<AuditSession::Outcome> ofTyped_;
    std::optional<AuditSession::Outcome> ofAgain_; ///< Of what is on show.
    std::stop_source answering_{std::nostopstate}; ///< All three steps of answering again.
    std::stop_source generating_{std::nostopstate};
    std::pair<std::weak_ptr<OpenRun>, std::size_t> shownTrial_;
    bool identifiersHidden_ = false;
};

} // namespace cebag::ui
