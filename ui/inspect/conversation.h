#pragma once

#include "ui/inspect/case_table.h"
#include "ui/session/model_service.h"

#include <QElapsedTimer>
#include <QTimer>

#include <functional>
#include <list>
#include <optional>

namespace cebag::ui {

class AnswerPanel;

/// What passes between the answer panel and the model about the current case.
class Conversation : public QObject {
    Q_OBJECT

public:
    /// `imagesToAsk` gives what the model should get of what is on show.
    Conversation(ModelService& service, CaseTable& table, AnswerPanel& panel,
                 std::function<Sources()> imagesToAsk);

    ~Conversation() override;

    /// Makes a case current, with its question. `upcoming` is prepared when there is time.
    void open(const EntryPointer& entry, Sources upcoming = {});
    /// The same for a slice, whose entry need not be in the table. The typed question stays.
    void browse(const EntryPointer& entry);
    const EntryPointer& current() const { return current_; }

    /// Earlier answers are forgotten, since their scores would not compare with later ones.
    void setProtocol(const Protocol& protocol);
    const Protocol& protocol() const { return protocol_; }
    void setAnswerOnOpening(bool on) { answerOnOpening_ = on; }
    void setIdentifiersHidden(bool hidden);

    /// The typed question, if the model can be asked it now. Otherwise the user is told why not.
    std::optional<std::string> askableQuestion(const std::optional<std::string>& answer = {});
    void cancel();
    /// Those of the other cases too.
    void cancelAll();
    bool isBusy() const { return requestOf(current_) != nullptr; }
    bool hasAnswer() const;
    /// Without the name of the current case's file, if identifiers are hidden.
    Error forTheScreen(const Error& error) const;
    ModelService::Question currentQuestion() const;

Q_SIGNALS:
    /// The user's question has made another case current.
    void adopted(const cebag::ui::EntryPointer& entry);
    /// current() or hasAnswer() may have changed.
    void changed();
    void startedOver();
    void statusChanged(const QString& status);
    void modelWanted();

private:
    struct Request {
        EntryPointer entry;
        /// The user asked for this answer, so it is finished even if they look elsewhere.
        bool lasting = false;
        std::stop_source stop;
        std::vector<AnswerToken> streamed;
        QElapsedTimer clock;
    };

    const Request* requestOf(const EntryPointer& entry) const;
    Request& begin(bool lasting);
    /// Stops the requests that match, if they have not ended, and forgets them.
    void end(const std::function<bool(const Request&)>& matches);
    void endFor(const EntryPointer& entry);
    void switchTo(const EntryPointer& entry, Sources upcoming);
    void startOver();
    void takeUpCase();
    bool adoptQuestion(const std::optional<std::string>& answer);
    void ask(const std::optional<std::string>& answer, bool lasting);
    void record(const Request& request, bool edited, const Result<Evidence>& outcome);
    void askWithoutImage();
    void discardEdit();
    void showFindings();
    void showActivity();

    ModelService* service_;
    CaseTable* table_;
    AnswerPanel* panel_;
    std::function<Sources()> imagesToAsk_;
    EntryPointer current_;
    Sources upcoming_;
    Protocol protocol_ = protocols().front();
    bool answerOnOpening_ = true;
    bool identifiersHidden_ = false;
    std::list<Request> requests_; ///< At most one for each case.
    QTimer settled_; ///< Scrolling through a series should not start the model on every slice.
};

} // namespace cebag::ui
