#include "app/cli/token_options.h"

#include "app/cli/terminal.h"
#include "core/stats/cebag.h"
#include "core/stats/logistic.h"
#include "core/text/unicode.h"

#include <format>
#include <iostream>

namespace cebag::cli {

std::vector<Option> TokenOptions::options() {
    return {{"--trained", "F", "Trained detectors, to mark the answer's tokens", &detectorFiles_},
            {"--guide", "F", "Also answer with a trained reweigh or uniprobe_stream", &guideFile_}};
}

void TokenOptions::check(const ModelSource& model, const Protocol& protocol,
                         const Workshop& workshop) {
    const auto checked = [&](const std::string& file) {
        const auto trained = std::make_shared<const Trained>(readTrained(file));
        try {
            checkTrained(*trained, model, protocol, workshop);
        } catch (const Error& error) {
            throw Error(file + ": " + error.cause(), error.nextStep());
        }
        return trained;
    };
    std::ranges::transform(detectorFiles_, std::back_inserter(advisers_.detectors), checked);
    if (!guideFile_.empty()) {
        guideOf(advisers_.guides.emplace_back(checked(guideFile_)), workshop.registry);
    }
}

void TokenOptions::consult(Model& model, const Query& query, const Evidence& answer,
                           const Protocol& protocol, const Registry& registry) {
    counsel_ = counselOn(query, answer, advisers_, model, protocol, registry, {});
}

void TokenOptions::addTo(Json& json) const {
    for (const auto& [trained, title, marks] : counsel_.opinions) {
        json["trained"].push_back(
            {{"detector", trained->detector}, {"score", marks.score}, {"marks", marks.tokens}});
    }
    for (const auto& [title, guided] : counsel_.guided) {
        const Result<Cebag> terms = cebagOf(guided);
        json["guided"] = {{"answer", guided.answer},
                          {"stop_reason", nameOf(guided.stop)},
                          {"tokens", jsonOf(guided.tokens)},
                          {"cebag", terms.ok() ? Json(terms.value().score) : Json()}};
    }
}

void TokenOptions::print(const Evidence& answer) const {
    for (const auto& [title, guided] : counsel_.guided) {
        std::cout << std::format("\nWith {}: {}\n", title, printable(guided.answer));
    }
    if (counsel_.opinions.empty()) {
        return;
    }
    const auto printRow = [this](const std::string& name, const auto& cellOf) {
        std::cout << std::format("{:<22}", name);
        for (const Opinion& opinion : counsel_.opinions) {
            std::cout << std::format("{:>17}", cellOf(opinion));
        }
        std::cout << '\n';
    };
    std::cout << '\n';
    printRow("Doubt, 0 to 100", [](const Opinion& opinion) { return opinion.title; });
    for (std::size_t at = 0; const AnswerToken& token : afterThoughts(answer.tokens)) {
        printRow(
            token.stop ? "(end)" : '"' + printable(token.text) + '"', [&](const Opinion& opinion) {
                const std::vector<float>& marks = opinion.marks.tokens;
                return at < marks.size() ? std::format("{:.0f}", 100 * sigmoid(marks[at])) : "";
            });
        ++at;
    }
    printRow("The answer's score",
             [](const Opinion& opinion) { return std::format("{:.2f}", opinion.marks.score); });
}

} // namespace cebag::cli
