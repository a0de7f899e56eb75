#include "core/audit/pattern.h"

#include <ranges>
#include <stdexcept>

namespace cebag::audit {

namespace {

TextSpan spanOf(const QRegularExpressionMatch& match, int group) {
    return match.hasCaptured(group) ? TextSpan{static_cast<std::size_t>(match.capturedStart(group)),
                                               static_cast<std::size_t>(match.capturedEnd(group))}
                                    : TextSpan();
}

/// Bytes beyond ASCII become private characters, none of which has a case or is a space.
QString bytesOf(std::string_view text) {
    QString bytes = QString::fromLatin1(text);
    for (QChar& byte : bytes) {
        byte.unicode() |= byte.unicode() < 0x80 ? 0U : 0xE000U;
    }
    return bytes;
}

} // namespace

Pattern::Pattern(std::string_view pattern)
    : expression_(bytesOf(pattern), QRegularExpression::CaseInsensitiveOption |
                                        QRegularExpression::ExtendedPatternSyntaxOption) {
    if (!expression_.isValid()) {
        throw std::logic_error(expression_.errorString().toStdString());
    }
}

std::vector<TextSpan> Pattern::allIn(std::string_view text) const {
    std::vector<TextSpan> spans;
    for (const QRegularExpressionMatch& match : expression_.globalMatch(bytesOf(text))) {
        spans.push_back(spanOf(match, 0));
    }
    return spans;
}

std::vector<TextSpan> Pattern::groupsIn(std::string_view text) const {
    const QRegularExpressionMatch match = expression_.match(bytesOf(text));
    std::vector<TextSpan> spans;
    for (int group = 0; match.hasMatch() && group <= expression_.captureCount(); ++group) {
        spans.push_back(spanOf(match, group));
    }
    return spans;
}

TextSpan Pattern::after(std::string_view text, TextSpan span) const {
    const std::vector<TextSpan> found = groupsIn(span.in(text));
    return {span.start + (found.empty() ? 0 : found.front().end), span.end};
}

std::string Pattern::replaceIn(std::string text, std::string_view by) const {
    const std::vector<TextSpan> spans = allIn(text);
    for (const TextSpan& span : std::views::reverse(spans)) {
        text.replace(span.start, span.size(), by);
    }
    return text;
}

} // namespace cebag::audit
