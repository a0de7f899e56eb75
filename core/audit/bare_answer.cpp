#include "core/audit/bare_answer.h"

#include "core/audit/pattern.h"
#include "core/text/unicode.h"

#include <format>

namespace cebag::audit {

namespace {

/// Without what only points at the picture, which no report would repeat.
std::string matterOf(std::string_view question) {
    static const Pattern asides(R"(\s*(?:\?|？|吗)[\s\S]* | [.\s]+$
        | \s(?:(?:seen|shown|visible|present|depicted)\s)?(?:in|on)\s(?:this|the)\s
          (?:image|picture|photo|figure|scan|film|study|slice)\b)");
    return asides.replaceIn(trimmed(question));
}

std::string asSentence(std::string words) {
    static const Pattern gaps(R"(\s{2,})");
    words = trimmed(gaps.replaceIn(std::move(words), " "));
    if (!words.empty() && words.front() >= 'a' && words.front() <= 'z') {
        words.front() = static_cast<char>(words.front() - 'a' + 'A');
    }
    return words + '.';
}

/// Where the subject of "the mass in the left lung" or "the heart enlarged" ends.
std::size_t subjectLength(std::string_view rest) {
    static const Pattern subject(R"(^(?:this|it|they|these)\b(?=\s(?:an?|the)\s|\s\S+$)
        | ^.+?(?=\s(?:an?|in|on|at|within|above|below|inside|located|seen|more|less|have|has|be|
                     shows?|contains?|causes?|appears?|looks?|\w+er\sthan|\w+ed\s(?:with|by|to))\s)
        | ^.+(?=\s\S+$))");
    const std::vector<TextSpan> found = subject.groupsIn(rest);
    return found.empty() ? rest.size() : found.front().end;
}

} // namespace

std::string assertionOf(std::string_view question, bool yes) {
    static const Pattern there(R"(^(?:(is|are|was|were)\sthere\s(?:(an?\s)|any\s)?|any\s)(.+))");
    static const Pattern inverted(
        R"(^(is|are|was|were|do|does|did|has|have|can|could|will|would|should)\s(.+))");
    static const Pattern chinese("是否(?:有)?|有没有|是不是|有");
    const std::string matter = matterOf(question);
    if (const std::vector<TextSpan> parts = there.groupsIn(matter); !parts.empty()) {
        const std::string verb = caseFolded(parts[1].in(matter));
        return asSentence(std::format("There {} {}{}", verb.empty() ? "is" : verb,
                                      yes ? parts[2].in(matter) : "no ", parts[3].in(matter)));
    }
    if (const std::vector<TextSpan> parts = inverted.groupsIn(matter); !parts.empty()) {
        const std::string verb = caseFolded(parts[1].in(matter));
        const std::string_view rest = parts[2].in(matter);
        const std::size_t subject = subjectLength(rest);
        if (yes && verb == "does" && rest.substr(subject).starts_with(" have ")) {
            return asSentence(std::string(rest).replace(subject, 5, " has"));
        }
        return asSentence(std::format("{} {}{}{}", rest.substr(0, subject),
                                      yes && verb.starts_with('d') ? "" : verb, yes ? "" : " not",
                                      rest.substr(subject)));
    }
    if (chinese.occursIn(matter)) {
        return chinese.replaceIn(matter, yes ? "有" : "没有");
    }
    return asSentence((yes ? "" : "It is not the case that ") + matter);
}

std::string assertionOf(std::string_view question, std::string_view words) {
    static const Pattern stop(R"((?:[.!]|。)+$)");
    static const Pattern where(
        R"(^(?:where|(?:in|on)\swh(?:ich|at)\s\w+|which\sside)\s(is|are)\s(.+?)(?:\slocated)?(?:\s[io]n)?$)");
    static const Pattern what(
        R"(^(?:what|which|who|how\s(?!many|much)\w+)\s(is|are|was|were)\s(.+))");
    static const Pattern placed(R"(^(?:in|on|at|above|below|within|near)\s)");
    static const Pattern asking(
        R"(\bhow\s(?:many|much)\b|\b(?:what|which)\b|什么|哪个|哪些|哪|几)");
    const std::string matter = matterOf(question);
    const std::string answer = stop.replaceIn(std::string(words));
    static const Pattern manner(
        R"(^(?:when|how(?:\s(?!many|much)\w+)?)\s((?:is|are|should)\s.+\s(?:\w+e[dn]))$)");
    if (const std::vector<TextSpan> parts = manner.groupsIn(matter); !parts.empty()) {
        return asSentence(stop.replaceIn(assertionOf(parts[1].in(matter), true)) + ' ' + answer);
    }
    for (const Pattern* form : {&where, &what}) {
        if (const std::vector<TextSpan> parts = form->groupsIn(matter); !parts.empty()) {
            return asSentence(std::format("{} {} {}{}", parts[2].in(matter), parts[1].in(matter),
                                          form == &where && !placed.occursIn(answer) ? "in " : "",
                                          answer));
        }
    }
    if (const std::vector<TextSpan> parts = asking.groupsIn(matter); !parts.empty()) {
        return asSentence(std::string(matter).replace(parts[0].start, parts[0].size(), answer));
    }
    // "Is it a CT or an MRI?" gives "It is MRI".
    static const Pattern options(
        R"(\b(?:an?\s|the\s)?[\w-]+(?:,\s[\w-]+)*,?\sor\s(?:an?\s|the\s)?[\w-]+)");
    if (const std::vector<TextSpan> parts = options.groupsIn(matter); !parts.empty()) {
        return assertionOf(std::string(matter).replace(parts[0].start, parts[0].size(), answer),
                           true);
    }
    return asSentence(answer);
}

} // namespace cebag::audit
