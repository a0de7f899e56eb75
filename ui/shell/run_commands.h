#pragma once

#include "core/experiment/grid.h"
#include "ui/benchmark/run_queue.h"
#include "ui/session/background.h"
#include "ui/session/open_dataset.h"

#include <QPointer>

class QAction;
class QMainWindow;

namespace cebag::ui {

class AuditPage;
class AuditSession;
class BenchmarkPage;
class DetectorSession;
class DetectorsDialog;
class Exporter;
class InspectPage;
class Opener;
class PaperDialog;
class ReportExporter;
class RiskPage;
class RiskSession;
class RunDialog;

/// The Run menu, and all that passes between the runs and the rest of the window.
class RunCommands : public QObject {
    Q_OBJECT

public:
    struct Parts {
        QMainWindow* window;
        ModelService* service;
        InspectPage* inspect;
        Opener* opener;
        Exporter* exporter;
        RiskSession* risk;
        AuditSession* audit;
        DetectorSession* detectors;
    };

    RunCommands(const Registry& registry, const hub::Settings& hub, const ImageIndex& index,
                const Parts& parts);
    ~RunCommands() override;

    BenchmarkPage* page() const { return page_; }
    RiskPage* riskPage() const { return riskPage_; }
    AuditPage* auditPage() const { return auditPage_; }
    /// Takes the answer that is on show in Inspect to the Audit page.
    void auditAnswer();
    void showDetectors();
    /// `openers` are the commands that open a dataset.
    void addMenu(const QList<QAction*>& openers);
    /// The queue's progress, with Pause and Cancel, for the status bar.
    QWidget* makeProgress();
    void setIdentifiersHidden(bool hidden) { identifiersHidden_ = hidden; }

Q_SIGNALS:
    void pageWanted(QWidget* page);
    void said(const QString& status);
    /// These two may name a file.
    void failed(const cebag::Error& error);
    void noted(const QStringList& notes);

private:
    void connectRuns();
    void connectRiskPage();
    void connectAuditPage();
    void connectDetectors();
    void showCommands();
    void chooseFiles(const QString& title, const std::function<void(const RunShelf::Paths&)>& use);
    QString titleOnScreen(const OpenDataset& dataset, qsizetype number) const;
    void newBenchmark();
    void reproduce();
    void addMethods();
    void goOn(const RunPointer& run, const Methods& methods, std::vector<std::string> downloads);
    void enqueue(const std::vector<RunQueue::Job>& jobs);
    /// `read` has what was read for each of the grid's datasets.
    void enqueue(const Grid& grid, const std::vector<std::shared_ptr<const Dataset>>& read,
                 const std::filesystem::path& folder, const std::vector<std::string>& downloads);
    void inspect(const Selection& selection);
    void reviewAll(const RunPointer& run);
    void findImages();

    Registry registry_;
    hub::Settings hub_;
    ImageIndex index_;
    Parts parts_;
    RunShelf shelf_;
    RunQueue queue_;
    BenchmarkPage* page_;
    RiskPage* riskPage_;
    AuditPage* auditPage_;
    ReportExporter* reportExporter_;
    QList<OpenDataset> datasets_;
    QPointer<RunDialog> dialog_;
    QPointer<PaperDialog> paperDialog_;
    QPointer<DetectorsDialog> detectorsDialog_;
    RunPointer inspected_; ///< Whose cases Inspect lists.
    Latest inspecting_;
    std::stop_source closing_;
    bool identifiersHidden_ = false;
    QAction* pause_ = nullptr;
    QAction* cancel_ = nullptr;
    QAction* finish_ = nullptr;
    QList<QAction*> openers_;
    QList<QAction*> forAnyRun_;
    QList<QAction*> forIdleRun_;
};

} // namespace cebag::ui
