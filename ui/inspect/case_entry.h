#pragma once

#include "core/domain/case.h"
#include "core/domain/evidence.h"
#include "core/domain/label.h"

#include <QString>

#include <memory>
#include <optional>
#include <string>

namespace cebag {
struct ModelInfo;
struct Protocol;
struct Run;
} // namespace cebag

namespace cebag::ui {

/// What the model has said about a case. It holds for one model and protocol.
struct Findings {
    std::string model; ///< Its label.
    std::string settings;
    std::optional<Evidence> own;
    std::optional<double> score; ///< Of its own answer.
    std::optional<Evidence> edited;
    std::optional<std::string> withoutImage;
    std::optional<Error> failure; ///< Of its last try at an answer.

    void record(const Result<Evidence>& outcome, const ModelInfo& by, const Protocol& protocol);

    /// The user's edit while there is one, else the model's own answer, else null.
    const Evidence* shown() const {
        if (edited) {
            return &*edited;
        }
        return own ? &*own : nullptr;
    }
};

/// Whether both passes' numbers are there, as they may not be in work done elsewhere.
bool isMeasured(const Evidence& evidence);

/// "bfloat16, protocol default".
std::string settingsLine(std::string_view precision, const std::string& protocol);

/// What a case that comes from a run has besides. Its answer is the run's, and is never replaced.
struct RunCase {
    std::size_t trial = 0;
    QString labeller;
    Label label;
    std::optional<bool> review;
    std::shared_ptr<const std::vector<double>> scores; ///< The whole run's CEBaG, in order.
    std::shared_ptr<const Run> run;
};

/// A row of the case list.
struct CaseEntry {
    QString collection; ///< A dataset's split, the samples, or ownCollection().
    Case source;
    Findings findings;
    int turn = 0;                      ///< Higher if it was asked later; 0 if never.
    bool pending = false;              ///< Its answer is being written.
    std::vector<std::string> imageIds; ///< Of a typed case, once it has been answered.
    std::optional<RunCase> inRun;
};

using EntryPointer = std::shared_ptr<CaseEntry>;

/// Where the user's images and the questions on studies are listed.
QString ownCollection();

/// "SLAKE, test split, English".
QString collectionOf(const QString& dataset, const std::string& split, const std::string& language);

/// With a collection for each split and language.
std::vector<EntryPointer> entriesOf(const Dataset& dataset, const std::string& name);

/// Whether the user made the case in the window, rather than opened it in a dataset.
inline bool isTyped(const Case& source) {
    return source.id.empty() && source.ownId.empty();
}

} // namespace cebag::ui
