#pragma once

#include "core/runs/question_table.h"
#include "ui/figures/case_figure.h"
#include "ui/inspect/conversation.h"
#include "ui/studies/studies.h"
#include "ui/studies/sweep.h"

#include <QWidget>

#include <optional>

class QAction;
class QTabWidget;

namespace cebag::ui {

class Adviser;
class AnswerPanel;
class CaseList;
class DetectorSession;
class EvidencePanel;
class ImagePanel;
class ImageTray;
class ReviewBar;
class RiskBar;
class RiskSession;
class StudyBrowser;
class SweepPanel;
class TagBrowser;

/// One case or slice at a time, with a question, the answer and its CEBaG breakdown. It decides
/// what is on show; its Conversation does the asking.
class InspectPage : public QWidget {
    Q_OBJECT

public:
    /// An answered case, on its way to an export.
    struct Sheet {
        CaseSheet content;            ///< Without its image, which is slow to draw.
        std::function<QImage()> draw; ///< For any thread.
    };

    InspectPage(ModelService& service, RiskSession& risk, const DetectorSession& detectors,
                const std::shared_ptr<ImageCache>& images);
    ~InspectPage() override;

    /// Lists its cases, a collection for each split and language, and shows the first test case.
    void addDataset(const Dataset& dataset, const std::string& name);
    /// In place of any that came from a run before.
    void showRunCases(const std::vector<EntryPointer>& entries);
    void addImages(const Sources& images);
    /// Lists what an opening has found so far, and the first time shows its first series.
    void addSeries(int opening, std::vector<Series> series);
    void addReport(const Series& study, const std::filesystem::path& file) {
        studies_.addReport(study, file);
    }
    /// With the questions on them, so that nothing of those patients is left.
    void closeStudies();

    void setIdentifiersHidden(bool hidden);
    /// To the next case, or in a study to the next slice.
    void step(int by);
    void stepSeries(int by);
    void focusSearch();
    void cancel();

    Conversation& conversation() { return conversation_; }
    CaseList& list() const { return *list_; }
    ImagePanel& imagePanel() const { return *image_; }
    AnswerPanel& answerPanel() const { return *answer_; }
    ReviewBar& reviewBar() const { return *review_; }
    /// The commands above the image, for a menu.
    QList<QAction*> imageActions() const {
        return {showTags_, gather_, showEvidence_, sweepSlices_};
    }

    bool hasAnswer() const { return conversation_.hasAnswer(); }
    /// The reports of the current case's study.
    std::vector<std::filesystem::path> reports() const {
        return studies_.reportsOn(conversation_.current()->source.images);
    }
    /// Empty until the current case has an answer.
    std::optional<Sheet> sheet() const;
    /// Those that the user has typed, rather than opened.
    std::vector<AskedQuestion> ownQuestions() const;
    int lastOwnAnswer() const { return table_.lastOwnAnswer(); }

private:
    QWidget* makeViewer();
    void connectNavigation();
    void connectTools();
    void addEntries(const std::vector<EntryPointer>& entries, const EntryPointer& shown);
    bool isBrowsing() const;
    Sources imagesToAsk() const;
    void showTab();
    void showEntry(const EntryPointer& entry);
    void showCase();
    void showPlace(const Studies::Place& place);
    void showSeries(const std::shared_ptr<const Series>& series);
    void showSlice();
    EntryPointer answerForSlice() const;
    void showContext();
    void showTools();
    bool sweepIsOfThisSeries() const;
    void startSweep();
    void warnOfMixedPatients();

    ModelService* service_;
    CaseTable table_;
    Studies studies_;
    Sweep sweep_;
    QTabWidget* tabs_;
    CaseList* list_;
    StudyBrowser* browser_;
    ImagePanel* image_;
    ImageTray* tray_;
    SweepPanel* sweepPanel_;
    TagBrowser* tags_;
    AnswerPanel* answer_;
    QAction* showTags_;
    QAction* gather_;
    QAction* showEvidence_;
    QAction* sweepSlices_;
    Conversation conversation_;
    ReviewBar* review_;
    RiskBar* risk_;
    EvidencePanel* evidence_;
    Adviser* adviser_;
    std::optional<Studies::Place> place_;  ///< Where the user is, or was last, in the studies.
    std::map<std::string, int> lastSlice_; ///< In each series, by the name of its first image.
    int shownOpening_ = -1;
    Source offered_; ///< The slice that the page chose for that opening.
    std::optional<QString> studyQuestion_{
        QString()}; ///< What the box held, while the cases are on show.
    bool identifiersHidden_ = false;
    bool steering_ = false; ///< The page itself is changing the tab or the current case.
};

} // namespace cebag::ui
