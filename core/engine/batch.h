#pragma once

#include "core/engine/prefixes.h"
#include "core/engine/recording.h"
#include "core/engine/sampler.h"
#include "core/engine/state_pool.h"

#include <deque>
#include <limits>

namespace cebag::engine {

inline constexpr std::size_t unlimited = std::numeric_limits<std::size_t>::max();

/// All of them decide the shape of steps, and so are part of the numerics.
struct BatchLimits {
    std::size_t bytes = unlimited; ///< Of keys and values.
    std::size_t tokenBytes = 0;
    std::size_t strands = unlimited;
    /// A step with fewer rows takes no less time, since it still reads all the weights.
    std::size_t fewestRows = 0;
    /// A step with more is no faster for each. One prompt's own part may pass it.
    std::size_t mostRows = 0;
};

/// Takes sequences through the text model together. One joins as soon as there is room, and the
/// rows that a step of slow answers would leave idle go to contrasts. The steps depend only on the
/// sequences and the limits, never on the caches, the clock or free memory.
class Batch {
public:
    Batch(TextModel& text, Prefixes& prefixes, const BatchLimits& limits, OnToken onToken,
          std::stop_token stop);

    /// The sequence must outlive the batch. `room` is the most tokens that its pass can have.
    void add(const Sequence& sequence, std::size_t room);
    void addFailed(const Error& error);

    /// It falls as the work goes on, to 0.
    std::size_t left() const {
        return 2 * waiting_.size() + answering_.size() + contrasting_.size();
    }
    /// Returns the seconds that went to contrasts, by their share of the step's rows.
    double step();
    /// After step() has run out of memory: all that was under way starts again, half as many at a
    /// time. Returns how many that is, or 0 if one was alone.
    std::size_t retreat();

    std::vector<Result<Pass>> results();

private:
    /// One prompt on its way through the answer.
    struct Strand {
        const Prompt* prompt = nullptr;
        std::size_t kept = 0; ///< How much of the prompt comes from the prefixes.
        std::size_t bytes = 0;
        History history;
        Step unfed; ///< Of the prompt.
        std::vector<Token> tokens;
        StatePool states;
        std::optional<Recording> recording;
        bool open = false;
        bool ended = false;
    };

    struct Running {
        std::size_t index = 0;
        const Sequence* sequence = nullptr;
        std::size_t room = 0;
        std::size_t family = 0; ///< Equal for those with one prefix and the same images.
        std::size_t told = 0;   ///< How many tokens have been passed on, in any try.
        Ids answer;
        std::optional<Sampler> sampler;
        const Guide* guide = nullptr;
        std::shared_ptr<const std::vector<float>> lens;
        StopReason stop = StopReason::Given;
        std::optional<Error> failure;
        Strand main;
        Strand contrast;
    };

    struct Part {
        Running* running = nullptr;
        Strand* strand = nullptr;
    };

    Strand strandOver(const Prompt& prompt) const;
    void reset(Running& running) const;
    static std::size_t rowsDue(const Running& running, const Strand& strand);
    bool fits(const Running& running, const Strand& strand) const;
    bool open(Running& running, Strand& strand);
    void close(Strand& strand);
    void feed(Running& running, Strand& strand, std::size_t most);
    void admit();
    void fillWithContrasts();
    Watch watchOfStep() const;
    void record(std::span<const LayerRecord> layers);
    static bool takesBack(Running& running);
    void accept(const Part& part, const at::Tensor& tapped, const at::Tensor& logits,
                const Odds& odds);
    void retire();

    TextModel* text_;
    Prefixes* prefixes_;
    BatchLimits limits_;
    OnToken onToken_;
    std::stop_token stop_;

    std::deque<Running> all_;
    std::deque<Running*> waiting_;
    std::vector<Running*> answering_;
    std::vector<Running*> contrasting_;
    std::size_t openStrands_ = 0;
    std::size_t openBytes_ = 0;

    std::vector<Step> steps_; ///< Of the forward pass that is being put together.
    std::vector<Part> outputs_;
    std::size_t rows_ = 0;
};

} // namespace cebag::engine
