// Our side of NLI in peers/compare_speed.py. It reads premises and hypotheses, a line each, and
// prints the seconds that they took with the model loaded, and then each pair's probabilities:
//     cebag-nli-bench MODEL PRECISION PAIRS_PER_CALL

#include "core/inference/helpers.h"
#include "tests/benchmarks/timing.h"

#include <algorithm>
#include <iostream>

using namespace cebag;

namespace {

void measure(const std::string& name, engine::Precision precision, std::size_t perCall) {
    std::vector<TextPair> pairs;
    for (TextPair pair;
         std::getline(std::cin, pair.premise) && std::getline(std::cin, pair.hypothesis);) {
        pairs.push_back(pair);
    }
    const auto helpers = loadHelpers(
        {}, {.nli = locateModel(name, hub::Settings::fromEnvironment())}, {precision}, {});
    std::vector<Result<Entailment>> results;
    const double seconds = secondsOf([&] {
        while (results.size() < pairs.size()) {
            const auto rest = std::span(pairs).subspan(results.size());
            std::ranges::move(helpers->entail(rest.first(std::min(perCall, rest.size())), {}),
                              std::back_inserter(results));
        }
    });
    std::cout << seconds << '\n';
    for (const Result<Entailment>& result : results) {
        const auto [entailment, neutral, contradiction] = result.value();
        std::cout << entailment << ' ' << neutral << ' ' << contradiction << '\n';
    }
}

} // namespace

int main(int argc, char** argv) {
    if (argc != 4) {
        std::cerr << "Usage: cebag-nli-bench MODEL PRECISION PAIRS_PER_CALL\n";
        return 2;
    }
    try {
        measure(argv[1], engine::precisionNamed(argv[2]), std::max(1UL, std::stoul(argv[3])));
    } catch (...) {
        std::cerr << currentError().what() << '\n';
        return 1;
    }
}
