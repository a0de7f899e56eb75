#include "core/report/methods.h"

#include "core/report/scores.h"
#include "core/report/wording.h"

#include <algorithm>
#include <format>

namespace cebag {

namespace {

using Sentences = std::vector<std::string>;

constexpr const char* paper =
    "Asadi, Nedaee, O'Sullivan, Ashley and Adeli, \"Deterministic Hallucination Detection in "
    "Medical VQA via Confidence-Evidence Bayesian Gain\", arXiv:2603.21693";

bool shows(const Report& report, std::initializer_list<const char*> names) {
    return std::ranges::any_of(names, [&](const char* name) {
        const DetectorReport* detector = report.find(name);
        return detector != nullptr && detector->missing.empty();
    });
}

void describeAnswers(Sentences& text, const Run& run) {
    const RunHeader& header = run.header;
    const std::string cases = std::format(
        "{}{} of {}", counted(run.trials.size(), "case"),
        header.mode == "open" || header.mode == "closed" ? " with " + header.mode + " questions"
                                                         : "",
        header.dataset.empty() ? "an unnamed dataset" : header.dataset);
    const std::string model =
        modelLabelOf(header) + (header.revision.empty() ? "" : " at revision " + header.revision);
    const std::string protocol =
        header.protocol.empty() ? "" : " under the protocol \"" + header.protocol + '"';
    if (header.imported) {
        text.push_back(std::format("We imported {}, answered elsewhere by {}.", cases, model));
    } else if (std::ranges::any_of(
                   run.trials, [](const Trial& trial) { return trial.givenAnswer.has_value(); })) {
        text.push_back(std::format("We scored answers that were given for {} with {}{}.", cases,
                                   model, protocol));
    } else {
        text.push_back(std::format("We put {} to {}{}.", cases, model, protocol));
    }
    if (header.shard.count > 1) {
        text.push_back(std::format("These are only a part of the run: shard {}/{}.",
                                   header.shard.index, header.shard.count));
    }
    std::string settings;
    for (const auto& [name, value] : header.settings) {
        const bool quoted = value.empty() || value.find_first_of(" ;\n") != std::string::npos;
        settings += std::format("{0}{1} {3}{2}{3}", settings.empty() ? "" : "; ", name, value,
                                quoted ? "\"" : "");
    }
    if (!settings.empty()) {
        text.push_back("The settings were: " + settings + '.');
    }
}

/// What the paper leaves open. Scores made elsewhere may have settled it otherwise.
void describeChoices(Sentences& text, const Report& report) {
    const auto endIs = [&](bool scored) {
        return std::ranges::any_of(report.run->trials, [&](const Trial& trial) {
            return trial.seen && !trial.seen->evidence.tokens.empty() &&
                   trial.seen->evidence.tokens.back().stop &&
                   trial.seen->evidence.tokens.back().scored == scored;
        });
    };
    Sentences choices{"natural logarithms of the raw logits' softmax"};
    if (shows(report, {"cebag", "sigma_only", "cebag_tuned"})) {
        choices.emplace_back("the divisor L in σ");
    }
    if (shows(report, {"cebag", "e_only", "cebag_tuned"})) {
        choices.emplace_back("a pass with no image that keeps the rest of the prompt");
    }
    if (endIs(true) != endIs(false)) {
        choices.emplace_back(endIs(true) ? "scoring the token that ends the answer"
                                         : "not scoring the token that ends the answer");
    }
    if (shows(report, {"avg_prob", "max_prob", "avg_ent", "max_ent"})) {
        choices.emplace_back("the definitions of the token baselines");
    }
    text.push_back("Our own choices, where the paper's description leaves them open, were " +
                   listed(choices) + '.');
}

void describeDetectors(Sentences& text, const Report& report) {
    Sentences titles;
    Sentences outside;
    for (const DetectorReport& detector : report.detectors) {
        if (detector.missing.empty()) {
            (detector.needs ? titles : outside).push_back(detector.title);
        }
    }
    if (!titles.empty()) {
        text.push_back("Answers were ranked by " + listed(titles) + '.');
    }
    if (!outside.empty()) {
        text.push_back("Scores computed elsewhere, higher for more suspect, were taken for " +
                       listed(outside) + '.');
    }
    text.push_back(
        shows(report, {"cebag", "sigma_only", "e_only", "cebag_tuned"})
            ? std::format("CEBaG ({}) is σ × (1 + E), where σ is the standard deviation of the "
                          "log-probabilities of the answer's L tokens, and E is the absolute "
                          "difference between their sums with and without the image, divided by L.",
                          paper)
            : std::format("The evaluation follows {}.", paper));
    if (std::ranges::any_of(report.run->trials, [](const Trial& trial) {
            return trial.imageIds.empty() && !trial.passageId.empty();
        })) {
        text.emplace_back(
            "Where a case had no image, its text of evidence took the image's place.");
    }
    if (report.run->header.imported) {
        text.emplace_back("Any scores and log-probabilities in the imported files were taken as "
                          "given.");
    } else if (!titles.empty()) {
        describeChoices(text, report);
    }
    for (const DetectorReport& detector : report.detectors) {
        if (!detector.fitted || !detector.missing.empty()) {
            continue;
        }
        text.push_back(std::format("{} was scored out of fold, in {} folds by {}.", detector.title,
                                   foldCount, unitOf(report.run->header.groupedBy)));
        if (!detector.method.empty()) {
            text.push_back(detector.method);
        }
    }
}

void describeLabels(Sentences& text, const Report& report) {
    const std::optional<Labelling>& labelling = report.run->header.labelling;
    const bool reviewed = report.agreement.reviewed > 0;
    if (!labelling) {
        text.push_back(reviewed ? std::format("Labels came only from a review of {}.",
                                              counted(report.agreement.reviewed, "answer"))
                                : "No answer was labelled.");
        return;
    }
    text.push_back(report.labellerSummary.empty()
                       ? std::format("Labels came from \"{}\".", labelling->title)
                       : std::format("Labels came from the labeller \"{}\". {}", labelling->title,
                                     report.labellerSummary));
    if (!report.labellerSummary.empty() && labelling->labeller != "green" &&
        labelling->labeller != "import") {
        text.emplace_back("The paper labels with GREEN, so its figures do not compare with these.");
    }
    text.push_back(reviewed ? "A reviewer's label overrode it: " + describe(report.agreement)
                            : "No label was reviewed in the workbench.");
}

void describeStatistics(Sentences& text, const Report& report) {
    const std::string unit = unitOf(report.run->header.groupedBy);
    text.push_back("All detectors were judged on the same cases: " +
                   describe(report.counts, report.run->header.groupedBy));
    if (!report.undefined.empty()) {
        text.emplace_back("These cases give no AUC.");
        return;
    }
    text.emplace_back(
        "In the AUC, hallucinated is positive and ties earn half. The AUG is the area "
        "under the mean label score of the least suspect answers, by hundredths of "
        "the cases; averaging it over tied scores is our choice.");
    if (std::ranges::none_of(report.detectors, [](const DetectorReport& detector) {
            return detector.auc && detector.auc->interval;
        })) {
        text.emplace_back("The AUC has no interval.");
        return;
    }
    text.push_back(
        std::format("The 95% intervals, which the paper does not give, are percentiles "
                    "of {} of whole {}s, the same for every detector{}.",
                    counted(static_cast<std::size_t>(report.resamples), "bootstrap resample"), unit,
                    shows(report, {"cebag"}) ? ", so differences from CEBaG are paired" : ""));
    text.emplace_back("They are not corrected for multiple comparisons.");
    if (std::ranges::any_of(report.detectors, &DetectorReport::fitted)) {
        text.emplace_back("Nothing was fitted again within a resample.");
    }
}

} // namespace

std::string methodsOf(const Report& report, const std::string& version) {
    Sentences text;
    describeAnswers(text, *report.run);
    describeDetectors(text, report);
    describeLabels(text, report);
    describeStatistics(text, report);
    std::string paragraph;
    for (const std::string& sentence : text) {
        paragraph += sentence + ' ';
    }
    return paragraph + "The analysis used CEBaG Workbench" +
           (version.empty() ? "" : ' ' + version) +
           ", which implements the published formula independently of the authors' code. It is for "
           "research use only.";
}

} // namespace cebag
