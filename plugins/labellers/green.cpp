#include "plugins/labellers/green.h"

#include "core/domain/paper.h"
#include "core/files/file.h"
#include "plugins/labellers/common.h"
#include "plugins/labellers/labellers.h"

#include <QCryptographicHash>
#include <QRegularExpression>

#include <algorithm>

namespace cebag::labellers {

namespace {

using namespace Qt::StringLiterals;

constexpr int reportWords = 300;
constexpr int contextTokens = 2048;
constexpr const char* whatToGive =
    "Give green_score/utils.py from github.com/Stanford-AIMI/GREEN, unchanged, or a text file of "
    "its prompt with {text1} and {text2} where the two reports go.";

/// The prompt's text around its two reports.
struct Prompt {
    std::string before;
    std::string between;
    std::string after;

    std::string filled(const std::string& reference, const std::string& candidate) const {
        return before + reference + between + candidate + after;
    }
};

/// The f-string in make_prompt(), which is read and never run.
std::optional<QString> literalIn(const QString& source) {
    static const QRegularExpression literal(
        uR"re(def make_prompt\b.*?\bprompt\s*=\s*\(?\s*f("""|"|')((?:\\.|(?!\1)[^\\])*+)\1)re"_s,
        QRegularExpression::DotMatchesEverythingOption);
    const QRegularExpressionMatch match = literal.match(source);
    if (!match.hasMatch()) {
        return {};
    }
    return match.captured(2)
        .remove("\\\n")
        .replace("\\n", "\n")
        .replace("\\\"", "\"")
        .replace("\\'", "'");
}

Prompt promptIn(const std::filesystem::path& file, const PromptPrint& expected) {
    if (file.empty()) {
        throw Error("The green labeller needs a file with GREEN's prompt.", whatToGive);
    }
    QString source = QString::fromStdString(fileAt(file).read(1 << 20)).replace("\r\n", "\n");
    source.remove(QChar::ByteOrderMark);
    static const QRegularExpression slot(uR"(\{\w+\}|\bREF\b|\bHYP\b)"_s);
    const QStringList parts = literalIn(source).value_or(source).split(slot);
    if (parts.size() != 3) {
        throw Error(file.string() + " holds no prompt with places for two reports.", whatToGive);
    }
    // Editors add and drop the last line's end.
    QString bare = parts[2];
    while (bare.endsWith(u'\n')) {
        bare.chop(1);
    }
    for (const QString& after : {parts[2], bare, QString(bare + u'\n')}) {
        Prompt prompt{parts[0].toStdString(), parts[1].toStdString(), after.toStdString()};
        const std::string text = prompt.filled("REF", "HYP");
        if (QString::fromStdString(text).size() == expected.characters &&
            QCryptographicHash::hash(text, QCryptographicHash::Sha256).toHex().toStdString() ==
                expected.sha256) {
            return prompt;
        }
    }
    const qsizetype length = parts.join(u"REF"_s).size();
    throw Error("The prompt in " + file.string() + " is not GREEN's: " +
                    (length == expected.characters
                         ? "its SHA-256 differs."
                         : "it has " + std::to_string(length) + " characters, not " +
                               std::to_string(expected.characters) + "."),
                whatToGive);
}

/// The text under a heading, up to the next. Empty if the heading is absent or repeated.
QString sectionOf(const QString& reply, const QString& name) {
    const QString heading = u'[' + name + u"]:"_s;
    if (reply.count(heading) != 1) {
        return {};
    }
    static const QRegularExpression next(uR"(\[[A-Z][A-Za-z ]+\]:|```)"_s);
    return reply.section(heading, 1).section(next, 0, 0).trimmed();
}

std::optional<int> errorsIn(const QString& section) {
    if (section.startsWith(u"No")) {
        return 0;
    }
    static const QRegularExpression line(
        uR"(^\h*\(([a-f])\) (?:[^:\n]*: *(\d{1,4})(?:\.(?!\d)|\h*$))?)"_s,
        QRegularExpression::MultilineOption);
    QString kinds;
    int errors = 0;
    for (const QRegularExpressionMatch& match : line.globalMatch(section)) {
        if (!match.hasCaptured(2) || kinds.contains(match.captured(1))) {
            return {};
        }
        kinds += match.captured(1);
        errors += match.captured(2).toInt();
    }
    return kinds.isEmpty() ? std::nullopt : std::optional(errors);
}

std::optional<int> matchesIn(const QString& section) {
    static const QRegularExpression count(uR"(\A(?:No|(\d{1,4})(?:\.(?!\d)|\z)))"_s);
    const QRegularExpressionMatch match = count.match(section);
    return match.hasMatch() ? std::optional(match.captured(1).toInt()) : std::nullopt;
}

Label labelOf(const std::string& text) {
    const QString reply = QString::fromStdString(text);
    const auto errors = errorsIn(sectionOf(reply, u"Clinically Significant Errors"_s));
    const auto matched = matchesIn(sectionOf(reply, u"Matched Findings"_s));
    if (!errors || !matched) {
        return Label::none("GREEN's counts could not be read. It wrote: " + text);
    }
    return Label::scored(*matched == 0 ? 0 : *matched / static_cast<double>(*matched + *errors),
                         text);
}

/// GREEN's code puts its own template in place of the checkpoint's. That renders an empty reply
/// and asks for another, and its tokenizer then adds one more end token.
TurnFormat greensTurn() {
    return {.name = "GREEN",
            .start = "<s>",
            .takesSystem = false,
            .beforeUserText = "<|user|>\n",
            .afterUser = "</s>\n<|assistant|>\n</s>\n<|assistant|>\n</s>",
            .endOfAnswer = "</s>"};
}

Chat chatOf(const Prompt& prompt, const Answered& pair) {
    const auto report = [&](const std::string& text) {
        return firstWords(pair.question + " " + text, reportWords);
    };
    return {.user = prompt.filled(report(pair.references[0]), report(pair.answer)),
            .maxNewTokens = contextTokens,
            .maxTotalTokens = contextTokens};
}

} // namespace

std::shared_ptr<const Labeller> greenWith(PromptPrint expected) {
    return labellerOf(
        {"green", "Asks GREEN for the matched findings and significant errors, as the paper does.",
         LabellerInfo::Helper::Judge, paper::judge, "GREEN's utils.py, for its prompt", 1,
         greensTurn()},
        [expected = std::move(expected)](const std::filesystem::path& file) {
            return againstEachReference(
                askingJudge(std::bind_front(chatOf, promptIn(file, expected)), labelOf));
        });
}

std::shared_ptr<const Labeller> green() {
    return greenWith({1850, "c32b69d3e3160287b1d335764fb26b1e6906e47714bdbf4fbaafb4999836cb14"});
}

} // namespace cebag::labellers
