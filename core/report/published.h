#pragma once

#include "core/report/text_table.h"

/// Our results beside the paper's.
namespace cebag {

struct PublishedMean {
    std::string name;
    std::string title;
    std::optional<double> ours; ///< The mean AUC.
    std::size_t settings = 0;   ///< That it is over.
    double published = 0;
    bool secondHand = false;
    bool comparable = false; ///< Ours is over all cases of all the paper's settings.
};

/// Over those of the reports that repeat one of the paper's settings: its model, dataset, protocol
/// and labeller. Empty if none does.
std::vector<PublishedMean> publishedMeans(std::span<const std::shared_ptr<const Report>> reports);

TextTable publishedTable(std::span<const PublishedMean> means);
std::string publishedCsv(std::span<const PublishedMean> means);

} // namespace cebag
