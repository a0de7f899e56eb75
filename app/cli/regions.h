#pragma once

#include "app/cli/command.h"
#include "app/cli/json.h"
#include "core/inference/occlusion.h"

/// The part of `ask` that hides regions of the image.
namespace cebag::cli {

class RegionOptions {
public:
    /// They point into this object.
    std::vector<Option> options();
    /// Throws a UsageError if there are any and `images` is not 1.
    std::vector<Region> regions(std::size_t images) const;

private:
    Option::Count grid_;
    std::vector<std::string> boxes_;
};

struct RegionScores {
    Evidence whole;
    std::vector<std::pair<Region, Evidence>> hidden;
};

/// With progress on stderr.
RegionScores scoreRegions(Model& model, const Query& query, const Evidence& answer,
                          const std::vector<Region>& regions, const Protocol& protocol);

Json jsonOf(const RegionScores& scores);
void print(const RegionScores& scores);

} // namespace cebag::cli
