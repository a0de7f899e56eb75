#include "core/text/unicode.h"
#include "plugins/datasets/names.h"
#include "plugins/datasets/published.h"
#include "plugins/datasets/readers.h"

#include <QRegularExpression>

#include <nlohmann/json.hpp>

#include <algorithm>
#include <format>

namespace cebag::datasets {

namespace {

using nlohmann::json;

/// From {"yes": 1}, in which each answer has a weight.
std::string answersIn(const json& label) {
    std::string answers;
    for (const auto& [answer, weight] : label.items()) {
        if (label.is_object()) {
            answers.append(answers.empty() ? "" : itemSeparator).append(answer);
        }
    }
    return answers;
}

/// From a cell {"pvqa": [...]}. Empty if it is anything else.
json listIn(std::string_view cell) {
    const json value = json::parse(cell, nullptr, false);
    const auto list = value.find("pvqa");
    return list != value.end() && list->is_array() ? *list : json::array();
}

/// The image "test_0001" is images/test/test_0001.jpg.
Draft draftOf(const Row& row, const std::string& image, std::string_view question,
              const json& label) {
    const std::string folder = image.substr(0, image.find('_'));
    Draft draft(row, question, answersIn(label));
    draft.item.split = splitNamed(folder);
    if (!image.empty()) {
        draft.images.push_back({std::format("{}/{}", folder, image)});
    }
    return draft;
}

/// As the list by question numbers them: the split, the image, and the place among its questions.
std::string questionId(const std::string& split, const std::string& image, std::size_t index) {
    const std::map<std::string, int> digits{{"train", 1}, {"validation", 2}, {"test", 3}};
    return std::format("{}{:0>5}{:03}", digits.contains(split) ? digits.at(split) : 0,
                       image.substr(image.find('_') + 1), index);
}

class PathVqa : public PublishedDataset {
public:
    std::string name() const override { return "PathVQA"; }
    std::string hubId() const override { return "flaviagiammarino/path-vqa"; }

protected:
    std::string publishedForm() const override { return R"(\d{9} (train|val|test)/\1_\d{4})"; }

    std::optional<ListKind> kindOf(const Entry& file) const override {
        const std::string split = splitWithin(file.name());
        if (split.empty() || !folded(file.name()).ends_with(".json")) {
            return std::nullopt;
        }
        // Other datasets have the same keys, but name their images otherwise.
        static const QRegularExpression ownImage(R"("img_id":\s*"(train|val|test)_\d+")");
        const QString start = QString::fromStdString(file.file().readStart(16'000));
        const bool byQuestion = start.contains(u"\"sent\"");
        if (!start.contains(ownImage) || !(byQuestion || start.contains(u"\"labelf\""))) {
            return std::nullopt;
        }
        return ListKind{split, byQuestion ? 0 : 1};
    }

    std::vector<Draft> draftsOf(const Table& list, const Entry& file) const override {
        return std::ranges::count(list.headers, "sent") > 0 ? byQuestion(list, file)
                                                            : byImage(list, file);
    }

private:
    std::vector<Draft> byQuestion(const Table& list, const Entry& file) const {
        const std::size_t id = column(list, file, {"question_id"});
        const std::size_t image = column(list, file, {"img_id"});
        const std::size_t question = column(list, file, {"sent"});
        const std::size_t label = column(list, file, {"label"});
        std::vector<Draft> drafts;
        for (const Row& row : list.rows) {
            drafts.push_back(draftOf(row, trimmed(row[image]), row[question],
                                     json::parse(row[label], nullptr, false)));
            drafts.back().item.id = trimmed(row[id]);
        }
        return drafts;
    }

    std::vector<Draft> byImage(const Table& list, const Entry& file) const {
        const std::size_t imageColumn = column(list, file, {"img_id"});
        const std::size_t questionsColumn = column(list, file, {"sentf"});
        const std::size_t labelsColumn = column(list, file, {"labelf"});
        std::vector<Draft> drafts;
        for (const Row& row : list.rows) {
            const std::string image = trimmed(row[imageColumn]);
            const json questions = listIn(row[questionsColumn]);
            const json labels = listIn(row[labelsColumn]);
            if (!row.fault.empty() || labels.size() != questions.size()) {
                drafts.push_back(draftOf(row, image, "", {}));
                drafts.back().fault = "It does not have one answer for each question.";
                continue;
            }
            for (std::size_t index = 0; index < questions.size(); ++index) {
                const json& question = questions[index];
                Draft draft =
                    draftOf(row, image, question.is_string() ? question.get<std::string>() : "",
                            labels[index]);
                draft.item.id = questionId(draft.item.split, image, index);
                drafts.push_back(std::move(draft));
            }
        }
        return drafts;
    }
};

} // namespace

std::shared_ptr<const DatasetReader> pathVqa() {
    return std::make_shared<PathVqa>();
}

} // namespace cebag::datasets
