#include "core/networks/networks.h"
#include "plugins/detectors/detectors.h"
#include "plugins/detectors/smoothing.h"

#include <numeric>

namespace cebag::detectors {

namespace {

using networks::Layout;
using networks::Sample;

constexpr const char* byTokenName = "by_token";

/// A network on the rows of its first tap.
class OnTrace : public TokenDetector {
public:
    OnTrace(DetectorInfo info, Layout layout) : info_(std::move(info)), layout_(layout) {}

    DetectorInfo info() const override { return info_; }

    Learnt fit(std::span<const Example> examples, const Training& training) const override {
        std::vector<Sample> samples;
        samples.reserve(examples.size());
        for (const Example& example : examples) {
            samples.push_back(sampleOf(example));
            samples.back().labels = example.labels;
            samples.back().group = example.group;
        }
        Learnt learnt = networks::train({layout_}, networks::pointersTo(samples), training);
        if (training.byToken) {
            learnt[byTokenName] = {1, 1, {1}};
        }
        return learnt;
    }

    std::vector<Marks> mark(const Learnt& learnt, std::span<const Traced> answers) const override {
        std::vector<Marks> all;
        all.reserve(answers.size());
        // Each alone, so that not a bit of its marks depends on the others.
        for (const Traced& answer : answers) {
            const Sample sample = sampleOf(answer);
            const std::vector<float> raw = marksOf(layout_, learnt, std::array{&sample}).front();
            const bool byToken = learnt.contains(byTokenName);
            if (layout_ == Layout::Cortex) {
                // Where each token judges the whole answer, the chain would count that many times.
                all.push_back(
                    {std::ranges::max(smoothed(raw, 0.93)), byToken ? smoothed(raw, 0.993) : raw});
            } else if (byToken) {
                all.push_back({std::ranges::max(raw), raw});
            } else {
                // Every token was taught to judge the whole answer.
                all.push_back(
                    {std::reduce(raw.begin(), raw.end(), 0.0) / static_cast<double>(raw.size()),
                     raw});
            }
        }
        return all;
    }

private:
    Sample sampleOf(const Traced& answer) const {
        const Trace& trace = *answer.trace;
        const Array tapped = widened(trace.at(*info_.needs.taps.begin()));
        if (tapped.rows != answer.tokens.size()) {
            throw networks::misfit();
        }
        const bool graph = layout_ == Layout::Graph || layout_ == Layout::CausalGraph;
        Sample sample;
        for (std::size_t at = 0; at < tapped.rows; ++at) {
            std::vector<float> row(tapped.row(at).begin(), tapped.row(at).end());
            if (graph) {
                row.push_back(answer.tokens[at].logp);
            }
            if (graph || layout_ == Layout::InnerExpert) {
                row.push_back(answer.tokens[at].entropy);
            }
            sample.rows.addRow(row);
        }
        if (graph) {
            sample.patches = widened(trace.at(Tap::Patches));
            sample.words = widened(trace.at(Tap::Words));
            sample.edges = widened(trace.at(Tap::Edges));
        }
        return sample;
    }

    DetectorInfo info_;
    Layout layout_;
};

} // namespace

TokenDetectors internalStates() {
    const auto make = [](Layout layout, const char* name, const char* title, const char* summary,
                         const Taps& taps, const char* method) {
        return std::make_shared<const OnTrace>(
            DetectorInfo{name, title, summary, {.taps = taps}, false, method}, layout);
    };
    const Taps graph{Tap::Nodes, Tap::Patches, Tap::Words, Tap::Edges};
    return {
        make(Layout::Cortex, "cortex", "CORTEX",
             "Learnt from how the image shifts each token's last hidden state.", {Tap::Shift},
             "It follows Furumai, Haruta, Matsumoto and Kamisaka, with the last layer's "
             "attention averaged over its heads."),
        make(Layout::Linear, "role_break", "Role-Break",
             "Learnt from how each head shares its attention between system text, image, "
             "question and answer.",
             {Tap::Roles}, "It follows a third party's notes on Wang et al., arXiv:2607.29412."),
        dScore(),
        make(Layout::InnerExpert, "inner_expert", "InnerExpert",
             "Learnt from how a mixture of experts routes each token.", {Tap::Routing},
             "It follows the abstract and a version of the code of Fonseca, Rodrigues and Romano."),
        make(Layout::Graph, "uniprobe", "UniProbe",
             "Learnt from the graph of attention between image patches, question and answer.",
             graph, "It is our own network after the abstract of Samuel et al., arXiv:2608.10835."),
        make(Layout::CausalGraph, "uniprobe_stream", "UniProbe stream",
             "UniProbe with no look at later tokens, so that it can guide decoding.", graph,
             "It is UniProbe's network with messages and recurrence in one direction.")};
}

} // namespace cebag::detectors
