#pragma once

#include "ui/figures/profile_chart.h"
#include "ui/inspect/case_table.h"
#include "ui/session/model_service.h"

namespace cebag::ui {

/// One question put to many slices, one at a time, each as a case of its own. The user may go on
/// browsing and asking meanwhile.
class Sweep : public QObject {
    Q_OBJECT

public:
    struct Step {
        int slice = 0; ///< Counted from 0.
        Source image;
    };

    Sweep(ModelService& service, CaseTable& table);
    ~Sweep() override;

    void start(std::vector<Step> steps, std::string question, Protocol protocol);
    /// What has been answered stays.
    void stop();
    void clear();

    bool isRunning() const { return running_.has_value(); }
    std::size_t size() const { return steps_.size(); }
    const std::string& question() const { return question_; }
    /// Null if there has been no sweep.
    Source firstImage() const { return steps_.empty() ? nullptr : steps_.front().image; }
    Profile profile() const;
    bool includes(const EntryPointer& entry) const;

Q_SIGNALS:
    void progressed();

private:
    void askNext();

    ModelService* service_;
    CaseTable* table_;
    std::vector<Step> steps_;
    std::string question_;
    Protocol protocol_;
    std::vector<EntryPointer> done_; ///< In the order of the steps.
    std::optional<std::stop_source> running_;
};

} // namespace cebag::ui
