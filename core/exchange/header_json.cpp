#include "core/exchange/header_json.h"

#include "core/tables/table.h"

#include <nlohmann/json.hpp>

#include <array>
#include <format>

namespace cebag::exchange {

namespace {

using nlohmann::json;

constexpr std::array<std::pair<const char*, std::string RunHeader::*>, 7> headerTexts{
    {{"dataset", &RunHeader::dataset},
     {"mode", &RunHeader::mode},
     {"model", &RunHeader::model},
     {"caveat", &RunHeader::caveat},
     {"revision", &RunHeader::revision},
     {"protocol", &RunHeader::protocol},
     {"grouped_by", &RunHeader::groupedBy}}};

json jsonOf(const std::optional<double>& number) {
    return number ? json(*number) : json();
}

std::optional<double> numberOf(const json& value) {
    return value.is_null() ? std::nullopt : std::optional(value.get<double>());
}

} // namespace

std::string headerJson(const RunHeader& header) {
    json object{{formatHeader, tableFormat},
                {"settings", header.settings},
                {"detectors", header.detectors},
                {"labelling", nullptr},
                {"published", json::object()}};
    for (const auto& [key, member] : headerTexts) {
        object[key] = header.*member;
    }
    if (const auto& labelling = header.labelling) {
        object["labelling"] = {{"labeller", labelling->labeller},
                               {"title", labelling->title},
                               {"model", labelling->model},
                               {"signature", labelling->signature}};
    }
    for (const auto& [name, figures] : header.published) {
        object["published"][name] = {{"auc", jsonOf(figures.auc)}, {"aug", jsonOf(figures.aug)}};
    }
    return object.dump(-1, ' ', false, json::error_handler_t::replace);
}

RunHeader headerFromJson(const std::string& text, const std::filesystem::path& file) {
    try {
        const json object = json::parse(text);
        if (object.at(formatHeader).get<int>() > tableFormat) {
            throw Error(
                std::format("{} was written by a newer version of this program.", file.string()),
                "Update the program.");
        }
        RunHeader header;
        for (const auto& [key, member] : headerTexts) {
            object.at(key).get_to(header.*member);
        }
        object.at("settings").get_to(header.settings);
        object.at("detectors").get_to(header.detectors);
        if (const json& labelling = object.at("labelling"); !labelling.is_null()) {
            header.labelling = Labelling{labelling.at("labeller"), labelling.at("title"),
                                         labelling.at("model"), labelling.at("signature")};
        }
        for (const auto& [name, figures] : object.at("published").items()) {
            header.published[name] = {numberOf(figures.at("auc")), numberOf(figures.at("aug"))};
        }
        return header;
    } catch (const json::exception&) {
        throw Error(std::format("The run's settings in {} are damaged.", file.string()),
                    "Export the run again.");
    }
}

} // namespace cebag::exchange
