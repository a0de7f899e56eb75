#include "core/domain/run_settings.h"

#include <format>

namespace cebag {

std::string settingIn(const RunHeader& header, const std::string& name) {
    const auto found = header.settings.find(name);
    return found == header.settings.end() ? "" : found->second;
}

std::string differences(const Settings& first, const Settings& second, const std::string& ofFirst,
                        const std::string& ofSecond) {
    std::string sentences;
    for (const auto& [name, value] : first) {
        // A model may have moved or been renamed; its weights are what counts.
        const auto other = name == setting::nliModel || name == setting::embedder
                               ? second.end()
                               : second.find(name);
        if (other != second.end() && other->second != value) {
            sentences += std::format(" Its {}: '{}' {}, '{}' {}.", name, value, ofFirst,
                                     other->second, ofSecond);
        }
    }
    return sentences;
}

} // namespace cebag
