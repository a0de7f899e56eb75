#include "core/risk/signals.h"

#include "core/domain/batched.h"
#include "core/text/sentences.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <map>
#include <numeric>

namespace cebag {

namespace {

constexpr int chunkLength = 1200;
constexpr float sameMeaning = 0.5F;

/// A query's texts, cut up once.
struct Parts {
    const SignalQuery* query = nullptr;
    std::vector<std::string> answer;
    std::vector<std::vector<std::string>> draws;
    std::vector<std::vector<std::string>> drawWords;
    std::vector<std::string> chunks;

    TextPair pairOf(std::size_t premise, std::size_t hypothesis) const {
        return {query->question + ' ' + query->draws[premise].text,
                query->question + ' ' + query->draws[hypothesis].text};
    }

    /// Each earlier and later draw whose words differ.
    std::vector<std::array<std::size_t, 2>> rivals() const {
        std::vector<std::array<std::size_t, 2>> pairs;
        for (std::size_t later = 0; later < draws.size(); ++later) {
            for (std::size_t first = 0; first < later; ++first) {
                if (drawWords[first] != drawWords[later]) {
                    pairs.push_back({first, later});
                }
            }
        }
        return pairs;
    }
};

Parts partsOf(const SignalQuery& query) {
    Parts parts{.query = &query,
                .answer = sentencesOf(query.answer),
                .chunks = chunksOf(query.passage, chunkLength)};
    for (const Draw& draw : query.draws) {
        parts.draws.push_back(sentencesOf(draw.text));
        parts.drawWords.push_back(foldedWordsOf(draw.text));
    }
    return parts;
}

void want(const Parts& parts, Embeddings& embeddings, Entailments& verdicts) {
    for (const std::string& sentence : parts.answer) {
        embeddings.want(sentence);
        for (const std::string& chunk : parts.chunks) {
            verdicts.want({chunk, sentence});
        }
    }
    for (const std::vector<std::string>& draw : parts.draws) {
        for (const std::string& sentence : draw) {
            embeddings.want(sentence);
        }
    }
    for (const auto [first, later] : parts.rivals()) {
        verdicts.want(parts.pairOf(first, later));
    }
}

void requireTexts(const Parts& parts, bool draws) {
    if (parts.answer.empty()) {
        throw Error("The answer is empty.", "Ask again.");
    }
    if (draws && parts.draws.empty()) {
        throw Error("The further answers could not be drawn.", "Shorten the question.");
    }
}

double disagreementOf(const Parts& parts, const Embeddings& embeddings) {
    requireTexts(parts, true);
    double sum = 0;
    for (const std::string& sentence : parts.answer) {
        const Embedding& own = embeddings[sentence].value();
        for (const std::vector<std::string>& draw : parts.draws) {
            // An empty draw has nothing in common with it.
            double best = draw.empty() ? 0 : -1;
            for (const std::string& other : draw) {
                best = std::max(best, std::inner_product(own.begin(), own.end(),
                                                         embeddings[other].value().begin(), 0.0));
            }
            sum += best;
        }
    }
    return std::clamp(1 - sum / static_cast<double>(parts.answer.size() * parts.draws.size()), 0.0,
                      1.0);
}

double semanticEntropyOf(const Parts& parts, const Entailments& verdicts) {
    requireTexts(parts, true);
    const auto entails = [&](std::size_t premise, std::size_t hypothesis) {
        return verdicts[parts.pairOf(premise, hypothesis)].value().entailment >= sameMeaning;
    };
    const auto logpOf = [](const Draw& draw) {
        return draw.logp.value_or(std::numeric_limits<double>::lowest());
    };
    const std::vector<Draw>& draws = parts.query->draws;
    const double likeliest = logpOf(std::ranges::max(draws, {}, logpOf));
    std::map<std::size_t, double> masses; // By each cluster's first member.
    double total = 0;
    for (std::size_t draw = 0; draw < draws.size(); ++draw) {
        const auto cluster = std::ranges::find_if(masses, [&](const auto& known) {
            return parts.drawWords[known.first] == parts.drawWords[draw] ||
                   (entails(known.first, draw) && entails(draw, known.first));
        });
        const double mass = std::exp(logpOf(draws[draw]) - likeliest);
        masses[cluster == masses.end() ? draw : cluster->first] += mass;
        total += mass;
    }
    double entropy = 0;
    for (const auto& [first, mass] : masses) {
        entropy += mass > 0 ? mass / total * (std::log(total) - std::log(mass)) : 0;
    }
    return entropy;
}

double supportOf(const Parts& parts, const Entailments& verdicts) {
    requireTexts(parts, false);
    double sum = 0;
    for (const std::string& sentence : parts.answer) {
        double best = -1;
        for (const std::string& chunk : parts.chunks) {
            const Entailment& verdict = verdicts[{chunk, sentence}].value();
            best = std::max<double>(best, verdict.entailment - verdict.contradiction);
        }
        sum += best;
    }
    return sum / static_cast<double>(parts.answer.size());
}

} // namespace

std::vector<Signals> signalsOf(std::span<const SignalQuery> queries, Services& services,
                               const std::stop_token& stop) {
    Embeddings embeddings;
    Entailments verdicts;
    std::vector<Parts> all;
    for (const SignalQuery& query : queries) {
        want(all.emplace_back(partsOf(query)), embeddings, verdicts);
    }
    embeddings.fetch(services, stop);
    verdicts.fetch(services, stop);
    // The other way round matters only where the first holds.
    for (const Parts& parts : all) {
        for (const auto [first, later] : parts.rivals()) {
            const Result<Entailment>& forth = verdicts[parts.pairOf(first, later)];
            if (forth.ok() && forth.value().entailment >= sameMeaning) {
                verdicts.want(parts.pairOf(later, first));
            }
        }
    }
    verdicts.fetch(services, stop);

    std::vector<Signals> found;
    for (const Parts& parts : all) {
        Signals& signals = found.emplace_back(Signals{.hasPassage = !parts.chunks.empty()});
        const auto measured = [&](const auto& measure) -> std::optional<double> {
            try {
                return measure();
            } catch (const Error& error) {
                signals.failure = error.cause();
                return std::nullopt;
            }
        };
        signals.disagreement = measured([&] { return disagreementOf(parts, embeddings); });
        signals.semanticEntropy = measured([&] { return semanticEntropyOf(parts, verdicts); });
        if (signals.hasPassage) {
            signals.support = measured([&] { return supportOf(parts, verdicts); });
        }
    }
    return found;
}

} // namespace cebag
