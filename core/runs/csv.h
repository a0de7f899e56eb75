#pragma once

#include <string>
#include <string_view>

namespace cebag {

/// Whether a spreadsheet would take the text for a formula, or drop its first character.
inline bool needsGuard(std::string_view text) {
    return text.find_first_of("=+-@\t\r'") == 0;
}

/// Builds a table as RFC 4180 has it, in UTF-8 with the byte-order mark that Excel needs.
class CsvWriter {
public:
    /// Text that a spreadsheet would take for a formula gets an apostrophe in front.
    CsvWriter& text(std::string_view cell);
    /// Bare, with a point whatever the locale, and with the digits that read back exactly.
    /// Empty if not finite: a spreadsheet would take "-inf" for a formula.
    CsvWriter& number(double cell);
    void endRow();

    const std::string& bytes() const { return bytes_; }

private:
    void startCell();

    std::string bytes_ = "\xEF\xBB\xBF";
    bool inRow_ = false;
};

} // namespace cebag
