#pragma once

#include "core/report/report.h"
#include "core/runs/csv.h"

#include <string>
#include <vector>

namespace cebag {

/// A CSV table that ends with the column by which our import knows to remove the guards on its
/// text. Private to this folder.
class Sheet {
public:
    explicit Sheet(const std::vector<std::string>& headers);
    /// For tables that join several reports: they start with the columns of setting().
    static Sheet ofSettings(const std::vector<std::string>& headers);

    template <typename... Cells>
    Sheet& add(const Cells&... cells) {
        (put(cells), ...);
        return *this;
    }
    /// Says whose row it is, with the labeller.
    Sheet& setting(const Report& report, const std::string& prefix);
    void endRow();

    const std::string& bytes() const { return csv_.bytes(); }

private:
    void put(std::string_view text) { csv_.text(text); }
    template <typename Number>
        requires std::is_arithmetic_v<Number>
    void put(Number number) {
        csv_.number(static_cast<double>(number));
    }
    /// What is unknown is empty.
    template <typename Cell>
    void put(const std::optional<Cell>& cell) {
        cell ? put(*cell) : put("");
    }
    /// These fill two cells, and three: the label and its score; the value, low and high.
    void put(const std::optional<Label>& label);
    void put(const std::optional<Estimate>& estimate);

    CsvWriter csv_;
};

/// The run's trials by position.
std::vector<std::size_t> inPositionOrder(const Run& run);

/// Empty if it has none yet.
std::string_view answerOf(const Trial& trial);

} // namespace cebag
