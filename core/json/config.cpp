#include "core/json/config.h"

#include "core/json/json_file.h"

#include <nlohmann/json.hpp>

#include <cmath>
#include <format>
#include <limits>

namespace cebag {

using nlohmann::json;

Config::Config(std::shared_ptr<const json> object, std::filesystem::path file,
               std::string keyPrefix)
    : object_(std::move(object)), file_(std::move(file)), keyPrefix_(std::move(keyPrefix)) {}

Config Config::read(const std::filesystem::path& file) {
    auto object = std::make_shared<const json>(readJson(file, fetchModelAgain));
    if (!object->is_object()) {
        throw Error(std::format("{} does not hold a JSON object.", file.string()), fetchModelAgain);
    }
    return {std::move(object), file, ""};
}

Config Config::readIfPresent(const std::filesystem::path& file) {
    return std::filesystem::exists(file) ? read(file)
                                         : Config(std::make_shared<const json>(), file, "");
}

bool Config::has(const std::string& key) const {
    return object_->contains(key) && !object_->at(key).is_null();
}

bool Config::isNull(const std::string& key) const {
    return object_->contains(key) && !has(key);
}

std::vector<std::string> Config::keys() const {
    std::vector<std::string> names;
    for (const auto& entry : object_->items()) {
        names.push_back(entry.key());
    }
    return names;
}

bool Config::isOff(const std::string& key) const {
    if (!has(key)) {
        return true;
    }
    const json& value = object_->at(key);
    return value.empty() || value == false || value == 0 || value == json("");
}

Config Config::section(const std::string& key) const {
    if (has(key) && !object_->at(key).is_object()) {
        throw invalid(key, "an object");
    }
    return {has(key) ? std::shared_ptr<const json>(object_, &object_->at(key))
                     : std::make_shared<const json>(),
            file_, keyPrefix_ + key + '.'};
}

template <typename T>
std::optional<T> Config::get(const std::string& key, const char* kind) const {
    try {
        return has(key) ? std::optional(object_->at(key).get<T>()) : std::nullopt;
    } catch (const json::type_error&) {
        throw invalid(key, kind);
    }
}

template <typename T>
std::vector<T> Config::list(const std::string& key, const char* kind) const {
    if (has(key) && object_->at(key).is_array()) {
        return get<std::vector<T>>(key, kind).value_or(std::vector<T>());
    }
    const std::optional<T> single = get<T>(key, kind);
    return single ? std::vector{*single} : std::vector<T>();
}

int Config::count(const std::string& key, int fallback, int limit) const {
    const double value = number(key, fallback);
    if (value < 1 || value > limit || value != std::floor(value)) {
        throw invalid(key, std::format("a whole number from 1 to {}", limit));
    }
    return static_cast<int>(value);
}

double Config::number(const std::string& key, double fallback) const {
    return get<double>(key, "a number").value_or(fallback);
}

double Config::positive(const std::string& key, double fallback) const {
    const double value = number(key, fallback);
    if (value <= 0) {
        throw invalid(key, "above 0");
    }
    return value;
}

bool Config::flag(const std::string& key, bool fallback) const {
    return get<bool>(key, "true or false").value_or(fallback);
}

std::string Config::text(const std::string& key, const std::string& fallback) const {
    return get<std::string>(key, "text").value_or(fallback);
}

std::vector<double> Config::numbers(const std::string& key) const {
    return list<double>(key, "numbers");
}

std::vector<int> Config::integers(const std::string& key) const {
    // The library would turn 2.5 into 2 and true into 1.
    std::vector<int> values;
    for (const double value : list<double>(key, "whole numbers")) {
        if (value != std::floor(value) || std::abs(value) > std::numeric_limits<int>::max()) {
            throw invalid(key, "whole numbers");
        }
        values.push_back(static_cast<int>(value));
    }
    return values;
}

std::vector<std::string> Config::texts(const std::string& key) const {
    return list<std::string>(key, "text");
}

Error Config::invalid(const std::string& key, const std::string& kind) const {
    return {std::format("In {}, {}{} must be {}.", file_.string(), keyPrefix_, key, kind),
            fetchModelAgain};
}

Error Config::unsupported(const std::string& key) const {
    const bool printable = has(key) && object_->at(key).is_primitive();
    return {std::format("In {}, {}{} is {}, which this version does not support.", file_.string(),
                        keyPrefix_, key, printable ? object_->at(key).dump() : "something"),
            "Choose another model."};
}

} // namespace cebag
