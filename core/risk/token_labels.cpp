#include "core/risk/token_labels.h"

#include "core/digest/digest.h"
#include "core/risk/folds.h"
#include "core/stats/cebag.h"

#include <algorithm>
#include <format>
#include <limits>
#include <numeric>

namespace cebag {

namespace {

constexpr float unknownLabel = std::numeric_limits<float>::quiet_NaN();

/// Which parts of a hallucinated answer are wrong.
struct Blame {
    const char* source = nullptr; ///< Null if nothing says.
    std::map<TextSpan, bool> wrong;
    float rest = unknownLabel;
};

Blame blameIn(const Trial& trial, const RunHeader& header) {
    std::array<Blame, 3> blames{{{"a reviewer's marks", trial.claimReviews},
                                 {"labelled spans", {}, 0},
                                 {"the audit's verdicts"}}};
    if (const Label* label = labellersLabel(header, trial)) {
        for (const TextSpan& span : label->spans) {
            blames[1].wrong[span] = true;
        }
    }
    if (const Audit* audit = auditIn(trial)) {
        for (const Claim& claim : audit->claims) {
            if (claim.verdict == ClaimVerdict::Supported ||
                claim.verdict == ClaimVerdict::Contradicted) {
                blames[2].wrong[claim.span] |= claim.verdict == ClaimVerdict::Contradicted;
            }
        }
    }
    const auto* const found = std::ranges::find_if(blames, [](const Blame& blame) {
        return std::ranges::any_of(blame.wrong, [](const auto& part) { return part.second; });
    });
    return found == blames.end() ? Blame() : *found;
}

std::vector<float> labelsUnder(const Blame& blame, const Evidence& evidence) {
    std::vector<float> labels;
    for (const TextSpan& token : tokenSpansOf(evidence)) {
        float& label = labels.emplace_back(token.size() == 0 ? unknownLabel : blame.rest);
        for (const auto& [span, wrong] : blame.wrong) {
            if (span.overlaps(token) && label != 1) {
                label = wrong ? 1 : 0;
            }
        }
    }
    return labels;
}

std::string sentenceOn(const std::map<std::string, std::size_t>& sources, std::size_t wrong) {
    std::string list;
    for (const auto& [source, count] : sources) {
        list += std::format("{}{} ({})", list.empty() ? "" : ", ", source, count);
    }
    return std::format("It learnt which tokens are wrong from {} of the {} hallucinated answers.",
                       list, wrong);
}

} // namespace

std::optional<Traced> tracedOf(const Evidence& evidence, const Trace* trace, const Taps& taps) {
    if (trace == nullptr || lackOfAnswer(evidence) || std::ranges::any_of(taps, [&](Tap tap) {
            return !trace->contains(tap) || trace->at(tap).rows == 0;
        })) {
        return std::nullopt;
    }
    Traced traced{trace};
    for (const AnswerToken& token : afterThoughts(evidence.tokens)) {
        traced.tokens.push_back({token.id, token.logp, token.entropy});
    }
    return traced;
}

Syllabus syllabusOf(const Run& run, const Taps& taps) {
    std::vector<std::size_t> all(run.trials.size());
    std::iota(all.begin(), all.end(), 0);
    const std::vector<std::uint32_t> groups = groupNumbers(run, all);
    std::ranges::sort(all, {},
                      [&](std::size_t i) -> const std::string& { return run.trials[i].id; });

    Syllabus syllabus;
    std::vector<Blame> blames;
    std::map<std::string, std::size_t> sources;
    std::size_t wrong = 0;
    std::size_t blamed = 0;
    for (const std::size_t i : all) {
        const Trial& trial = run.trials[i];
        std::optional<Traced> traced =
            trial.seen ? tracedOf(trial.seen->evidence, trial.seen->trace.get(), taps)
                       : std::nullopt;
        if (!traced) {
            continue;
        }
        const std::optional<bool> label = labelOf(run.header, trial).value_or(Label()).hallucinated;
        syllabus.specimens.push_back(
            {i, {std::move(*traced), {}, label == true, groups[i]}, label.has_value()});
        blames.push_back(label == true ? blameIn(trial, run.header) : Blame());
        wrong += label == true ? 1 : 0;
        if (blames.back().source != nullptr) {
            ++sources[blames.back().source];
            ++blamed;
        }
    }
    syllabus.byToken = blamed > 0 && 2 * blamed >= wrong;

    Digest digest;
    for (std::size_t at = 0; TokenSpecimen& specimen : syllabus.specimens) {
        const Trial& trial = run.trials[specimen.trial];
        const Blame& blame = blames[at++];
        TokenDetector::Example& example = specimen.example;
        if (syllabus.byToken && example.hallucinated) {
            specimen.teaches = blame.source != nullptr;
            example.labels = labelsUnder(blame, trial.seen->evidence);
        } else {
            example.labels.assign(example.tokens.size(), example.hallucinated ? 1 : 0);
        }
        digest.add(std::format("{} {} {}", trial.id, example.group, specimen.teaches));
        digest.add(example.labels);
    }
    syllabus.fitting = {digest.finish(),
                        syllabus.byToken
                            ? sentenceOn(sources, wrong)
                            : "It learnt from answer labels only, so a token's mark says that its "
                              "answer is wrong, and not that the token is."};
    return syllabus;
}

bool lacksFitting(const Run& run, const DetectorInfo& detector) {
    if (detector.needs.taps.empty() || run.header.imported || run.header.shard.count > 1) {
        return false;
    }
    const auto stored = run.header.fittings.find(detector.name);
    return stored == run.header.fittings.end() ||
           stored->second != syllabusOf(run, detector.needs.taps).fitting;
}

} // namespace cebag
