#include "core/report/sheet.h"

#include "core/tables/table.h"

#include <algorithm>
#include <format>
#include <numeric>

namespace cebag {

Sheet::Sheet(const std::vector<std::string>& headers) {
    for (const std::string& header : headers) {
        csv_.text(header);
    }
    csv_.text(formatHeader).endRow();
}

Sheet Sheet::ofSettings(const std::vector<std::string>& headers) {
    std::vector<std::string> all{"setting", "dataset", "mode",    "model",
                                 "caveat",  "shard",   "labeller"};
    all.insert(all.end(), headers.begin(), headers.end());
    return Sheet(all);
}

Sheet& Sheet::setting(const Report& report, const std::string& prefix) {
    const RunHeader& header = report.run->header;
    // A spreadsheet would take "1/3" for a date.
    const std::string shard = std::format("shard {}/{}", header.shard.index, header.shard.count);
    return add(prefix, header.dataset, header.mode, header.model, header.caveat,
               header.shard.count > 1 ? shard : "", report.labeller);
}

void Sheet::endRow() {
    csv_.number(tableFormat).endRow();
}

void Sheet::put(const std::optional<Label>& label) {
    label ? add(label->hallucinated, label->score) : add("", "");
}

void Sheet::put(const std::optional<Estimate>& estimate) {
    estimate ? add(estimate->value) : add("");
    const std::optional<Interval> interval = estimate ? estimate->interval : std::nullopt;
    interval ? add(interval->low, interval->high) : add("", "");
}

std::vector<std::size_t> inPositionOrder(const Run& run) {
    std::vector<std::size_t> order(run.trials.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t i) { return run.trials[i].position; });
    return order;
}

std::string_view answerOf(const Trial& trial) {
    return trial.seen ? std::string_view(trial.seen->evidence.answer) : std::string_view();
}

} // namespace cebag
