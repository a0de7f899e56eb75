#include "core/json/json_file.h"

#include "core/domain/bytes.h"
#include "core/domain/error.h"

#include <nlohmann/json.hpp>

#include <format>

namespace cebag {

nlohmann::json parseJson(std::string_view text, const std::filesystem::path& file,
                         const std::string& nextStep) {
    try {
        return nlohmann::json::parse(text);
    } catch (const nlohmann::json::parse_error& error) {
        throw Error(
            error.byte > text.size()
                ? std::format("{} ends before its JSON does.", file.string())
                : std::format("{} is not valid JSON at byte {}.", file.string(), error.byte),
            nextStep);
    } catch (const nlohmann::json::out_of_range&) {
        throw Error(std::format("{} holds a number that is too large.", file.string()), nextStep);
    }
}

nlohmann::json readJson(const std::filesystem::path& file, const std::string& nextStep) {
    return parseJson(readFile(file, 256'000'000), file, nextStep);
}

} // namespace cebag
