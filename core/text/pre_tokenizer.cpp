#include "core/text/pre_tokenizer.h"

#include <unicode/regex.h>

#include <stdexcept>

namespace cebag {

namespace {

void check(UErrorCode status) {
    if (U_FAILURE(status) != 0) {
        throw std::runtime_error(u_errorName(status));
    }
}

} // namespace

struct PreTokenizer::Steps {
    std::vector<std::unique_ptr<icu::RegexPattern>> patterns;
};

PreTokenizer::PreTokenizer() : steps_(std::make_unique<Steps>()) {}

PreTokenizer::~PreTokenizer() = default;

bool PreTokenizer::isolate(const std::string& pattern) {
    UErrorCode status = U_ZERO_ERROR;
    std::unique_ptr<icu::RegexPattern> compiled(
        icu::RegexPattern::compile(icu::UnicodeString::fromUTF8(pattern), 0, status));
    if (U_FAILURE(status) != 0) {
        return false;
    }
    steps_->patterns.push_back(std::move(compiled));
    return true;
}

std::vector<std::string> PreTokenizer::split(const std::string& text) const {
    std::vector words{icu::UnicodeString::fromUTF8(text)};
    for (const auto& pattern : steps_->patterns) {
        UErrorCode status = U_ZERO_ERROR;
        const std::unique_ptr<icu::RegexMatcher> matcher(pattern->matcher(status));
        check(status);
        std::vector<icu::UnicodeString> finer;
        for (const icu::UnicodeString& word : words) {
            std::int32_t done = 0;
            const auto cutAt = [&](std::int32_t end) {
                if (end > done) {
                    finer.emplace_back(word, done, end - done);
                    done = end;
                }
            };
            matcher->reset(word);
            while (matcher->find(status) != 0) {
                cutAt(matcher->start(status));
                cutAt(matcher->end(status));
            }
            check(status);
            cutAt(word.length());
        }
        words = std::move(finer);
    }

    std::vector<std::string> encoded;
    encoded.reserve(words.size());
    for (const icu::UnicodeString& word : words) {
        word.toUTF8String(encoded.emplace_back());
    }
    return encoded;
}

} // namespace cebag
