#include "core/tables/span_cell.h"

#include "core/domain/error.h"
#include "core/text/unicode.h"

#include <QRegularExpression>

#include <nlohmann/json.hpp>

#include <format>

namespace cebag {

std::vector<TextSpan> spansIn(std::string_view cell, std::string_view text) {
    using nlohmann::json;
    constexpr const char* howToWrite =
        R"(Count characters from 0, and write [[3, 9]], [{"start": 3, "end": 9}] or 3-9 | 12-20.)";
    static const QRegularExpression range(R"((\d+)\s*-\s*(\d+))");
    std::string list = trimmed(cell);
    if (!list.starts_with('[')) {
        QString ranges = QString::fromStdString(list).replace(range, R"([\1,\2])");
        list = '[' + ranges.replace('|', ',').replace(';', ',').toStdString() + ']';
    }
    const auto shallow = [](int depth, json::parse_event_t, json&) { return depth < 4; };
    const json items = json::parse(list, shallow, false);
    std::vector<TextSpan> spans;
    for (const json& item : items.is_array() ? items : json{nullptr}) {
        const json ends =
            item.is_object() ? json{item.value("start", json()), item.value("end", json())} : item;
        if (!ends.is_array() || ends.size() != 2 || !ends[0].is_number_unsigned() ||
            !ends[1].is_number_unsigned()) {
            throw Error("Its spans cannot be read.", howToWrite);
        }
        if (ends[0] >= ends[1] || ends[1] > characterCountOf(text)) {
            throw Error(std::format("Its span {} does not lie in an answer of {} characters.",
                                    ends.dump(), characterCountOf(text)),
                        howToWrite);
        }
        const TextSpan span{byteOffsetOf(text, ends[0]), byteOffsetOf(text, ends[1])};
        // Offsets that were counted in bytes or in UTF-16 would otherwise mark the wrong words.
        if (item.contains("text") && item["text"].is_string() &&
            trimmed(item["text"].get<std::string>()) != trimmed(span.in(text))) {
            throw Error(std::format("Its span {} quotes other words than the answer has there.",
                                    ends.dump()),
                        howToWrite);
        }
        spans.push_back(span);
    }
    return spans;
}

} // namespace cebag
