#include "core/experiment/clustering.h"

#include <map>
#include <set>

namespace cebag {

namespace {

/// Asks the NLI model about each pair once.
class Verdicts {
public:
    Verdicts(Services& services, std::stop_token stop)
        : services_(&services), stop_(std::move(stop)) {}

    /// Settles these pairs together, asking the other way round only where that can still matter.
    void learn(const std::vector<TextPair>& pairs) {
        ask(pairs);
        std::vector<TextPair> reversed;
        for (const TextPair& pair : pairs) {
            if (const auto& forth = known_.at(pair); forth.ok() && !forth.value().contradicts()) {
                reversed.push_back({pair.hypothesis, pair.premise});
            }
        }
        ask(reversed);
    }

    /// Of a pair that has been learnt. Throws the NLI model's Error, if it gave one.
    bool match(const TextPair& pair) const {
        const Entailment& forth = known_.at(pair).value();
        if (forth.contradicts()) {
            return false;
        }
        const Entailment& back = known_.at({pair.hypothesis, pair.premise}).value();
        return !back.contradicts() && (forth.entails() || back.entails());
    }

private:
    void ask(const std::vector<TextPair>& pairs) {
        std::set<TextPair> distinct(pairs.begin(), pairs.end());
        std::erase_if(distinct, [this](const TextPair& pair) { return known_.contains(pair); });
        const std::vector<TextPair> wanted(distinct.begin(), distinct.end());
        const std::vector<Result<Entailment>> found = services_->entail(wanted, stop_);
        for (std::size_t i = 0; i < wanted.size(); ++i) {
            known_.emplace(wanted[i], found[i]);
        }
    }

    Services* services_;
    std::stop_token stop_;
    std::map<TextPair, Result<Entailment>> known_;
};

/// One set's way down its list.
struct Walk {
    const AnswerSet* set = nullptr;
    std::vector<int> clusters;
    int founded = 0;
    std::size_t founder = 0;
    std::vector<std::size_t> candidates;

    TextPair pairWith(std::size_t other) const {
        return {set->question + ' ' + set->texts[founder], set->question + ' ' + set->texts[other]};
    }

    /// Founds the next cluster; false if every text has one.
    bool found(bool reassign) {
        candidates.clear();
        while (founder < clusters.size() &&
               (clusters[founder] >= 0 || set->texts[founder].empty())) {
            ++founder;
        }
        if (founder >= clusters.size()) {
            return false;
        }
        clusters[founder] = founded++;
        for (std::size_t later = founder + 1; later < clusters.size(); ++later) {
            if (!set->texts[later].empty() && (reassign || clusters[later] < 0)) {
                candidates.push_back(later);
            }
        }
        return true;
    }

    void take(const Verdicts& verdicts) {
        try {
            for (const std::size_t later : candidates) {
                if (verdicts.match(pairWith(later))) {
                    clusters[later] = clusters[founder];
                }
            }
        } catch (const Error&) {
            clusters.clear();
        }
    }
};

} // namespace

std::vector<std::vector<int>> clustersOf(std::span<const AnswerSet> sets, bool reassign,
                                         Services& services, const std::stop_token& stop) {
    std::vector<Walk> walks;
    for (const AnswerSet& set : sets) {
        walks.push_back({&set, std::vector(set.texts.size(), -1)});
    }
    // All the sets found their next cluster together, so that the model gets large batches.
    Verdicts verdicts(services, stop);
    for (bool going = true; going;) {
        going = false;
        std::vector<TextPair> pairs;
        for (Walk& walk : walks) {
            going = walk.found(reassign) || going;
            for (const std::size_t later : walk.candidates) {
                pairs.push_back(walk.pairWith(later));
            }
        }
        verdicts.learn(pairs);
        for (Walk& walk : walks) {
            walk.take(verdicts);
        }
    }
    std::vector<std::vector<int>> clusters;
    clusters.reserve(walks.size());
    for (Walk& walk : walks) {
        clusters.push_back(std::move(walk.clusters));
    }
    return clusters;
}

} // namespace cebag
