#include "core/networks/networks.h"
#include "core/stats/ranking.h"
#include "plugins/detectors/detectors.h"

#include <cmath>

namespace cebag::detectors {

namespace {

/// How many of a layer's singular values are within `ratio` of its largest.
double dimensionsOf(const Array& spectra, std::size_t layer, float ratio) {
    double count = 0;
    for (std::size_t at = 0; at < spectra.rows; ++at) {
        count += spectra.row(0)[layer] <= ratio * spectra.row(at)[layer] ? 1 : 0;
    }
    return count;
}

class DScore : public TokenDetector {
public:
    DetectorInfo info() const override {
        return {"d_score",
                "D-Score",
                "How many directions the answer's hidden states spread over. It cannot exceed the "
                "number of tokens, so it says little of short answers.",
                {.taps = {Tap::Spectra}},
                false,
                "It follows the abstract of Raimondi et al., arXiv:2607.24586; its layer and ratio "
                "were chosen by AUC inside the training folds."};
    }

    Learnt fit(std::span<const Example> examples, const Training& training) const override {
        std::vector<Array> spectra;
        spectra.reserve(examples.size());
        for (const Example& example : examples) {
            spectra.push_back(widened(example.trace->at(Tap::Spectra)));
        }
        const std::size_t layers = std::ranges::min(spectra, {}, &Array::columns).columns;
        Array best;
        double highest = -1;
        for (std::size_t layer = 0; layer < layers; ++layer) {
            throwIfStopped(training.stop);
            for (const float ratio : {1.25F, 1.5F, 2.F, 3.F, 5.F, 10.F, 20.F, 50.F}) {
                std::vector<RankedCase> cases;
                double sum = 0;
                double squares = 0;
                for (std::size_t at = 0; at < examples.size(); ++at) {
                    const double count = dimensionsOf(spectra[at], layer, ratio);
                    cases.push_back({count, examples[at].hallucinated});
                    sum += count / static_cast<double>(examples.size());
                    squares += count * count / static_cast<double>(examples.size());
                }
                if (const double auc = Ranking(cases).measure(Metric::Auc).value_or(0);
                    auc > highest) {
                    highest = auc;
                    // Folds may choose differently, so the counts are brought to one scale.
                    const double deviation = std::sqrt(std::max(squares - sum * sum, 1e-6));
                    best = {1,
                            4,
                            {static_cast<float>(layer), ratio, static_cast<float>(sum),
                             static_cast<float>(deviation)}};
                }
            }
        }
        return {{choice, best}};
    }

    std::vector<Marks> mark(const Learnt& learnt, std::span<const Traced> answers) const override {
        const std::vector<float> chosen =
            learnt.contains(choice) ? learnt.at(choice).numbers : std::vector<float>();
        std::vector<Marks> all;
        all.reserve(answers.size());
        for (const Traced& answer : answers) {
            const Array spectra = widened(answer.trace->at(Tap::Spectra));
            if (chosen.size() != 4 || chosen[0] < 0 ||
                chosen[0] >= static_cast<float>(spectra.columns) || chosen[3] <= 0) {
                throw networks::misfit();
            }
            const double count =
                dimensionsOf(spectra, static_cast<std::size_t>(chosen[0]), chosen[1]);
            all.push_back({(count - chosen[2]) / chosen[3]});
        }
        return all;
    }

private:
    /// The layer, from 0; the ratio; and the counts' mean and deviation.
    static constexpr const char* choice = "choice";
};

} // namespace

std::shared_ptr<const TokenDetector> dScore() {
    return std::make_shared<const DScore>();
}

} // namespace cebag::detectors
