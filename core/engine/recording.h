#pragma once

#include "core/engine/text_model.h"

namespace cebag::engine {

/// Collects what forward() shows of one answer's tokens, and reduces it to a trace on the device.
class Recording {
public:
    /// Of the contrast's pass, only what Tap::Shift takes is kept. The sequence must outlive this.
    Recording(const TextModel& text, const Sequence& sequence, std::size_t tokensPerView,
              bool ofContrast);

    const Watch& watch() const { return watch_; }

    /// The next `count` tokens, whose rows start at `first`.
    void add(std::span<const LayerRecord> layers, std::int64_t first, std::int64_t count);
    void dropLastStep();

    /// All taps but Tap::Shift, of the tokens so far. The history must end with those.
    Trace reduce(const History& history) const;
    /// Keeps only what join() takes.
    void finish(const History& history);
    static Trace join(const Recording& main, const Recording* contrast);

private:
    /// Over all steps.
    at::Tensor joined(std::size_t layer, at::Tensor LayerRecord::* part) const;
    Routes routesIn(std::size_t layer) const;
    /// [keys and values, key heads, positions, size]
    at::Tensor recalled(const History& history, std::size_t layer) const;
    /// [heads, tokens, positions]
    at::Tensor attentionIn(const History& history, std::size_t layer) const;
    at::Tensor positionsOf(Role role) const;
    at::Tensor patchNumbers(std::int64_t evidence) const;
    void addGraph(Trace& trace, const History& history) const;

    const TextModel* text_;
    const Sequence* sequence_;
    std::int64_t tokensPerView_;
    bool ofContrast_;
    Watch watch_;
    std::vector<std::vector<LayerRecord>> steps_; ///< Each with the watched layers.
    Trace trace_;
    at::Tensor last_;    ///< [tokens, width], after the final norm.
    at::Tensor earlier_; ///< [tokens, tokens]: each one's attention to those before it.
};

} // namespace cebag::engine
