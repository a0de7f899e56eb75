/// cebag-label-lines LABELLER [MODEL [MEMORY [FILE]]] labels the JSON lines on its input, each with
/// question, references and answer. MEMORY is a file that keeps the NLI model's outputs, so that a
/// change to the rules can be measured in seconds. FILE is the labeller's own.

#include "core/inference/helpers.h"
#include "plugins/labellers/labellers.h"
#include "plugins/models/families.h"

#include <nlohmann/json.hpp>

#include <fstream>
#include <iostream>
#include <map>

using namespace cebag;
using nlohmann::json;

namespace {

class Remembering final : public Services {
public:
    Remembering(const Registry& registry, HelperSources sources, std::string memory)
        : registry_(registry), sources_(std::move(sources)), memory_(std::move(memory)) {
        std::ifstream in(memory_);
        for (std::string line; std::getline(in, line);) {
            const json row = json::parse(line);
            known_.emplace(TextPair{row[0], row[1]}, Entailment{row[2], row[3], row[4]});
        }
    }

    std::vector<Result<Entailment>> entail(std::span<const TextPair> pairs,
                                           const std::stop_token& stop) override {
        std::vector<TextPair> fresh;
        std::ranges::copy_if(pairs, std::back_inserter(fresh),
                             [&](const TextPair& pair) { return !known_.contains(pair); });
        std::cerr << "NLI pairs: " << pairs.size() << ", new: " << fresh.size() << '\n';
        if (!fresh.empty()) {
            std::ofstream out(memory_, std::ios::app);
            auto pair = fresh.begin();
            for (const Result<Entailment>& result : models().entail(fresh, stop)) {
                if (result.ok()) {
                    const auto [entailment, neutral, contradiction] = result.value();
                    out << json{pair->premise, pair->hypothesis, entailment, neutral, contradiction}
                        << '\n';
                }
                known_.emplace(*pair++, result);
            }
        }
        std::vector<Result<Entailment>> results;
        std::ranges::transform(pairs, std::back_inserter(results),
                               [&](const TextPair& pair) { return known_.at(pair); });
        return results;
    }

    std::vector<Result<Surprises>> read(std::span<const Continuation> /*texts*/,
                                        const std::stop_token& /*stop*/) override {
        throw std::logic_error("Nothing here reads.");
    }

    std::vector<Result<Reply>> chat(std::span<const Chat> chats,
                                    const std::stop_token& stop) override {
        return models().chat(chats, stop);
    }

    std::vector<Result<Embedding>> embed(std::span<const std::string> texts,
                                         const std::stop_token& stop) override {
        return models().embed(texts, stop);
    }

private:
    Services& models() {
        if (!models_) {
            models_ = loadHelpers(registry_, sources_, engine::resolve({}), {});
        }
        return *models_;
    }

    const Registry& registry_;
    HelperSources sources_;
    std::string memory_;
    std::map<TextPair, Result<Entailment>> known_;
    std::unique_ptr<Services> models_;
};

void run(std::vector<std::string> args) {
    args.resize(4);
    const Registry registry{.families = {models::llama()},
                            .labellers = {labellers::match(), labellers::nli(),
                                          labellers::automatic(), labellers::judge(),
                                          labellers::green()}};
    const Labeller& labeller = registry.labeller(args[0]);
    HelperSources sources;
    if (const auto helper = labeller.info().helper; helper != LabellerInfo::Helper::None) {
        (helper == LabellerInfo::Helper::Nli ? sources.nli : sources.judge) =
            locateModel(args[1], hub::Settings::fromEnvironment());
    }
    std::vector<Answered> answers;
    for (std::string line; std::getline(std::cin, line);) {
        const json row = json::parse(line);
        answers.push_back({.question = row.at("question"),
                           .references = row.at("references"),
                           .answer = row.at("answer")});
    }
    Remembering services(registry, sources, args[2]);
    for (const Label& label : labeller.grader(args[3])(answers, services, {})) {
        const json hallucinated = label.hallucinated ? json(*label.hallucinated) : json();
        std::cout << json{{"hallucinated", hallucinated},
                          {"score", label.score},
                          {"note", label.note}}
                  << '\n';
    }
}

} // namespace

int main(int argc, char** argv) {
    try {
        run({argv + 1, argv + argc});
        return 0;
    } catch (const std::exception& error) {
        std::cerr << error.what() << '\n';
        return 1;
    }
}
