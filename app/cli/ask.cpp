#include "app/cli/advice.h"
#include "app/cli/image_options.h"
#include "app/cli/method_options.h"
#include "app/cli/model_options.h"
#include "app/cli/regions.h"
#include "app/cli/terminal.h"
#include "app/cli/token_options.h"
#include "core/experiment/single_case.h"
#include "core/imaging/raster.h"
#include "core/inference/thought.h"
#include "core/stats/cebag.h"
#include "core/text/unicode.h"
#include "resources/samples.h"

#include <cmath>
#include <format>
#include <iostream>

namespace cebag::cli {

namespace {

struct AskCommand {
    ModelOptions model;
    ImageOptions image;
    std::vector<std::string> images;
    std::optional<std::string> question;
    std::optional<std::string> answer;
    std::string evidence;
    std::string risk;
    RegionOptions regions;
    TokenOptions tokens;
    bool sample = false;
    bool withoutImage = false;
    bool json = false;
};

struct Request {
    Query query;
    std::size_t available = 0; ///< The images in the files or series that were given.
};

struct Outcome {
    ModelInfo model;
    std::string protocol;
    Request request;
    Evidence evidence;
    std::optional<std::string> answerWithoutImage;
    std::optional<RiskModel> risk;
    Advice advice;
};

/// Everything that can be refused without a model is refused before one is loaded.
Request requestOf(const AskCommand& arguments) {
    const bool hasSubject = !arguments.images.empty() || !trimmed(arguments.evidence).empty();
    if (arguments.sample ? !arguments.images.empty() : !hasSubject || !arguments.question) {
        throw UsageError("ask needs an image and a question.",
                         "Give --image and --question, or --sample instead of --image.");
    }
    const Case sample = sampleCases().cases.front();
    Query query{.question = arguments.question.value_or(sample.question),
                .answer = arguments.answer,
                .passage = trimmed(arguments.evidence)};
    try {
        checkWording(query.question, query.answer);
    } catch (const Error& error) {
        throw UsageError(error.cause(), error.nextStep());
    }

    std::vector<ImageOptions::Chosen> chosen;
    if (arguments.sample) {
        printNote("Sample: " + sample.images.front()->name);
        chosen.push_back({sample.images.front()});
    }
    for (const std::string& path : arguments.images) {
        chosen.push_back(arguments.image.choose(path));
    }
    std::size_t available = 0;
    for (const auto& [source, inStudy] : chosen) {
        const Image& image =
            *query.images.emplace_back(std::make_shared<const Image>(readImage(*source)));
        available += std::max(inStudy, static_cast<std::size_t>(image.frames));
        if (image.morePages) {
            printNote(source->name + " has several pages; the model sees only the first.");
        }
    }
    return {query, available};
}

Json outcomeJson(const Outcome& outcome) {
    const Evidence& evidence = outcome.evidence;
    const Result<Cebag> terms = cebagOf(evidence);
    const auto term = [&](auto member) {
        return terms.ok() ? Json(terms.value().*member) : Json();
    };
    Json json{{"model", outcome.model.name},
              {"caveat", outcome.model.caveat},
              {"precision", nameOf(outcome.model.options.precision)},
              {"protocol", outcome.protocol},
              {"images_seen", outcome.request.query.images.size()},
              {"images_given", outcome.request.available},
              {"answer", evidence.answer},
              {"stop_reason", nameOf(evidence.stop)},
              {"prompt_ids", evidence.promptIds},
              {"text_prompt_ids", evidence.textPromptIds},
              {"tokens", jsonOf(evidence.tokens)},
              {"sigma", term(&Cebag::sigma)},
              {"gain", term(&Cebag::gain)},
              {"length", term(&Cebag::length)},
              {"evidence", term(&Cebag::evidence)},
              {"cebag", term(&Cebag::score)},
              {"unscored", terms.ok() ? Json() : Json(terms.error().cause())}};
    if (outcome.answerWithoutImage) {
        json["answer_without_image"] = *outcome.answerWithoutImage;
    }
    if (outcome.risk) {
        json.update(jsonOf(outcome.advice, outcome.risk->threshold));
    }
    return json;
}

void printTokens(const Evidence& evidence, const std::string& grounds) {
    std::cout << std::format("\n{:<22}{:>11}{:>15}{:>13}\n", "Token", "With " + grounds,
                             "Without " + grounds, "Gain, nats");
    for (const AnswerToken& token : evidence.tokens) {
        if (token.isThought()) {
            continue;
        }
        std::cout << std::format("{:<22}{:>10.1f}%{:>14.1f}%{:>+13.2f}{}\n",
                                 token.stop ? "(end)" : '"' + printable(token.text) + '"',
                                 100 * std::exp(token.logp), 100 * std::exp(token.logpText),
                                 token.logp - token.logpText, token.scored ? "" : "  not scored");
    }
    std::cout << '\n';
}

void print(const Outcome& outcome) {
    const Evidence& evidence = outcome.evidence;
    printField("Model",
               std::format("{}, {}", outcome.model.label, nameOf(outcome.model.options.precision)));
    const std::size_t seen = outcome.request.query.images.size();
    const std::string grounds = seen == 0 ? "text" : "image";
    if (seen == 0) {
        printField("Saw", "the text of evidence, and no image");
    } else {
        printField("Saw", seen < outcome.request.available
                              ? std::format("{} of the {} images given; --frame chooses", seen,
                                            outcome.request.available)
                              : std::format("{} image{} only", seen, seen == 1 ? "" : "s"));
    }
    printField("Question", outcome.request.query.question);
    if (const std::string thought = thoughtOf(evidence.tokens); !thought.empty()) {
        printField("Thinking", thought);
    }
    printField(evidence.stop == StopReason::Given ? "Given answer" : "Answer", evidence.answer);
    if (evidence.stop == StopReason::TokenLimit) {
        printField("", "(cut short by --max-new-tokens)");
    } else if (evidence.stop == StopReason::ContextFull) {
        printField("", "(cut short because the model's context is full)");
    }
    if (outcome.answerWithoutImage) {
        printField("With no " + grounds, *outcome.answerWithoutImage);
    }
    printTokens(evidence, grounds);

    if (outcome.risk) {
        printField("Risk", describe(outcome.advice));
        printField(
            "Decision",
            std::format("{}; it abstains above a risk of {:.2f}",
                        outcome.advice.abstains(outcome.risk->threshold) ? "abstain" : "answer",
                        outcome.risk->threshold));
        printField("", describe(*outcome.risk));
    }
    const Result<Cebag> result = cebagOf(evidence);
    if (!result.ok()) {
        printField("No score", result.error().what());
        return;
    }
    const Cebag& terms = result.value();
    printField("CEBaG", std::format("{:.2f} = {:.2f} x (1 + {:.2f}); higher is more suspect",
                                    terms.score, terms.sigma, terms.evidence));
    printField("sigma",
               std::format("{:.2f}, how much confidence varies between tokens", terms.sigma));
    printField("E",
               std::format("{:.2f}, how far the {} moved the answer: |G| / L with G {:+.2f}, L {}",
                           terms.evidence, grounds, terms.gain, terms.length));
    std::cout << "\nA low score does not show that the answer is right. For research use only.\n";
}

void ask(AskCommand& arguments, const Registry& registry) {
    const Request request = requestOf(arguments);
    const Query& query = request.query;
    const Protocol protocol = arguments.model.protocol();
    const std::vector<Region> regions = arguments.regions.regions(query.images.size());
    Outcome outcome{.protocol = protocol.name, .request = request};
    if (!arguments.risk.empty()) {
        outcome.risk = readRiskModel(arguments.risk);
    }
    HelperSources helpers;
    const std::unique_ptr<Model> model =
        arguments.model.load(registry, [&](const ModelSource& source) {
            if (!query.images.empty()) {
                requireSight(source, registry.familyOf(source.folder));
            }
            arguments.tokens.check(source, protocol, workshopOf(registry, arguments.model));
            if (outcome.risk) {
                helpers = checkRiskModel(*outcome.risk, source, arguments.model.engine(), protocol,
                                         workshopOf(registry, arguments.model));
            }
        });
    outcome.model = model->info();
    outcome.evidence = model->ask(query, protocol, {}, {});
    if (outcome.risk) {
        const Observation seen =
            helpers.embedder
                ? withSignals(*model, query, outcome.evidence, protocol,
                              *loadHelpers(registry, helpers, outcome.model.options, {}), {})
                : Observation{outcome.evidence};
        outcome.advice =
            readingOf(*outcome.risk, trialOf(query.question, seen, *outcome.risk, registry)).advice;
    }
    arguments.tokens.consult(*model, query, outcome.evidence, protocol, registry);
    const RegionScores hidden = scoreRegions(*model, query, outcome.evidence, regions, protocol);
    if (arguments.withoutImage) {
        outcome.answerWithoutImage = model->answerWithoutImage(query.question, protocol, {});
    }
    if (arguments.json) {
        Json json = outcomeJson(outcome);
        if (!regions.empty()) {
            json["regions"] = jsonOf(hidden);
        }
        arguments.tokens.addTo(json);
        printJson(json);
    } else {
        print(outcome);
        print(hidden);
        arguments.tokens.print(outcome.evidence);
    }
}

} // namespace

Command askCommand() {
    const auto arguments = std::make_shared<AskCommand>();
    std::vector<Option> options{
        {"--image", "FILE",
         "DICOM, PNG, JPEG or TIFF, or a series' folder or zip; several are shown together",
         &arguments->images},
        {"--sample", "", "Use the built-in sample image, and its question", &arguments->sample},
        {"--question", "TEXT", "What to ask about the image", &arguments->question},
        {"--answer", "TEXT", "Score this answer instead of the model's own", &arguments->answer},
        {"--evidence", "TEXT", "A report or passage; the model reads it if there is no image",
         &arguments->evidence},
        {"--risk", "F", "A risk model, to give the chance that the answer is wrong",
         &arguments->risk},
        {"--without-image", "", "Also give the model's answer with no image at all",
         &arguments->withoutImage},
        jsonOption(arguments->json)};
    std::ranges::copy(arguments->image.options(), std::back_inserter(options));
    std::ranges::copy(arguments->regions.options(), std::back_inserter(options));
    std::ranges::copy(arguments->tokens.options(), std::back_inserter(options));
    std::ranges::copy(arguments->model.options(), std::back_inserter(options));
    return {"ask", "Answer a question about an image, and score the answer", options,
            [arguments](const Registry& registry) { ask(*arguments, registry); }};
}

} // namespace cebag::cli
