#include "app/cli/method_options.h"

#include "app/cli/terminal.h"
#include "core/text/unicode.h"

#include <charconv>
#include <format>
#include <ranges>

namespace cebag::cli {

Option nliOption(std::string& target) {
    return {"--nli", "MODEL", std::format("The NLI model; default {}", usualNliModel), &target};
}

Option embedderOption(std::string& target) {
    return {"--embedder", "MODEL", std::format("The sentence model; default {}", usualEmbedder),
            &target};
}

Option libraryOption(std::string& target) {
    return {"--kb", "PATH", "The audit's library of PDF, Markdown, text or JSONL, or none",
            &target};
}

Option spanOption(std::string& target) {
    return {"--span", "F", "A trained span detector, in place of the built-in one", &target};
}

std::vector<Option> MethodOptions::labelOptions() {
    return {{"--labeller", "L",
             "auto (the default), match, nli, judge, judge_words, green, import or none",
             &methods_.labeller},
            {"--labeller-file", "F", "The table of labels for import; GREEN's utils.py for green",
             &methods_.labellerFile},
            nliOption(methods_.nli),
            {"--judge", "MODEL", "The chat model for judge or green", &methods_.judge}};
}

std::vector<Option> MethodOptions::detectorOptions() {
    return {{"--detectors", "A,B",
             "Their names; all, of whole answers; tokens, from traces. Default: the cheap ones",
             &detectors_},
            {"--draws", "N", "For se, radflag and vase, of each kind; default 10", &methods_.draws},
            {"--seed", "N", "Of the draws; default 0", &seed_},
            embedderOption(methods_.embedder),
            libraryOption(methods_.library),
            spanOption(methods_.span),
            {"--guide", "F", "Answer with a trained reweigh or uniprobe_stream", &methods_.guide}};
}

Methods MethodOptions::methods(const Registry& registry, bool forRun) const {
    Methods chosen = methods_;
    chosen.labeller = caseFolded(chosen.labeller);
    for (const std::string& name : commaSeparated(caseFolded(detectors_))) {
        if (name != "all") {
            chosen.detectors.push_back(name);
            continue;
        }
        for (const DetectorInfo& info : registry.detectorInfos()) {
            if (!info.needs.marks()) {
                chosen.detectors.push_back(info.name);
            }
        }
    }
    chosen.seed = wholeNumber(seed_);
    if (!seed_.empty() && !chosen.seed) {
        throw UsageError(std::format("The seed '{}' is not a whole number.", seed_),
                         "Give one from 0 to 2147483647.");
    }
    try {
        requireKnown(chosen, registry);
        if (!forRun && !chosen.labeller.empty() && chosen.labeller != noLabeller) {
            registry.labeller(chosen.labeller);
        }
    } catch (const Error& error) {
        throw UsageError(error.cause(), error.nextStep());
    }
    return chosen;
}

Workshop workshopOf(const Registry& registry, const ModelOptions& models, bool runsHere) {
    return {registry,
            ImageIndex::standard(),
            [registry, &models, runsHere](const std::string& model) {
                return models.find(model, registry, runsHere);
            },
            [meter = std::make_shared<Meter>()](std::size_t done, std::size_t total) {
                // A few are read before anyone could read about it.
                if (total >= 100) {
                    meter->show(done, total, std::format("Image {} of {} read", done, total));
                }
            },
            [](const Error& error) { printNote(error.cause() + " Its cases count as failed."); },
            {},
            runsHere ? models.engine() : engine::Options(),
            [meter = std::shared_ptr<Meter>(),
             embedding = false](const IndexProgress& progress) mutable {
                if (!meter || std::exchange(embedding, progress.embedding) != progress.embedding) {
                    meter = std::make_shared<Meter>();
                }
                if (progress.total >= 100) {
                    meter->show(progress.done, progress.total, progress.describe());
                }
            },
            [](const Error& error) { printNote("Skipped: " + std::string(error.what())); }};
}

void finish(Runner& runner, const std::function<Model*()>& model) {
    Meter meter;
    while (!runner.done()) {
        runner.step(runner.needsModel() ? model() : nullptr, {});
        const RunProgress progress = runner.progress();
        meter.show(progress.done, progress.total, progress.describe());
    }
}

std::vector<std::string> commaSeparated(const std::string& text) {
    std::vector<std::string> parts;
    for (const auto part : std::views::split(text, ',')) {
        parts.push_back(trimmed(std::string_view(part.begin(), part.end())));
    }
    std::erase(parts, "");
    return parts;
}

std::optional<int> wholeNumber(std::string_view text) {
    int number = -1;
    const char* const end = std::to_address(text.end());
    const bool whole = std::from_chars(std::to_address(text.begin()), end, number).ptr == end;
    return whole && number >= 0 ? std::optional(number) : std::nullopt;
}

} // namespace cebag::cli
