#include "core/engine/batch.h"

#include "core/engine/costs.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <map>
#include <ranges>

namespace cebag::engine {

namespace {

/// Each new number of rows costs the making of kernels, so steps are filled up to a round one.
constexpr std::int64_t roundRows = 8;

bool related(const Prompt& left, const Prompt& right, std::size_t kept) {
    const auto pixels = [](const PlacedView& view) { return ViewKey{view.pixels}; };
    return std::ranges::equal(std::span(left.ids).first(kept), std::span(right.ids).first(kept)) &&
           std::ranges::equal(left.views, right.views, {}, pixels, pixels);
}

} // namespace

Batch::Batch(TextModel& text, Prefixes& prefixes, const BatchLimits& limits, OnToken onToken,
             std::stop_token stop)
    : text_(&text),
      prefixes_(&prefixes),
      limits_(limits),
      onToken_(std::move(onToken)),
      stop_(std::move(stop)) {}

Batch::Strand Batch::strandOver(const Prompt& prompt) const {
    const std::vector<std::size_t> splits = splitsOf(prompt, prefixes_->tokensPerView());
    return {.prompt = &prompt, .kept = splits.empty() ? 0 : splits.back()};
}

void Batch::reset(Running& running) const {
    const Sequence& sequence = *running.sequence;
    running.main = strandOver(sequence.prompt);
    running.contrast = sequence.contrast ? strandOver(*sequence.contrast) : Strand{.ended = true};
    running.failure.reset();
    if (const auto* generate = std::get_if<Generate>(&sequence.answer)) {
        running.answer.clear();
        running.sampler.emplace(*generate);
        running.guide = generate->guide.get();
    } else {
        running.answer = std::get<Ids>(sequence.answer);
    }
}

void Batch::add(const Sequence& sequence, std::size_t room) {
    const std::size_t index = all_.size();
    Running& running = all_.emplace_back(index, &sequence, room, index);
    reset(running);
    // A large model's cache holds only a few prefixes, so those who share one must be neighbours.
    const auto kin = std::ranges::find_if(std::views::reverse(waiting_), [&](const Running* other) {
        return other->main.kept == running.main.kept &&
               related(*other->main.prompt, sequence.prompt, running.main.kept);
    });
    running.family = kin == waiting_.rend() ? index : (*kin)->family;
    waiting_.insert(kin == waiting_.rend() ? waiting_.end() : kin.base(), &running);
}

void Batch::addFailed(const Error& error) {
    all_.emplace_back().failure = error;
}

/// All of the prompt and of the answer so far that it has not had. The last token is only ever
/// predicted, and an answer that goes on gains one in this very step.
std::size_t Batch::rowsDue(const Running& running, const Strand& strand) {
    const std::size_t predicted =
        running.answer.size() + (running.sampler && !running.main.ended ? 1 : 0);
    const auto had = strand.open ? static_cast<std::size_t>(strand.history.length()) : strand.kept;
    return predicted == 0 ? 0 : strand.prompt->ids.size() + predicted - 1 - had;
}

bool Batch::fits(const Running& running, const Strand& strand) const {
    if (openStrands_ == 0) {
        return true;
    }
    std::map<std::size_t, std::size_t> families{{running.family, running.main.kept}};
    for (const Running* other : answering_) {
        families[other->family] = other->main.kept;
    }
    std::size_t tokens = strand.prompt->ids.size() - strand.kept + running.room;
    for (const auto& [family, kept] : families) {
        tokens += kept;
    }
    // The contrast of an answer that has ended is over within a step or two.
    return openStrands_ < limits_.strands &&
           (running.main.ended || openBytes_ + tokens * limits_.tokenBytes <= limits_.bytes);
}

/// Whether it has anything to do.
bool Batch::open(Running& running, Strand& strand) {
    const Prompt& prompt = *strand.prompt;
    const std::size_t capacity = prompt.ids.size() - strand.kept +
                                 (running.main.ended ? running.answer.size() : running.room);
    strand.open = true;
    strand.bytes = capacity * limits_.tokenBytes;
    ++openStrands_;
    openBytes_ += strand.bytes;
    try {
        strand.history = prefixes_->historyOf(prompt, stop_);
        strand.unfed = prefixes_->stepOver(prompt, strand.kept, prompt.ids.size(), stop_);
        strand.history.tail = text_->allocate(static_cast<std::int64_t>(capacity));
        const std::size_t imageTokens = prompt.views.size() * prefixes_->tokensPerView();
        for (const auto& part : strand.history.prefix) {
            strand.states.addViews(part->viewSum, imageTokens);
        }
        strand.states.addViews(viewSumOf(strand.unfed), imageTokens);
        const bool main = &strand == &running.main;
        if (const Taps& taps = running.sequence->tracing.taps;
            main ? !taps.empty() : taps.contains(Tap::Shift)) {
            strand.recording.emplace(*text_, *running.sequence, prefixes_->tokensPerView(), !main);
        }
        if (main && running.guide != nullptr && running.guide->lensLayer > 0) {
            running.lens = prefixes_->lensOf(prompt, running.guide->lensLayer, stop_);
        }
    } catch (const Error& error) {
        running.failure = error;
    }
    strand.ended = running.failure || running.room == 0;
    return !strand.ended;
}

void Batch::close(Strand& strand) {
    if (std::exchange(strand.open, false)) {
        --openStrands_;
        openBytes_ -= strand.bytes;
        strand.history = {};
        strand.unfed = {};
    }
}

/// Adds up to `most` of its rows to the step, but never part of a prompt with views.
void Batch::feed(Running& running, Strand& strand, std::size_t most) {
    const std::size_t due = rowsDue(running, strand);
    const std::size_t count = strand.unfed.views.empty() ? std::min(due, most) : due;
    const std::size_t own = std::min(count, strand.unfed.ids.size());
    const auto split = strand.unfed.ids.begin() + static_cast<std::ptrdiff_t>(own);
    Step step{&strand.history, {strand.unfed.ids.begin(), split}, std::move(strand.unfed.views)};
    strand.unfed = {.ids = {split, strand.unfed.ids.end()}};

    const std::size_t promptSize = strand.prompt->ids.size();
    const auto begin = static_cast<std::size_t>(strand.history.length());
    for (std::size_t position = begin; position < begin + count; ++position) {
        if (position >= promptSize) {
            step.ids.push_back(running.answer[position - promptSize]);
        }
        if (position + 1 >= promptSize) {
            ++step.outputs;
            outputs_.push_back({&running, &strand});
        }
    }
    steps_.push_back(std::move(step));
    rows_ += count;
}

void Batch::admit() {
    while (!waiting_.empty() && rows_ < limits_.mostRows &&
           fits(*waiting_.front(), waiting_.front()->main)) {
        Running& running = *answering_.emplace_back(waiting_.front());
        waiting_.pop_front();
        if (!running.contrast.ended) {
            contrasting_.push_back(&running);
        }
        if (open(running, running.main)) {
            feed(running, running.main, unlimited);
        }
    }
}

/// They are spread over the steps that the answers may still take.
void Batch::fillWithContrasts() {
    std::size_t due = 0;
    for (const Running* running : contrasting_) {
        due += rowsDue(*running, running->contrast);
    }
    std::size_t stepsLeft = 1;
    for (const Running* running : answering_) {
        stepsLeft = std::max(stepsLeft, running->room - running->answer.size());
    }
    const std::size_t wanted = rows_ + (waiting_.empty() ? due / stepsLeft : 0);
    const auto target = static_cast<std::size_t>(
        roundedUp(static_cast<std::int64_t>(
                      std::max(rows_, std::clamp(wanted, limits_.fewestRows, limits_.mostRows))),
                  roundRows));
    for (const bool answered : {true, false}) {
        for (Running* running : contrasting_) {
            Strand& strand = running->contrast;
            // A token that may yet be taken back must not reach the contrast.
            const bool settled = answered || running->guide == nullptr;
            if (rows_ < target && running->main.ended == answered && settled && !running->failure &&
                (strand.open || (fits(*running, strand) && open(*running, strand)))) {
                feed(*running, strand, target - rows_);
            }
        }
    }
}

Watch Batch::watchOfStep() const {
    Watch watch;
    for (const Part& part : outputs_) {
        if (const std::optional<Recording>& recording = part.strand->recording) {
            watch.add(recording->watch());
        }
    }
    return watch;
}

void Batch::record(std::span<const LayerRecord> layers) {
    std::int64_t first = 0;
    for (const Step& step : steps_) {
        Strand* strand =
            step.outputs > 0 ? outputs_[static_cast<std::size_t>(first)].strand : nullptr;
        if (strand != nullptr && strand->recording) {
            // The row that predicts the first token is the prompt's.
            const std::int64_t skipped = strand->tokens.empty() ? 1 : 0;
            strand->recording->add(layers, first + skipped, step.outputs - skipped);
        }
        first += step.outputs;
    }
}

/// If the guide doubts the token that has just been read, another takes its place, unread.
bool Batch::takesBack(Running& running) {
    Strand& strand = running.main;
    if (!running.sampler || !running.sampler->mayRetry() || !strand.recording ||
        !running.guide->doubts(strand.recording->reduce(strand.history), strand.tokens)) {
        return false;
    }
    strand.tokens.back() = running.sampler->retry();
    running.answer.back() = strand.tokens.back().id;
    strand.recording->dropLastStep();
    --strand.history.tail.length;
    return true;
}

/// Takes the distribution of the strand's next token.
void Batch::accept(const Part& part, const at::Tensor& tapped, const at::Tensor& logits,
                   const Odds& odds) {
    Running& running = *part.running;
    Strand& strand = *part.strand;
    if (running.failure) {
        return;
    }
    if (!std::isfinite(odds.entropy)) {
        running.failure = Error("The model gave a value that is not a finite number, so there is "
                                "no answer and no score.",
                                "Try float32; if that fails too, the weights are damaged.");
        return;
    }
    const bool main = &strand == &running.main;
    if (main && takesBack(running)) {
        return;
    }
    if (running.sequence->keepStates) {
        strand.states.add(tapped);
    }
    if (main && running.sampler) {
        running.answer.push_back(running.sampler->pick(
            logits, odds, running.lens ? *running.lens : std::span<const float>()));
    }
    const TokenId id = running.answer[strand.tokens.size()];
    const auto logit = logits[id].item<float>();
    strand.tokens.push_back(
        {id, logit - odds.logSum, odds.entropy,
         running.sequence->ranks ? logits.gt(logit).count_nonzero().item<int>() : 0});
    strand.ended = main ? strand.tokens.size() == running.room
                        : running.main.ended && strand.tokens.size() == running.answer.size();

    const auto* generate = std::get_if<Generate>(&running.sequence->answer);
    if (!main || generate == nullptr) {
        return;
    }
    if (std::ranges::count(generate->stopIds, id) > 0) {
        running.stop = StopReason::StopToken;
        strand.ended = true;
    } else if (strand.ended) {
        running.stop = std::cmp_equal(running.room, generate->maxTokens) ? StopReason::TokenLimit
                                                                         : StopReason::ContextFull;
    }
    if (onToken_ && running.guide == nullptr && strand.tokens.size() > running.told) {
        ++running.told;
        onToken_(running.index, strand.tokens.back());
    }
}

void Batch::retire() {
    for (const auto& [list, strand] :
         {std::pair(&answering_, &Running::main), {&contrasting_, &Running::contrast}}) {
        std::erase_if(*list, [&](Running* running) {
            const bool over = running->failure || (running->*strand).ended;
            if (over) {
                if (auto& recording = (running->*strand).recording;
                    recording && !running->failure) {
                    recording->finish((running->*strand).history);
                }
                close(running->*strand);
            }
            return over;
        });
    }
}

double Batch::step() {
    steps_.clear();
    outputs_.clear();
    rows_ = 0;
    for (Running* running : answering_) {
        feed(*running, running->main, unlimited);
    }
    admit();
    const std::size_t mainRows = rows_;
    // They come last, so that each finds the token that its answer has just gained.
    fillWithContrasts();

    double seconds = 0;
    if (!steps_.empty()) {
        const auto start = std::chrono::steady_clock::now();
        const auto [states, tapped, layers] = text_->forward(steps_, stop_, watchOfStep());
        record(layers);
        for (std::int64_t first = 0; first < std::ssize(outputs_); first += logitRows) {
            throwIfStopped(stop_);
            const at::Tensor logits = text_->logits(states.slice(0, first, first + logitRows));
            std::int64_t row = 0;
            for (const Odds& odds : text_->kernels().odds(logits)) {
                accept(outputs_[static_cast<std::size_t>(first + row)], tapped[first + row],
                       logits[row], odds);
                ++row;
            }
        }
        const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
        seconds =
            taken.count() * static_cast<double>(rows_ - mainRows) / static_cast<double>(rows_);
    }
    retire();
    return seconds;
}

std::size_t Batch::retreat() {
    const std::size_t half = openStrands_ / 2;
    limits_.strands = std::max<std::size_t>(1, half);
    steps_.clear();
    for (Running* running : contrasting_) {
        close(running->contrast);
        running->contrast = strandOver(*running->contrast.prompt);
    }
    std::erase_if(contrasting_, [&](const Running* running) {
        return std::ranges::count(answering_, running) > 0;
    });
    for (Running* running : answering_) {
        close(running->main);
        reset(*running);
    }
    waiting_.insert(waiting_.begin(), answering_.begin(), answering_.end());
    answering_.clear();
    return half;
}

std::vector<Result<Pass>> Batch::results() {
    std::vector<Result<Pass>> passes;
    passes.reserve(all_.size());
    for (Running& running : all_) {
        if (running.failure) {
            passes.emplace_back(*running.failure);
            continue;
        }
        const std::optional<Recording>& contrast = running.contrast.recording;
        passes.emplace_back(
            Pass{std::move(running.main.tokens), running.stop, std::move(running.contrast.tokens),
                 StatePool::join(running.main.states, running.contrast.states, text_->taps()),
                 running.main.recording
                     ? Recording::join(*running.main.recording, contrast ? &*contrast : nullptr)
                     : Trace()});
    }
    return passes;
}

} // namespace cebag::engine
