#include "core/networks/layouts.h"

#include "core/networks/recurrence.h"

#include <ATen/ops/cat.h>
#include <ATen/ops/gelu.h>
#include <ATen/ops/layer_norm.h>
#include <ATen/ops/scaled_dot_product_attention.h>
#include <ATen/ops/tensor.h>
#include <ATen/ops/zeros.h>

#include <algorithm>
#include <format>

namespace cebag::networks {

namespace {

constexpr Count graphWidth = 32;
constexpr auto patchRows = static_cast<Count>(patchCount);
constexpr auto valueWidth = static_cast<Count>(nodeWidth);

std::vector<Count> lengthsOf(std::span<const Sample* const> samples) {
    std::vector<Count> lengths(samples.size());
    std::ranges::transform(samples, lengths.begin(), [](const Sample* sample) {
        return static_cast<Count>(sample->rows.rows);
    });
    return lengths;
}

at::Tensor perceptron(Parameters& parameters, at::Tensor rows,
                      std::initializer_list<Count> widths) {
    for (const Count width : widths) {
        rows = parameters.dropout(
            parameters.linear(std::format("hidden{}", width), rows, width).relu());
    }
    return rows;
}

at::Tensor recurrent(Parameters& parameters, const at::Tensor& rows, const Packing& packing) {
    constexpr Count units = 64;
    const at::Tensor lower = parameters.dropout(gru(parameters, "gru0", rows, packing, units, 2));
    const at::Tensor upper = gru(parameters, "gru1", lower, packing, units, 2);
    return at::gelu(parameters.linear("head", upper, units));
}

/// The samples' graphs, padded with nodes that have no edges.
struct Graphs {
    explicit Graphs(std::span<const Sample* const> samples) {
        const Count count = std::ssize(samples);
        const Count longest = std::ranges::max(lengthsOf(samples));
        Count mostWords = 0;
        for (const Sample* sample : samples) {
            mostWords = std::max(mostWords, static_cast<Count>(sample->words.rows));
        }
        patches = at::zeros({count, patchRows, valueWidth});
        words = at::zeros({count, mostWords, valueWidth});
        edges = {at::zeros({count, longest, patchRows}), at::zeros({count, longest, mostWords}),
                 at::zeros({count, longest, longest})};
        std::vector<Count> used;
        for (Count at = 0; const Sample* sample : samples) {
            const auto tokens = static_cast<Count>(sample->rows.rows);
            const auto wordCount = static_cast<Count>(sample->words.rows);
            if (sample->patches.rows != patchCount || sample->patches.columns != nodeWidth ||
                sample->words.columns != nodeWidth || sample->edges.rows != sample->rows.rows ||
                std::cmp_not_equal(sample->edges.columns, patchRows + wordCount + tokens)) {
                throw misfit();
            }
            patches[at].copy_(tensorOf(sample->patches));
            words[at].narrow(0, 0, wordCount).copy_(tensorOf(sample->words));
            const auto parts =
                tensorOf(sample->edges).split_with_sizes({patchRows, wordCount, tokens}, 1);
            for (std::size_t kind = 0; kind < edges.size(); ++kind) {
                edges.at(kind)[at]
                    .narrow(0, 0, tokens)
                    .narrow(1, 0, parts[kind].size(1))
                    .copy_(parts[kind]);
            }
            for (Count token = 0; token < tokens; ++token) {
                used.push_back(at * longest + token);
            }
            ++at;
        }
        slots = at::tensor(at::ArrayRef(used));
    }

    at::Tensor padded(const at::Tensor& rows) const {
        const at::Tensor& own = edges[2];
        return at::zeros({own.size(0) * own.size(1), rows.size(1)})
            .index_copy(0, slots, rows)
            .unflatten(0, {own.size(0), -1});
    }
    at::Tensor packed(const at::Tensor& tokens) const {
        return tokens.flatten(0, 1).index_select(0, slots);
    }

    at::Tensor patches;
    at::Tensor words;
    std::array<at::Tensor, 3> edges; ///< From each token to the patches, the words and the tokens.
    at::Tensor slots;                ///< Of the rows, among the padded ones.
};

at::Tensor layerNormed(const at::Tensor& nodes) {
    return at::layer_norm(nodes, {nodes.size(-1)});
}

/// The mean of the nodes, weighted by each row's edges.
at::Tensor heardFrom(const at::Tensor& nodes, const at::Tensor& edges) {
    return edges.div(edges.sum(2, true).add(1e-12)).bmm(nodes);
}

at::Tensor transformed(Parameters& parameters, const std::string& name, const at::Tensor& patches) {
    const auto parts = parameters.linear(name + ".attention", layerNormed(patches), 3 * graphWidth)
                           .unsqueeze(1)
                           .chunk(3, 3);
    const at::Tensor drawn =
        at::scaled_dot_product_attention(parts[0], parts[1], parts[2]).squeeze(1);
    const at::Tensor mixed = patches.add(parameters.linear(name + ".mix", drawn, graphWidth));
    const at::Tensor wide =
        at::gelu(parameters.linear(name + ".up", layerNormed(mixed), 2 * graphWidth));
    return mixed.add(parameters.linear(name + ".down", wide, graphWidth));
}

at::Tensor overGraphs(Parameters& parameters, const at::Tensor& rows,
                      std::span<const Sample* const> samples, bool causal) {
    const Graphs graphs(samples);
    const Packing packing(lengthsOf(samples));
    const auto& [toPatches, toWords, toTokens] = graphs.edges;
    const auto mapped = [&](const std::string& name, const at::Tensor& nodes) {
        return parameters.linear(name, nodes, graphWidth);
    };
    const at::Tensor masses = graphs.packed(
        at::cat({toPatches.sum(2, true), toWords.sum(2, true), toTokens.sum(2, true)}, 2));
    at::Tensor tokens =
        mapped("tokens", at::cat({parameters.dropout(rows), masses.add(1e-4).log()}, 1));
    at::Tensor patches = mapped("patches", layerNormed(graphs.patches));
    patches = patches.add(parameters.get("places", patchRows, graphWidth, 0.1));
    at::Tensor words = mapped("words", layerNormed(graphs.words));
    for (const std::string block : {"block0", "block1"}) {
        const at::Tensor own = graphs.padded(layerNormed(tokens));
        if (!causal) {
            patches = patches.add(mapped(block + ".to_patches", heardFrom(own, toPatches.mT())));
            words = words.add(mapped(block + ".to_words", heardFrom(own, toWords.mT())));
        }
        patches = transformed(parameters, block, patches);
        const at::Tensor heard = graphs.packed(at::cat(
            {heardFrom(patches, toPatches), heardFrom(words, toWords), heardFrom(own, toTokens)},
            2));
        tokens = tokens.add(parameters.dropout(at::gelu(mapped(block + ".to_tokens", heard))));
        const Count directions = causal ? 1 : 2;
        tokens = tokens.add(gru(parameters, block + ".gru", layerNormed(tokens), packing,
                                graphWidth / directions, directions));
    }
    return layerNormed(tokens);
}

} // namespace

at::Tensor logitsOf(Layout layout, Parameters& parameters, const at::Tensor& rows,
                    std::span<const Sample* const> samples) {
    at::Tensor last = rows;
    if (layout == Layout::Cortex) {
        last = perceptron(parameters, rows, {256, 128});
    } else if (layout == Layout::InnerExpert) {
        last = perceptron(parameters, rows, {128});
    } else if (layout == Layout::Span) {
        last = recurrent(parameters, rows, Packing(lengthsOf(samples)));
    } else if (layout != Layout::Linear) {
        last = overGraphs(parameters, rows, samples, layout == Layout::CausalGraph);
    }
    return parameters.linear("out", last, 1).squeeze(1);
}

} // namespace cebag::networks
