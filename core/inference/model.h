#pragma once

#include "core/domain/evidence.h"
#include "core/domain/recent.h"
#include "core/engine/engine.h"
#include "core/inference/model_source.h"
#include "core/inference/prompts.h"
#include "core/inference/resident.h"

#include <functional>
#include <memory>
#include <optional>

namespace cebag {

using Images = std::vector<std::shared_ptr<const Image>>;

struct Query {
    Images images;
    std::string question;
    std::optional<std::string> answer; ///< If set, this is scored and nothing is generated.
    std::string passage;               ///< Read in place of an image, if there is none.
    std::shared_ptr<const Guide> guide;
};

/// Throws the Error that asking would, for a blank question or answer. It needs no model.
void checkWording(const std::string& question, const std::optional<std::string>& answer);

/// Throws an Error for a model that takes no images.
void requireSight(const ModelSource& source, const ModelFamily& family);

/// A query whose images have been made into what the model sees, which takes far less memory.
struct Posed {
    std::vector<Views> images;
    std::string question;
    std::optional<std::string> answer;
    std::string passage;
    Ids tokens; ///< If there are any, exactly these are scored, in place of `answer`.
    std::shared_ptr<const Guide> guide;
};

/// For Posed::tokens.
Ids idsOf(const Evidence& answer);

/// One further answer to a question.
struct DrawQuery {
    std::vector<Views> images;
    std::string question;
    Sampling sampling;
    bool repeated = false; ///< Whether other draws have the same images and question.
    std::string passage;
    std::shared_ptr<const Guide> guide; ///< One that reads no trace.
};

/// Raised by any change that moves a bit of the evidence, since a run cannot go on across one.
inline constexpr int numericsVersion = 2;

/// What can be said about a loaded model from any thread.
struct ModelInfo {
    std::string name;
    std::string label;       ///< The name, with the caveat.
    std::string caveat;      ///< Empty if there is none.
    engine::Options options; ///< With nothing left automatic.
    ImageRecipe recipe;
    ModelSource source;
    bool takesSystem = true; ///< Without a system turn, a protocol's system text is left out.
    bool sees = true;        ///< Otherwise it answers only from a passage.
};

/// Told of each token as it is generated. Its logpText is not known yet.
using OnAnswerToken = std::function<void(const AnswerToken&)>;

/// A vision-language model, ready to answer. Use it only from the thread that made it.
class Model {
public:
    Model(const Registry& registry, const ModelSource& source, const engine::Options& options,
          const engine::OnLoadProgress& onProgress, const std::stop_token& stop);

    const ModelInfo& info() const { return info_; }
    WorkDone workDone(const std::stop_token& stop = {}) { return decoder_->get(stop).workDone(); }

    /// Both of CEBaG's passes. The one with the image is the generation itself.
    Evidence ask(const Query& query, const Protocol& protocol, const OnAnswerToken& onToken,
                 const std::stop_token& stop);

    /// The same for many together. Each fails alone.
    std::vector<Result<Evidence>> answer(std::span<const Posed> queries, const Protocol& protocol,
                                         const OnAnswerToken& onToken, const std::stop_token& stop);

    /// A pass of its own over each one's `tokens`, so that no answer depends on it.
    std::vector<Result<Trace>> trace(std::span<const Posed> answered, const Taps& taps,
                                     const Protocol& protocol, const std::stop_token& stop);

    std::vector<Result<Draw>> draw(std::span<const DrawQuery> queries, const Protocol& protocol,
                                   const std::stop_token& stop);

    /// What the model answers when it is given no image at all.
    std::string answerWithoutImage(const std::string& question, const Protocol& protocol,
                                   const std::stop_token& stop);

    /// What it sees of each image. The latest are kept.
    std::vector<Views> viewsOf(const Images& images, const Protocol& protocol);

    /// Does ahead of time all the work that does not depend on the question.
    void prepare(const Images& images, const Protocol& protocol, const std::stop_token& stop);

private:
    struct ViewsKey {
        std::weak_ptr<const Image> image; ///< Weak, so that the views do not keep it in memory.
        int squashTo = 0;
        bool tiles = false;
        CtInput ct = CtInput::AsTrained;

        bool operator==(const ViewsKey& other) const {
            return image.lock() == other.image.lock() && squashTo == other.squashTo &&
                   tiles == other.tiles && ct == other.ct;
        }
    };

    /// With the images, or else with the passage.
    Prompt promptOf(const std::string& question, std::span<const Views> images,
                    const std::string& passage, const Protocol& protocol) const;
    Generate generation(const Protocol& protocol) const;
    std::vector<Role> rolesIn(const Prompt& prompt, const Posed& query,
                              const Protocol& protocol) const;
    Sequence sequenceOf(const Posed& query, const Protocol& protocol) const;
    Evidence spell(const Pass& pass, const Protocol& protocol) const;

    ModelInfo info_;
    std::unique_ptr<const Tokenizer> tokenizer_;
    std::unique_ptr<Resident<Decoder>> decoder_;
    std::size_t tokensPerView_ = 0;
    std::unique_ptr<const Prompts> prompts_;
    Recent<ViewsKey, Views> views_{32'000'000};
};

} // namespace cebag
