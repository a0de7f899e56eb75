#include "app/cli/regions.h"

#include "app/cli/method_options.h"
#include "app/cli/terminal.h"
#include "core/stats/cebag.h"
#include "core/tables/cells.h"

#include <format>
#include <iostream>

namespace cebag::cli {

namespace {

constexpr int finestGrid = 32;

Region regionIn(const std::string& text) {
    std::vector<double> edges;
    for (const std::string& part : commaSeparated(text)) {
        edges.push_back(numberIn(part).value_or(-1));
    }
    if (edges.size() != 4 || std::ranges::min(edges) < 0 || std::ranges::max(edges) > 1 ||
        edges[0] >= edges[2] || edges[1] >= edges[3]) {
        throw UsageError(std::format("'{}' is not a region.", text),
                         "Give its left, top, right and bottom as shares of the image, as in "
                         "--hide 0,0,0.5,1 for the left half.");
    }
    return {edges[0], edges[1], edges[2], edges[3]};
}

} // namespace

std::vector<Option> RegionOptions::options() {
    return {{"--regions", "N", "Score the answer with each cell of an N by N grid hidden", &grid_},
            {"--hide", "L,T,R,B", "The same for this region, in shares of the image", &boxes_}};
}

std::vector<Region> RegionOptions::regions(std::size_t images) const {
    if (grid_ > finestGrid) {
        throw UsageError(std::format("--regions goes up to {}.", finestGrid),
                         "Each cell takes as long as a new image, so start with 4.");
    }
    std::vector<Region> all = gridOf(grid_.value_or(0));
    std::ranges::transform(boxes_, std::back_inserter(all), regionIn);
    if (!all.empty() && images != 1) {
        throw UsageError("Regions are hidden in one image.", "Give exactly one.");
    }
    return all;
}

RegionScores scoreRegions(Model& model, const Query& query, const Evidence& answer,
                          const std::vector<Region>& regions, const Protocol& protocol) {
    if (regions.empty()) {
        return {};
    }
    Occlusion occlusion(model, query.images, 0, protocol);
    const std::array asked{Occlusion::Asked{query.question, answer}};
    RegionScores scores{occlusion.score(asked, std::nullopt, {}).front()};
    Meter meter;
    for (const Region& region : regions) {
        scores.hidden.emplace_back(region, occlusion.score(asked, region, {}).front());
        meter.show(scores.hidden.size(), regions.size(),
                   std::format("Region {} of {}", scores.hidden.size(), regions.size()));
    }
    return scores;
}

Json jsonOf(const RegionScores& scores) {
    Json all = Json::array();
    for (const auto& [region, hidden] : scores.hidden) {
        const Result<Cebag> terms = cebagOf(hidden);
        Json falls = Json::array();
        for (std::size_t token = 0; token < hidden.tokens.size(); ++token) {
            falls.push_back(fallOf(scores.whole, hidden, token));
        }
        all.push_back({{"left", region.left},
                       {"top", region.top},
                       {"right", region.right},
                       {"bottom", region.bottom},
                       {"fall", fallOf(scores.whole, hidden)},
                       {"token_falls", falls},
                       {"cebag", terms.ok() ? Json(terms.value().score) : Json()}});
    }
    return all;
}

void print(const RegionScores& scores) {
    if (!scores.hidden.empty()) {
        std::cout << std::format("\n{:<36}{:>11}{:>8}\n", "Hidden: left, top, right, bottom",
                                 "Fall, nats", "CEBaG");
    }
    for (const auto& [region, hidden] : scores.hidden) {
        const Result<Cebag> terms = cebagOf(hidden);
        std::cout << std::format("{:<36}{:>+11.2f}{:>8}\n",
                                 std::format("{:.2f}, {:.2f}, {:.2f}, {:.2f}", region.left,
                                             region.top, region.right, region.bottom),
                                 fallOf(scores.whole, hidden),
                                 terms.ok() ? std::format("{:.2f}", terms.value().score) : "none");
    }
}

} // namespace cebag::cli
