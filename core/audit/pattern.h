#pragma once

#include "core/domain/text_span.h"

#include <QRegularExpression>

#include <string>
#include <vector>

/// The stages of the audit. All in this namespace is private to this folder.
namespace cebag::audit {

/// A regular expression over the bytes of UTF-8, so that its offsets are a TextSpan's. It ignores
/// ASCII's case, and white space in the pattern. Beyond ASCII it can only match whole words.
class Pattern {
public:
    explicit Pattern(std::string_view pattern);

    bool occursIn(std::string_view text) const { return !groupsIn(text).empty(); }
    std::vector<TextSpan> allIn(std::string_view text) const;
    /// The first match and then its groups, of which an unused one is empty. None if none.
    std::vector<TextSpan> groupsIn(std::string_view text) const;
    /// The rest of a span of the text, after a match at its start if there is one.
    TextSpan after(std::string_view text, TextSpan span) const;
    /// With `by` for each match.
    std::string replaceIn(std::string text, std::string_view by = {}) const;

private:
    QRegularExpression expression_;
};

} // namespace cebag::audit
