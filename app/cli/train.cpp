#include "app/cli/json.h"
#include "app/cli/method_options.h"
#include "app/cli/terminal.h"
#include "core/experiment/consulting.h"
#include "core/experiment/teaching.h"
#include "core/report/wording.h"
#include "core/tables/names.h"
#include "core/text/unicode.h"

#include <format>
#include <iostream>

namespace cebag::cli {

namespace {

struct TrainCommand {
    std::string path;
    Lesson lesson;
    std::string features;
    Option::Count seeds;
    ModelOptions models;
    std::string out;
    bool json = false;
};

Lesson lessonOf(const TrainCommand& arguments, const Registry& registry) {
    Lesson lesson = arguments.lesson;
    lesson.detector = caseFolded(lesson.detector);
    lesson.source = arguments.path;
    lesson.study.seeds = arguments.seeds.value_or(1);
    if (arguments.features == "published") {
        lesson.features = spans::FeatureSet::Published;
    }
    if (const std::vector<std::string> names = teachable(registry);
        std::ranges::count(names, lesson.detector) == 0) {
        throw UsageError(std::format("There is no detector '{}' to train.", lesson.detector),
                         std::format("Choose among {}. For the other learnt ones, see 'risk fit'.",
                                     quotedList(names)));
    }
    if (lesson.detector != spanDetector &&
        (arguments.seeds || lesson.study.controls ||
         !(arguments.features + lesson.nli + lesson.reader).empty())) {
        throw UsageError(
            "--features, --nli, --reader, --seeds and --controls are the span detector's.",
            "Leave them out.");
    }
    return lesson;
}

Json jsonOf(const Taught& taught) {
    const Trained& trained = taught.trained;
    Json figures = Json::array();
    for (const SpanFigure& figure : taught.figures) {
        putEstimate(figures.emplace_back(Json{{"name", figure.name}}), "auc", figure.auc);
    }
    return {{"detector", trained.detector},
            {"model", trained.model},
            {"dataset", trained.dataset},
            {"cases", trained.cases},
            {"labels", trained.labels},
            {"auc", orNull(trained.auc)},
            {"figures", figures}};
}

void print(const Taught& taught, const Registry& registry) {
    const Trained& trained = taught.trained;
    printField("Detector", titleOf(trained, registry));
    printField("Model", trained.model);
    printField("Learnt from", std::format("{} of {}. {}", counted(trained.cases, "answer"),
                                          trained.dataset, trained.labels));
    if (trained.auc && taught.figures.empty()) {
        printField("AUC", decimal(*trained.auc) + " of answers, out of fold");
    }
    for (const char* name = "AUC of words"; const SpanFigure& figure : taught.figures) {
        printField(std::exchange(name, ""), describe(figure.auc) + "  " + figure.name);
    }
}

void train(const TrainCommand& arguments, const Registry& registry) {
    const Lesson lesson = lessonOf(arguments, registry);
    requireRoomFor(arguments.out);
    std::optional<Meter> meter;
    char stage = 0;
    // Calls never overlap.
    const Taught taught =
        teach(lesson, workshopOf(registry, arguments.models),
              [&](const std::string& doing, double share) {
                  if (std::exchange(stage, doing.front()) != stage) {
                      meter.emplace();
                  }
                  constexpr int steps = 1000;
                  meter->show(static_cast<std::uintmax_t>(share * steps), steps, doing);
              });
    meter.reset();
    saveTrained(taught.trained, arguments.out);
    printNote("It is in " + arguments.out);
    arguments.json ? printJson(jsonOf(taught)) : print(taught, registry);
}

} // namespace

Command trainCommand() {
    const auto arguments = std::make_shared<TrainCommand>();
    Lesson& lesson = arguments->lesson;
    return {
        "train", "Train a token detector, or calibrate ReWEIGH, and save it",
        joined({{{"PATH", "RUN|TABLE", "A run; for span, a table of evidence, answer and spans",
                  &arguments->path, true},
                 {"--detector", "NAME", "span, reweigh, or one that reads traces, such as cortex",
                  &lesson.detector, true},
                 {"--out", "F", "The trained detector's file", &arguments->out, true},
                 {"--features",
                  "SET",
                  "For span: ours (the default), or the paper's 33",
                  &arguments->features,
                  false,
                  {"extended", "published"}},
                 nliOption(lesson.nli),
                 {"--reader", "MODEL",
                  std::format("For span: the language model; default {}", usualReader),
                  &lesson.reader},
                 {"--seeds", "N", "For span: cross-validate so many times", &arguments->seeds},
                 {"--controls", "",
                  "For span: also a regression, shuffled words and unseen generators",
                  &lesson.study.controls}},
                arguments->models.engineOptions(),
                {jsonOption(arguments->json)}}),
        [arguments](const Registry& registry) { train(*arguments, registry); }};
}

} // namespace cebag::cli
