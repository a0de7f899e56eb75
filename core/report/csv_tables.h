#pragma once

#include "core/identity/own_ids.h"
#include "core/report/report.h"

#include <functional>
#include <span>
#include <string>
#include <vector>

/// Reports as CSV. What is unknown is an empty cell, and every table names its labeller.
namespace cebag {

/// A report, with how its files' names start.
struct Setting {
    std::shared_ptr<const Report> report;
    std::string prefix;
};

/// Each has prefixOf() its header, with a number after it where that is taken.
std::vector<Setting> withPrefixes(std::span<const std::shared_ptr<const Report>> reports);

/// The columns of cases.csv that are no detector's.
std::vector<std::string> caseColumns();

/// It holds no timings, so the same run gives the same bytes. With no own ids it lacks that column.
std::string casesCsv(const Report& report, const OwnIds& ownIds = {});

/// A row for each token and each detector that marks it; empty if none does.
std::string marksCsv(const Run& run);

/// A row for each setting and detector, with figures from 0 to 1.
std::string summaryCsv(std::span<const Setting> settings);
/// A row for each setting, stratum and detector.
std::string strataCsv(std::span<const Setting> settings);

struct LazyFile {
    std::string name;
    std::function<std::string()> bytes; ///< For any thread.
};

/// Under the names and columns of the paper's authors, with AUC and AUG in percent.
std::vector<LazyFile> authorsTables(const std::vector<Setting>& settings);

} // namespace cebag
