#include "plugins/labellers/common.h"

#include "core/text/unicode.h"

#include <QString>

#include <algorithm>

namespace cebag::labellers {

namespace {

using MakeGrader = std::function<Grader(const std::filesystem::path&)>;

class Described final : public Labeller {
public:
    Described(LabellerInfo info, MakeGrader make)
        : info_(std::move(info)), make_(std::move(make)) {}

    LabellerInfo info() const override { return info_; }
    Grader grader(const std::filesystem::path& file) const override { return make_(file); }

private:
    LabellerInfo info_;
    MakeGrader make_;
};

/// A right answer, then a failure, then a wrong answer by its score.
std::pair<int, double> rankOf(const Label& label) {
    if (!label.hallucinated) {
        return {1, 0};
    }
    return {*label.hallucinated ? 0 : 2, label.score};
}

} // namespace

std::shared_ptr<const Labeller> labellerOf(LabellerInfo info, MakeGrader make) {
    return std::make_shared<Described>(std::move(info), std::move(make));
}

Grader againstEachReference(PairGrader grade) {
    return [grade = std::move(grade)](std::span<const Answered> answers, Services& services,
                                      const std::stop_token& stop) {
        std::vector<Answered> pairs;
        std::vector<Label> labels;
        labels.reserve(answers.size());
        for (const Answered& given : answers) {
            const std::string answer = trimmed(given.answer);
            for (const std::string& reference : given.references) {
                if (std::string text = trimmed(reference); !text.empty() && !answer.empty()) {
                    pairs.push_back({.number = static_cast<int>(labels.size()),
                                     .question = trimmed(given.question),
                                     .references = {std::move(text)},
                                     .answer = answer});
                }
            }
            labels.push_back(
                Label::none(answer.empty() ? "The answer is empty." : "There is no reference."));
        }
        std::vector<Label> graded =
            pairs.empty() ? std::vector<Label>() : grade(pairs, services, stop);
        for (std::size_t i = 0; i < pairs.size(); ++i) {
            Label& best = labels[static_cast<std::size_t>(pairs[i].number)];
            if (i == 0 || pairs[i - 1].number != pairs[i].number ||
                rankOf(graded.at(i)) > rankOf(best)) {
                best = std::move(graded.at(i));
            }
        }
        return labels;
    };
}

Grader askingJudge(std::function<Chat(const Answered&)> ask,
                   std::function<Label(const std::string&)> read) {
    return [ask = std::move(ask), read = std::move(read)](
               std::span<const Answered> pairs, Services& services, const std::stop_token& stop) {
        std::vector<Chat> chats(pairs.size());
        std::ranges::transform(pairs, chats.begin(), ask);
        std::vector<Label> labels;
        labels.reserve(pairs.size());
        for (const Result<Reply>& reply : services.chat(chats, stop)) {
            if (!reply.ok()) {
                labels.push_back(Label::none("The judge failed. " + reply.error().cause()));
            } else if (!reply.value().complete) {
                labels.push_back(
                    Label::none("The judge was cut short. It wrote: " + reply.value().text));
            } else {
                labels.push_back(read(reply.value().text));
            }
        }
        return labels;
    };
}

std::string firstWords(std::string_view text, int count) {
    return QString::fromUtf8(text).simplified().section(u' ', 0, count - 1).toStdString();
}

} // namespace cebag::labellers
