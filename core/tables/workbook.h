#pragma once

#include "core/files/file.h"

#include <QString>
#include <QXmlStreamReader>

#include <functional>
#include <string>
#include <vector>

namespace cebag::tables {

/// The parts of an XLSX file, and what its sheets share.
class Workbook {
public:
    struct Sheet {
        std::string name;
        std::string part;
    };

    Workbook(const File& file, std::stop_token stop);

    /// The visible ones, in order.
    const std::vector<Sheet>& sheets() const { return sheets_; }

    /// Calls `onElement` at the start of each element of a part, until it returns false.
    void read(const std::string& part,
              const std::function<bool(QXmlStreamReader&)>& onElement) const;

    /// The text of the cell whose start `xml` is at. It reads on to the cell's end.
    std::string cell(QXmlStreamReader& xml) const;

    Error damaged() const;

private:
    /// A spreadsheet turns a typed "5%" or date into a number, and only its style remembers.
    enum class Style { Plain, Percent, Date };

    void readSharedStrings(const std::string& part);
    void readStyles(const std::string& part);
    std::string shown(double number, std::size_t style) const;

    std::filesystem::path path_;
    std::stop_token stop_;
    std::vector<File> parts_;
    std::vector<Sheet> sheets_;
    std::vector<std::string> strings_;
    std::vector<Style> styles_;
    bool datesFrom1904_ = false;
};

} // namespace cebag::tables
