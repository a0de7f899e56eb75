#include "core/tables/cells.h"

#include "core/tables/tally.h"
#include "core/text/unicode.h"

#include <QRegularExpression>

#include <nlohmann/json.hpp>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <set>

namespace cebag {

namespace {

using nlohmann::json;
using Items = std::vector<std::string>;

std::optional<double> bareNumber(std::string_view text) {
    double number = 0;
    const auto [end, failure] = std::from_chars(text.begin(), text.end(), number);
    return failure == std::errc() && end == text.end() && std::isfinite(number)
               ? std::optional(number)
               : std::nullopt;
}

/// Marks between thousands are read only where they cannot be a decimal mark.
std::optional<double> numberWithPoint(std::string_view cell) {
    static const QRegularExpression grouped(
        R"(^\s*[-+]?\d{1,3}(?:(?:,\d{3})+\.\d+|(?:\h\d{3})+(?:\.\d+)?)\s*$)");
    static const QRegularExpression marks(R"([,\h])");
    if (const std::optional<double> number = numberIn(cell); number || cell.size() > 32) {
        return number;
    }
    QString text = QString::fromUtf8(cell);
    return text.contains(grouped) ? numberIn(text.remove(marks).toStdString()) : std::nullopt;
}

std::optional<double> numberWithComma(std::string_view cell) {
    std::string text(cell);
    for (char& mark : text) {
        if (mark == ',' || mark == '.') {
            mark = mark == ',' ? '.' : ',';
        }
    }
    return numberWithPoint(text);
}

bool showsDecimalComma(std::string_view cell) {
    static const QRegularExpression thousands(R"(^\D*[1-9]\d{0,2},\d{3}\D*$)");
    return cell.find(',') != std::string_view::npos && numberWithComma(cell) &&
           !QString::fromUtf8(cell).contains(thousands);
}

std::optional<Items> jsonList(std::string_view text) {
    // Printing a value recurses.
    bool shallow = true;
    const auto watch = [&](int depth, json::parse_event_t, json&) {
        shallow = shallow && std::cmp_less(depth, tables::nestingLimit);
        return shallow;
    };
    const json list = json::parse(text, watch, false);
    if (!shallow || !list.is_array()) {
        return std::nullopt;
    }
    Items items;
    items.reserve(list.size());
    for (const json& item : list) {
        if (item.is_string()) {
            items.push_back(item.get<std::string>());
        } else {
            items.push_back(item.is_null() ? "" : item.dump());
        }
    }
    return items;
}

std::string unescaped(const QString& text) {
    static const QRegularExpression escape(
        R"(\\(?|x([0-9a-f]{2})|u([0-9a-f]{4})|U([0-9a-f]{8}))|\\(.))");
    QString result;
    qsizetype copied = 0;
    for (const QRegularExpressionMatch& match : escape.globalMatch(text)) {
        result += text.sliced(copied, match.capturedStart() - copied);
        copied = match.capturedEnd();
        const char32_t code = match.captured(1).toUInt(nullptr, 16);
        result +=
            match.hasCaptured(1)
                ? QString::fromUcs4(&code, 1)
                : match.captured(2).replace(u'n', u'\n').replace(u'r', u'\r').replace(u't', u'\t');
    }
    return (result + text.sliced(copied)).toStdString();
}

/// As a data frame writes a list or an array to CSV: ['a', "it's"] or [-0.1 nan].
std::optional<Items> pythonList(std::string_view text) {
    static const QRegularExpression item(R"(('(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")|[^\s,]+)");
    Items items;
    const QString inside = QString::fromUtf8(text.substr(1, text.size() - 2));
    for (const QRegularExpressionMatch& match : item.globalMatch(inside)) {
        const std::string word = match.captured().toStdString();
        if (match.hasCaptured(1)) {
            items.push_back(unescaped(match.captured().sliced(1).chopped(1)));
        } else if (isMissing(word)) {
            items.emplace_back();
        } else if (bareNumber(word) || word == "True" || word == "False") {
            items.push_back(word);
        } else {
            return std::nullopt;
        }
    }
    return items;
}

} // namespace

bool isMissing(std::string_view cell) {
    static const std::set<std::string> words{"",     "-",        "na",       "n/a",  "#n/a",
                                             "<na>", "nan",      "null",     "none", "inf",
                                             "-inf", "infinity", "-infinity"};
    return cell.empty() || (cell.size() < 32 && words.contains(caseFolded(trimmed(cell))));
}

std::optional<double> numberIn(std::string_view cell) {
    if (const std::optional<double> number = bareNumber(cell); number || cell.empty()) {
        return number;
    }
    QString text = QString::fromUtf8(cell).trimmed().replace(u'\u2212', u'-');
    const bool percent = text.endsWith(u'%');
    text = text.chopped(percent ? 1 : 0).trimmed().mid(text.startsWith(u'+') ? 1 : 0);
    return bareNumber(text.toStdString() + (percent ? "e-2" : ""));
}

std::string keyIn(std::string_view cell) {
    std::string key = isMissing(cell) ? "" : trimmed(cell);
    if (key.size() > 2 && key.ends_with(".0") &&
        key.find_first_not_of("0123456789") == key.size() - 2) {
        key.resize(key.size() - 2);
    }
    return key;
}

Numbers numbersIn(const Table& table, std::size_t column) {
    const bool comma = std::ranges::any_of(table.rows, [&](const Row& row) {
        return row.fault.empty() && showsDecimalComma(row[column]);
    });
    Numbers numbers;
    numbers.values.reserve(table.rows.size());
    for (const Row& row : table.rows) {
        const std::string_view cell = row.fault.empty() ? row[column] : "";
        if (numbers.values.emplace_back(comma ? numberWithComma(cell) : numberWithPoint(cell))) {
            ++numbers.count;
        } else if (!isMissing(cell)) {
            numbers.unread.push_back(numbers.values.size() - 1);
        }
    }
    return numbers;
}

std::vector<std::string> listIn(std::string_view cell) {
    const std::size_t first = cell.find_first_not_of(" \t\r\n");
    if (first == std::string_view::npos) {
        return {};
    }
    const std::string_view text = cell.substr(first, cell.find_last_not_of(" \t\r\n") + 1 - first);
    if (text.starts_with('[') && text.ends_with(']')) {
        for (const auto read : {jsonList, pythonList}) {
            if (std::optional<Items> items = read(text)) {
                return std::move(*items);
            }
        }
    }
    return itemsOf(cell);
}

} // namespace cebag
