#include "core/report/published.h"

#include "core/domain/paper.h"
#include "core/domain/run_settings.h"
#include "core/report/wording.h"
#include "core/runs/csv.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <map>

namespace cebag {

namespace {

constexpr std::size_t allSettings = paper::models.size() * paper::parts.size();

/// Null if it is none of the paper's. A run of only the first cases has that after its name.
const paper::Part* partOf(const RunHeader& header) {
    const bool alike = !header.imported && header.shard.count == 1 &&
                       header.protocol == paper::protocol && header.labelling &&
                       header.labelling->labeller == paper::labeller &&
                       header.labelling->model == paper::judge &&
                       std::ranges::count(paper::models, header.model) > 0;
    const auto* part = std::ranges::find_if(paper::parts, [&](const paper::Part& one) {
        return header.mode == one.mode &&
               header.dataset.substr(0, header.dataset.find(" (")) == one.dataset;
    });
    return alike && part != paper::parts.end() ? part : nullptr;
}

bool drawsAlike(const RunHeader& header) {
    const auto is = [&](const char* name, const std::string& value) {
        return header.settings.contains(name) && header.settings.at(name) == value;
    };
    return is(setting::nliModel, paper::nli) && is(setting::draws, std::to_string(paper::draws));
}

/// Nothing if the run lacks the detector, or made it otherwise than the paper.
std::optional<double> aucAsPublished(const Report& report, const std::string& name) {
    // The paper tuned on the cases that it reports.
    if (name == "cebag_tuned") {
        return report.oracle ? std::optional(report.oracle->auc) : std::nullopt;
    }
    const DetectorReport* detector = report.find(name);
    if (!detector || !detector->auc ||
        (detector->needs.value_or(Needs()).draws && !drawsAlike(report.run->header))) {
        return std::nullopt;
    }
    return detector->auc->value;
}

} // namespace

std::vector<PublishedMean> publishedMeans(std::span<const std::shared_ptr<const Report>> reports) {
    // Of two runs of one setting, the larger counts.
    std::map<std::pair<std::string, const paper::Part*>, const Report*> settings;
    for (const auto& report : reports) {
        if (const paper::Part* part = partOf(report->run->header)) {
            const Report*& kept = settings[{report->run->header.model, part}];
            kept = kept && kept->counts.compared >= report->counts.compared ? kept : report.get();
        }
    }
    if (settings.empty()) {
        return {};
    }
    const bool whole = std::ranges::all_of(settings, [](const auto& setting) {
        return setting.second->run->header.dataset == setting.first.second->dataset &&
               setting.second->counts.pending == 0;
    });
    std::vector<PublishedMean> means;
    for (const paper::Mean& theirs : paper::means) {
        const std::string name(theirs.detector);
        PublishedMean mean{name, name, {}, 0, theirs.auc, theirs.secondHand};
        double sum = 0;
        for (const auto& [setting, report] : settings) {
            const DetectorReport* detector = report->find(name);
            mean.title = detector ? detector->title : mean.title;
            if (const std::optional<double> auc = aucAsPublished(*report, name)) {
                sum += *auc;
                mean.ours = sum / static_cast<double>(++mean.settings);
            }
        }
        mean.comparable = whole && mean.settings == allSettings;
        means.push_back(mean);
    }
    return means;
}

TextTable publishedTable(std::span<const PublishedMean> means) {
    TextTable table{.caption = "Mean AUC here and in the paper (arXiv:2603.21693). Labels: GREEN.",
                    .headers = {"Detector", "Here", "Settings", "Published", "Difference"}};
    for (const PublishedMean& mean : means) {
        table.rows.push_back(
            {{mean.title},
             {mean.ours ? decimal(*mean.ours) : "–"},
             {std::format("{} of {}", mean.settings, allSettings)},
             {(mean.secondHand ? "* " : "") + decimal(mean.published)},
             {mean.ours && mean.comparable ? decimal(*mean.ours - mean.published, 3, true) : "–"}});
    }
    if (!std::ranges::all_of(means, &PublishedMean::comparable)) {
        table.notes.push_back(std::format("The published means are over all cases of {} settings, "
                                          "and a mean over fewer does not compare with them.",
                                          allSettings));
    }
    table.notes.emplace_back("* From others' accounts of the paper. The tuned score is the optimum "
                             "on the reported cases, as it is there. The authors' prompt and code "
                             "were not available, so some difference is to be expected.");
    return table;
}

std::string publishedCsv(std::span<const PublishedMean> means) {
    CsvWriter csv;
    for (const char* header :
         {"detector", "auc", "settings", "published_auc", "second_hand", "comparable"}) {
        csv.text(header);
    }
    csv.endRow();
    for (const PublishedMean& mean : means) {
        csv.text(mean.name).number(mean.ours.value_or(std::nan("")));
        csv.number(static_cast<double>(mean.settings)).number(mean.published);
        csv.number(mean.secondHand ? 1 : 0).number(mean.comparable ? 1 : 0).endRow();
    }
    return csv.bytes();
}

} // namespace cebag
