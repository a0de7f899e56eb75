#pragma once

#include "core/tables/table.h"

#include <optional>

/// Numbers, keys and lists, as spreadsheets and scripts write them in cells.
namespace cebag {

/// Whether it is empty, or "NA", "nan", "null" or the like. Not for text, where these are answers.
bool isMissing(std::string_view cell);

/// A finite number with a decimal point, whatever the locale. "5%" is 0.05.
std::optional<double> numberIn(std::string_view cell);

/// A cell that names a case or a patient, trimmed. A data frame with gaps writes 3 as "3.0", which
/// is made "3". Empty if it is missing.
std::string keyIn(std::string_view cell);

struct Numbers {
    std::vector<std::optional<double>> values; ///< For each row.
    std::size_t count = 0;                     ///< Of those that are there.
    std::vector<std::size_t> unread;           ///< The indices of rows that hold something else.
};

/// A comma is the decimal mark if some cell shows it to be, as "0,5" does and "1,234" does not.
/// Faulty rows have no number.
Numbers numbersIn(const Table& table, std::size_t column);

/// The items of a JSON list, of one that Python printed, or else those of itemsOf(). A null is
/// empty.
std::vector<std::string> listIn(std::string_view cell);

} // namespace cebag
