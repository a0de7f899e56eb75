#include "core/engine/engine.h"
#include "core/networks/layouts.h"
#include "core/stats/ranking.h"

#include <ATen/ops/binary_cross_entropy_with_logits.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/scalar_tensor.h>
#include <ATen/ops/tensor.h>
#include <torch/nn/utils/clip_grad.h>
#include <torch/optim/adamw.h>
#include <torch/optim/lbfgs.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <set>

namespace cebag::networks {

namespace {

using Samples = std::span<const Sample* const>;
using SampleList = std::vector<const Sample*>;

constexpr std::size_t batchSize = 32;
constexpr const char* scaleName = "scale"; ///< The means, and below them the deviations.
constexpr const char* thresholdName = "threshold";

/// The standard library's shuffle differs between systems.
template <typename Item>
void shuffle(std::vector<Item>& items, std::mt19937_64& random) {
    for (std::size_t left = items.size(); left > 1; --left) {
        std::swap(items[left - 1], items[random() % left]);
    }
}

std::size_t countOf(Samples samples, float label) {
    std::size_t count = 0;
    for (const Sample* sample : samples) {
        count += static_cast<std::size_t>(std::ranges::count(sample->labels, label));
    }
    return count;
}

bool hasBothKinds(Samples samples) {
    return countOf(samples, 0) > 0 && countOf(samples, 1) > 0;
}

struct Split {
    SampleList training;
    SampleList validation; ///< Empty if either part would lack a kind.
};

Split splitOf(Samples samples, std::mt19937_64& random) {
    std::set<std::uint32_t> distinct;
    std::ranges::transform(samples, std::inserter(distinct, distinct.end()), &Sample::group);
    std::vector groups(distinct.begin(), distinct.end());
    shuffle(groups, random);
    const std::set held(groups.begin(), groups.begin() + std::ssize(groups) / 7);
    Split split;
    std::ranges::partition_copy(samples, std::back_inserter(split.validation),
                                std::back_inserter(split.training),
                                [&](const Sample* sample) { return held.contains(sample->group); });
    return hasBothKinds(split.training) && hasBothKinds(split.validation)
               ? split
               : Split{SampleList(samples.begin(), samples.end())};
}

at::Tensor rowsOf(Samples samples, const Learnt& learnt) {
    const auto scale = learnt.find(scaleName);
    const std::size_t columns = samples.front()->rows.columns;
    std::vector<at::Tensor> parts;
    parts.reserve(samples.size());
    for (const Sample* sample : samples) {
        if (sample->rows.rows == 0 || sample->rows.columns != columns ||
            (scale != learnt.end() &&
             (scale->second.rows != 2 || scale->second.columns != columns))) {
            throw misfit();
        }
        parts.push_back(tensorOf(sample->rows));
    }
    const at::Tensor rows = at::cat(parts);
    return scale == learnt.end()
               ? rows
               : rows.sub_(tensorOf(scale->second)[0]).div_(tensorOf(scale->second)[1]);
}

at::Tensor labelsOf(Samples samples) {
    std::vector<float> labels;
    for (const Sample* sample : samples) {
        labels.insert(labels.end(), sample->labels.begin(), sample->labels.end());
    }
    return at::tensor(at::ArrayRef(labels));
}

Array scaleOf(Samples samples) {
    const at::Tensor right = rowsOf(samples, {}).index({labelsOf(samples).eq(0)});
    const at::Tensor deviations = right.std(0, /*unbiased=*/false, true);
    return arrayOf(at::cat({right.mean(0, true), deviations.masked_fill(deviations.lt(1e-6), 1)}));
}

/// Summed over the tokens that have a label.
class Loss {
public:
    explicit Loss(Samples samples)
        : weightOfWrong_(at::scalar_tensor(static_cast<double>(countOf(samples, 0)) /
                                           static_cast<double>(countOf(samples, 1)))) {}

    at::Tensor operator()(const at::Tensor& logits, const at::Tensor& labels) const {
        return at::binary_cross_entropy_with_logits(logits, labels.nan_to_num(),
                                                    labels.eq(labels).to(at::kFloat),
                                                    weightOfWrong_, at::Reduction::Sum);
    }

private:
    at::Tensor weightOfWrong_;
};

/// How well something did on the samples that were held back.
struct Merit {
    double auc = 0;
    double f1 = 0;
    float threshold = 0;
};

Merit meritOf(Layout layout, const Learnt& learnt, Samples samples) {
    std::vector<RankedCase> cases;
    auto sample = samples.begin();
    for (const std::vector<float>& marks : marksOf(layout, learnt, samples)) {
        for (std::size_t token = 0; const float label : (*sample++)->labels) {
            if (const float mark = marks[token++]; !std::isnan(label)) {
                cases.push_back({mark, label > 0});
            }
        }
    }
    const Ranking ranking(std::move(cases));
    const std::size_t wrong = countOf(samples, 1);
    Merit merit{ranking.measure(Metric::Auc).value_or(0)};
    for (const Flagged& flagged : ranking.flagged()) {
        const double f1 = 2.0 * static_cast<double>(flagged.hallucinated) /
                          static_cast<double>(flagged.hallucinated + flagged.right + wrong);
        if (f1 > merit.f1) {
            merit = {merit.auc, f1, static_cast<float>(flagged.threshold)};
        }
    }
    return merit;
}

void report(const Training& training, double share) {
    throwIfStopped(training.stop);
    if (training.onProgress) {
        training.onProgress(share);
    }
}

/// `strength` is scikit-learn's C.
Learnt regression(Samples samples, const Learnt& scale, float strength, const Training& training) {
    const at::Tensor rows = rowsOf(samples, scale);
    const at::Tensor labels = labelsOf(samples);
    const Loss loss(samples);
    Parameters parameters(training.seed);
    logitsOf(Layout::Linear, parameters, rows.narrow(0, 0, 1), {});
    const at::Tensor weights = parameters.get("out.weight", 1, rows.size(1), 0);
    torch::optim::LBFGS optimiser(parameters.all(), torch::optim::LBFGSOptions()
                                                        .max_iter(200)
                                                        .history_size(10)
                                                        .tolerance_grad(1e-4)
                                                        .line_search_fn("strong_wolfe"));
    optimiser.step([&] {
        throwIfStopped(training.stop);
        optimiser.zero_grad();
        at::Tensor whole = loss(logitsOf(Layout::Linear, parameters, rows, {}), labels)
                               .add(weights.square().sum(), 0.5 / strength)
                               .div(rows.size(0));
        whole.backward();
        return whole;
    });
    Learnt learnt = parameters.copy();
    learnt.insert(scale.begin(), scale.end());
    learnt["strength"] = {1, 1, {strength}};
    return learnt;
}

Learnt bestRegression(Samples samples, const Split& split, const Learnt& scale,
                      const Training& training) {
    constexpr std::array strengths{1e-3F, 1e-2F, 1e-1F, 1.F};
    std::array<double, strengths.size()> aucs{};
    for (std::size_t at = 0; at < strengths.size() && !split.validation.empty(); ++at) {
        report(training, static_cast<double>(at) / (strengths.size() + 1));
        aucs.at(at) =
            meritOf(Layout::Linear, regression(split.training, scale, strengths.at(at), training),
                    split.validation)
                .auc;
    }
    const auto best = static_cast<std::size_t>(std::ranges::max_element(aucs) - aucs.begin());
    return regression(samples, scale, strengths.at(best), training);
}

int epochsOf(Layout layout) {
    if (layout == Layout::Cortex) {
        return 10;
    }
    return layout == Layout::InnerExpert ? 20 : 15;
}

/// Of all its epochs, the one that did best on the validation samples, or else the last.
Learnt descend(Layout layout, Split split, const Learnt& scale, const Training& training,
               std::mt19937_64& random) {
    const Loss loss(split.training);
    Parameters parameters(training.seed);
    const Samples first = Samples(split.training).first(1);
    logitsOf(layout, parameters, rowsOf(first, scale), first);
    torch::optim::AdamW optimiser(parameters.all(), torch::optim::AdamWOptions(1e-3).weight_decay(
                                                        layout == Layout::Span ? 1e-4 : 1e-2));
    const int epochs = epochsOf(layout);
    const std::size_t count = split.training.size();
    Learnt best;
    double highest = -1;
    for (int epoch = 0; epoch < epochs; ++epoch) {
        shuffle(split.training, random);
        for (std::size_t at = 0; at < count; at += batchSize) {
            report(training,
                   (epoch + static_cast<double>(at) / static_cast<double>(count)) / epochs);
            const Samples batch =
                Samples(split.training).subspan(at, std::min(batchSize, count - at));
            const at::Tensor labels = labelsOf(batch);
            optimiser.zero_grad();
            loss(logitsOf(layout, parameters, rowsOf(batch, scale), batch), labels)
                .div(labels.size(0))
                .backward();
            torch::nn::utils::clip_grad_norm_(parameters.all(), 1);
            optimiser.step();
        }
        Learnt learnt = parameters.copy();
        learnt.insert(scale.begin(), scale.end());
        const Merit merit =
            split.validation.empty() ? Merit() : meritOf(layout, learnt, split.validation);
        if (const double value = layout == Layout::Span ? merit.f1 : merit.auc; value >= highest) {
            highest = value;
            best = std::move(learnt);
            best[thresholdName] = {1, 1, {merit.threshold}};
        }
    }
    return best;
}

} // namespace

Learnt train(const Recipe& recipe, Samples samples, const Training& training) {
    if (!hasBothKinds(samples)) {
        throw Error("The answers to learn from are all of one kind.",
                    "Label more cases, until there are both correct and hallucinated ones.");
    }
    const engine::OneThread alone;
    Learnt scale;
    if (recipe.standardises) {
        scale[scaleName] = scaleOf(samples);
    }
    std::mt19937_64 random(training.seed);
    // CORTEX's paper trains for a fixed time.
    const Split split = recipe.layout == Layout::Cortex
                            ? Split{SampleList(samples.begin(), samples.end())}
                            : splitOf(samples, random);
    return recipe.layout == Layout::Linear ? bestRegression(samples, split, scale, training)
                                           : descend(recipe.layout, split, scale, training, random);
}

std::vector<std::vector<float>> marksOf(Layout layout, const Learnt& learnt, Samples samples) {
    const engine::OneThread alone;
    const at::NoGradGuard frozen;
    Parameters parameters(learnt);
    std::vector<std::vector<float>> marks;
    marks.reserve(samples.size());
    for (std::size_t at = 0; at < samples.size(); at += batchSize) {
        const Samples batch = samples.subspan(at, std::min(batchSize, samples.size() - at));
        const at::Tensor logits =
            logitsOf(layout, parameters, rowsOf(batch, learnt), batch).contiguous();
        if (!logits.isfinite().all().item<bool>()) {
            throw Error("The detector gave a value that is not a finite number.",
                        "Train it again.");
        }
        const auto* next = logits.const_data_ptr<float>();
        for (const Sample* sample : batch) {
            marks.emplace_back(next, next + sample->rows.rows);
            next += sample->rows.rows;
        }
    }
    return marks;
}

float thresholdIn(const Learnt& learnt) {
    const auto found = learnt.find(thresholdName);
    return found == learnt.end() || found->second.numbers.empty() ? 0 : found->second.numbers[0];
}

std::vector<const Sample*> pointersTo(std::span<const Sample> samples) {
    SampleList pointers(samples.size());
    std::ranges::transform(samples, pointers.begin(), [](const Sample& sample) { return &sample; });
    return pointers;
}

} // namespace cebag::networks
