#pragma once

#include "ui/figures/case_figure.h"
#include "ui/inspect/case_table.h"
#include "ui/session/model_service.h"

#include <QElapsedTimer>
#include <QWidget>

#include <optional>

namespace cebag::ui {

class AnswerPanel;
class CaseList;
class ImagePanel;

/// One case at a time: its image, a question, the answer and the answer's CEBaG breakdown.
class InspectPage : public QWidget {
    Q_OBJECT

public:
    InspectPage(ModelService& service, const std::shared_ptr<ImageCache>& images);

    /// Lists its cases, a collection for each split, and shows the first test case.
    void addDataset(const Dataset& dataset);
    void addImages(const std::vector<std::shared_ptr<const ImageSource>>& images);

    /// Earlier answers are forgotten, since their scores would not compare with later ones.
    void setProtocol(const Protocol& protocol);
    void setAnswerOnOpening(bool on);

    void cancel();

    CaseList& list() const { return *list_; }
    ImagePanel& imagePanel() const { return *image_; }
    AnswerPanel& answerPanel() const { return *answer_; }

    /// The current case as an export would show it; empty until it has an answer.
    std::optional<CaseSheet> sheet() const;
    bool hasAnswer() const;

Q_SIGNALS:
    /// hasAnswer() may have changed.
    void changed();
    void statusChanged(const QString& status);
    void modelWanted();

private:
    void openCurrent();
    void startOver();
    void takeUpCase();
    bool adoptQuestion(const std::optional<std::string>& answer);
    void ask(const std::optional<std::string>& answer);
    void record(const EntryPointer& entry, bool edited, const Result<Evidence>& outcome);
    void askWithoutImage();
    void discardEdit();
    void showFindings();
    void setBusy(bool busy);
    void prepareUpcoming();
    ModelService::Question questionOf(const CaseEntry& entry) const;

    ModelService* service_;
    CaseTable* table_;
    CaseList* list_;
    ImagePanel* image_;
    AnswerPanel* answer_;
    Protocol protocol_ = protocols().front();
    bool answerOnOpening_ = true;
    bool adopting_ = false; ///< The current case is changing because the user asked, not stepped.
    bool busy_ = false;
    QElapsedTimer clock_;
};

} // namespace cebag::ui
