#pragma once

#include <memory>
#include <string>
#include <vector>

namespace cebag {

/// Cuts text into the words inside which tokens may merge.
class PreTokenizer {
public:
    PreTokenizer();
    ~PreTokenizer();
    PreTokenizer(const PreTokenizer&) = delete;
    PreTokenizer& operator=(const PreTokenizer&) = delete;

    /// Adds a step that makes each match of the regular expression a word of its own. False if
    /// it is no regular expression.
    bool isolate(const std::string& pattern);

    std::vector<std::string> split(const std::string& text) const;

private:
    struct Steps;
    std::unique_ptr<Steps> steps_;
};

} // namespace cebag
