#pragma once

#include "core/experiment/experiment.h"
#include "core/experiment/plan.h"
#include "core/inference/helpers.h"
#include "core/inference/model.h"

#include <unordered_set>

namespace cebag {

/// How fast this machine runs a model, in seconds.
struct Pace {
    double image = 0;
    double answer = 0; ///< A short one, among others.
    double textPass = 0;
    double longAnswer = 0; ///< That goes on alone when the others of its block have ended.
    double nliPair = 0;
    BlockSize largestBlock;
};

/// Times a few made-up cases. Without an NLI model, its pace is guessed from the other's.
Pace measurePace(Model& model, const Protocol& protocol, const Registry& registry,
                 const std::optional<ModelSource>& nli, const std::stop_token& stop);

struct Workload {
    std::size_t cases = 0;
    std::size_t open = 0; ///< Of those, the ones not known to be closed, whose draws differ more.
    std::size_t images = 0;
};

/// Adds up a workload.
class WorkCount {
public:
    void add(const Case& item);
    Workload workload() const { return {cases_, open_, images_.size()}; }

private:
    std::size_t cases_ = 0;
    std::size_t open_ = 0;
    std::unordered_set<const ImageSource*> images_;
};

Workload workloadOf(const Run& run);

/// Roughly how long the answers take, with all that is needed beyond them.
double secondsFor(const Workload& work, const Needs& needs, int draws, const Pace& pace);

/// "40 s", "3 min", "2.5 h", "12 days".
std::string roughDuration(double seconds);

} // namespace cebag
