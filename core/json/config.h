#pragma once

#include "core/domain/error.h"

#include <nlohmann/json_fwd.hpp>

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace cebag {

/// An object in one of a model's JSON files. Checkpoints leave out what equals transformers'
/// defaults, so each getter takes that default; null counts as left out. A value of the wrong kind
/// is an Error that names the file and the key.
class Config {
public:
    static Config read(const std::filesystem::path& file);
    /// Empty if there is no such file.
    static Config readIfPresent(const std::filesystem::path& file);

    bool has(const std::string& key) const;
    /// Whether the key is there with the value null, which for a few is not the same as absent.
    bool isNull(const std::string& key) const;
    std::vector<std::string> keys() const;
    /// Whether the key is absent, null, false, zero or empty.
    bool isOff(const std::string& key) const;
    /// Empty if there is no such key.
    Config section(const std::string& key) const;

    /// A whole number from 1 to `limit`.
    int count(const std::string& key, int fallback, int limit = 1 << 24) const;
    double number(const std::string& key, double fallback) const;
    /// A number above 0.
    double positive(const std::string& key, double fallback) const;
    bool flag(const std::string& key, bool fallback) const;
    std::string text(const std::string& key, const std::string& fallback) const;

    /// A list, where a single value counts as a list of one and no value as an empty one.
    std::vector<double> numbers(const std::string& key) const;
    std::vector<int> integers(const std::string& key) const;
    std::vector<std::string> texts(const std::string& key) const;

    /// The error for a key whose value is well formed but asks for something that we do not do.
    Error unsupported(const std::string& key) const;

private:
    Config(std::shared_ptr<const nlohmann::json> object, std::filesystem::path file,
           std::string keyPrefix);

    template <typename T>
    std::optional<T> get(const std::string& key, const char* kind) const;
    template <typename T>
    std::vector<T> list(const std::string& key, const char* kind) const;
    Error invalid(const std::string& key, const std::string& kind) const;

    std::shared_ptr<const nlohmann::json> object_;
    std::filesystem::path file_;
    std::string keyPrefix_;
};

} // namespace cebag
