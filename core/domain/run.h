#pragma once

#include "core/domain/evidence.h"
#include "core/domain/label.h"

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

/// A benchmark's run, as plain values. Nothing in them may identify a patient or name a path.
namespace cebag {

/// A detector's number for one answer, higher for more suspect.
struct Score {
    std::optional<double> value; ///< Always finite.
    std::string reason;          ///< Why there is none.

    bool operator==(const Score&) const = default;
};

/// One case of a run, with all that has been found out about it.
struct Trial {
    std::string id;   ///< Unique in its run.
    int position = 0; ///< In the dataset or the imported file, from 0.
    int block = 0;    ///< The cases of a block go through a model together.
    /// What tables show: a public dataset's name for the image, or else ids. May be empty.
    std::string image;
    std::vector<std::string> imageIds; ///< Empty if the pixels were never seen.
    std::string windows; ///< As in a saved table of questions; empty for the images' own.
    std::string look;    ///< What besides the pixels decides how a model sees the images.
    /// Equal for cases that share a patient or an image, which are resampled and split together.
    std::string group;
    std::string question;
    std::optional<std::string> reference; ///< " | " separates acceptable ones.
    std::optional<bool> closed;
    std::string type;
    std::optional<std::string> givenAnswer; ///< To be scored, in place of the model's own.
    /// A hash of Case::passage, under which the private index has the text. Empty if it has none.
    std::string passageId;

    std::shared_ptr<const Observation> seen; ///< Null until it has an answer.
    std::string failure;                     ///< Why it never will have one.
    std::map<std::string, Score> scores;     ///< By detector; none of a LearntDetector.
    std::map<std::string, Label> labels;     ///< By Labelling::title.
    /// Whether a reviewer found it hallucinated. This overrides every labeller.
    std::optional<bool> review;
    std::map<TextSpan, bool> claimReviews; ///< Whether a reviewer found each of these wrong.
    /// By token detector, as Marks::tokens. These and its scores are out of fold.
    std::map<std::string, std::vector<float>> marks;
};

/// The work that is done for a block, and timed.
enum class Stage {
    Answer,
    TextPass,
    Draws,
    PerturbedDraws,
    Clusters,
    Labels,
    CoolDraws,
    Signals,
    Audit,
    Traces,
    Words
};

struct Shard {
    int index = 0;
    int count = 1;

    bool operator==(const Shard&) const = default;
};

/// Where a run's labels come from.
struct Labelling {
    std::string labeller; ///< The plugin's name.
    /// How figures name it, with its helper model: "auto (nli-deberta-v3-base)".
    std::string title;
    std::string model;     ///< That helper, if there is one.
    std::string signature; ///< Changes with its rules or its helper's weights.

    bool operator==(const Labelling&) const = default;
};

/// A detector's figures as other people gave them, from 0 to 1.
struct Published {
    std::optional<double> auc;
    std::optional<double> aug;

    bool operator==(const Published&) const = default;
};

/// What a token detector's stored scores were learnt from.
struct Fitting {
    std::string digest; ///< Of the labels.
    std::string labels; ///< A sentence on where they came from.

    bool operator==(const Fitting&) const = default;
};

/// All of a run but its cases.
struct RunHeader {
    std::string dataset; ///< A public dataset's name, or one that the user gave for the purpose.
    std::string mode;    ///< "open", "closed" or "all".
    std::string model;   ///< Its hub id or name; may be empty for work done elsewhere.
    std::string caveat;  ///< Said wherever the model is named; may be empty.
    std::string revision;
    std::string protocol; ///< As describe() gives it; empty for work done elsewhere.
    bool imported = false;
    std::string groupedBy; ///< "patient", "image", or "case" where neither is known.
    /// All that decides the numbers, under names that users read: "precision", "weights". A run
    /// goes on, or is merged, only under the same.
    std::map<std::string, std::string> settings;
    std::string ownIdsKey; ///< Random. The private index has the user's own ids under it.
    Shard shard;
    /// Those that reports show, in order. A name that no plugin has is an outside column.
    std::vector<std::string> detectors;
    std::optional<Labelling> labelling;         ///< The one in use.
    std::vector<Labelling> earlierLabellings;   ///< Whose labels the trials still hold.
    std::map<std::string, Published> published; ///< By detector.
    std::map<std::string, Fitting> fittings;    ///< Likewise.

    bool operator==(const RunHeader&) const = default;
};

struct Run {
    RunHeader header;
    std::vector<Trial> trials; ///< By position.
    /// How long each stage took for each block that has been through it.
    std::map<Stage, std::map<int, double>> seconds;
};

/// The model's name with its caveat.
std::string modelLabelOf(const RunHeader& header);

/// "VQA-RAD, open · SmolVLM-500M-Instruct".
std::string titleOf(const RunHeader& header);

/// "vqa_rad_open_smolvlm_500m_instruct": how the paper's authors start their files' names.
std::string prefixOf(const RunHeader& header);

/// Observations are shared with reports in progress, so a change is made to a copy.
Observation& changeable(Trial& trial);

/// By detector, for each token after any thoughts, those of the span detector included.
std::map<std::string, std::vector<float>> marksIn(const Trial& trial);

/// Null if it has not been audited.
const Audit* auditIn(const Trial& trial);

/// Those of the taps that the engine has yet to try on its answer, or on the one that it will have.
Taps tapsLackedBy(const Trial& trial, const Taps& taps);

/// What the labeller in use said; null if it has not seen the case.
const Label* labellersLabel(const RunHeader& header, const Trial& trial);

/// The label that counts: a reviewer's, or else the labeller's. Empty if neither gave one.
std::optional<Label> labelOf(const RunHeader& header, const Trial& trial);

} // namespace cebag
