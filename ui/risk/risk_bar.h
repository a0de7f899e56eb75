#pragma once

#include "core/risk/risk_model.h"
#include "ui/inspect/case_entry.h"
#include "ui/session/background.h"

#include <QWidget>

#include <stop_token>

class QLabel;
class QPushButton;

namespace cebag {
struct HelperSources;
}

namespace cebag::ui {

class AnswerPanel;
class Conversation;
class ModelService;
class RiskSession;

/// Under Inspect's answer: the chance that it is wrong, and whether to abstain.
class RiskBar : public QWidget {
    Q_OBJECT

public:
    RiskBar(RiskSession& session, ModelService& service, const Conversation& conversation,
            const AnswerPanel& answer);
    ~RiskBar() override;

    /// What it says of the answer on show, for an export; empty if it says nothing of it.
    QString sentence() const;

private:
    /// What the advice is about.
    struct Subject {
        std::shared_ptr<const RiskModel> model;
        EntryPointer entry;
        std::string answer;
        std::shared_ptr<const States> states; ///< New with each asking.

        bool operator==(const Subject&) const = default;
    };

    void followCase();
    void assessLive();
    void observe(const HelperSources& helpers);
    void assess(const std::function<Trial()>& trial);
    void settle(const Result<Advice>& advice);
    void showState();

    RiskSession* session_;
    ModelService* service_;
    const Conversation* conversation_;
    const AnswerPanel* answer_;
    QLabel* decision_;
    QLabel* words_;
    QPushButton* open_;
    Subject subject_;
    std::optional<Advice> advice_;
    bool refused_ = false; ///< The risk model is not for this answering model.
    Latest subjects_;
    std::stop_source drawing_;
};

} // namespace cebag::ui
