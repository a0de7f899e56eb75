#include "app/cli/bench.h"
#include "app/cli/json.h"
#include "app/cli/method_options.h"
#include "app/cli/results.h"
#include "app/cli/terminal.h"
#include "core/domain/bytes.h"
#include "core/experiment/reproduction.h"
#include "core/text/unicode.h"

#include <format>
#include <iostream>

namespace cebag::cli {

namespace {

struct ReproduceCommand {
    ModelOptions models;
    std::string prompt;
    std::string without;
    Option::Count limit;
    std::string out;
    bool json = false;
};

Reproduction choiceOf(const ReproduceCommand& arguments, const hub::Settings& hub) {
    Reproduction choice{
        {}, arguments.limit, arguments.prompt, engine::resolve(arguments.models.engine())};
    const std::vector<Requirement> all = requirementsOf(choice, hub);
    for (const std::string& part : commaSeparated(caseFolded(arguments.without))) {
        bool matched = false;
        for (const Requirement& one : all) {
            if (one.role != Requirement::Role::Helper &&
                caseFolded(one.title + '\n' + one.id).find(part) != std::string::npos) {
                choice.without.insert(one.id);
                matched = true;
            }
        }
        if (!matched) {
            throw UsageError(
                std::format("None of the paper's models or datasets is called '{}'.", part),
                "Give part of a name, such as medgemma or pathvqa.");
        }
    }
    return choice;
}

void printPlan(std::span<const Requirement> requirements, const std::string& outlook) {
    const auto size = [](std::uintmax_t bytes) { return bytes > 0 ? formatBytes(bytes) : ""; };
    TextTable table{outlook, {"Hub id", "Status", "Download", "Memory"}, 2};
    for (const Requirement& one : requirements) {
        table.rows.push_back(
            {{one.id}, {one.state()}, {size(one.download)}, {size(one.memory.total())}});
    }
    printTable(table);
    std::cout << std::endl; // NOLINT(performance-avoid-endl): days may pass before the next line
}

Json jsonOf(std::span<const Requirement> requirements, std::span<const Error> obstacles,
            const Json& seconds) {
    Json plan{{"requirements", Json::array()}, {"obstacles", Json::array()}, {"seconds", seconds}};
    for (const Requirement& one : requirements) {
        plan["requirements"].push_back({{"id", one.id},
                                        {"status", one.state()},
                                        {"download", one.download},
                                        {"memory", one.memory.total()}});
    }
    for (const Error& obstacle : obstacles) {
        plan["obstacles"].push_back(obstacle.what());
    }
    return plan;
}

void reproduce(const ReproduceCommand& arguments, const Registry& registry) {
    const hub::Settings hub = hub::Settings::fromEnvironment();
    const Reproduction choice = choiceOf(arguments, hub);
    const bool runs = !arguments.out.empty();
    std::vector<Requirement> requirements = requirementsOf(choice, hub);
    checkMemory(requirements, choice.options);
    if (arguments.models.download()) {
        checkAccess(requirements, hub, {});
    }
    std::vector<Error> obstacles = obstaclesTo(choice, requirements, registry, hub);
    if (runs && !arguments.models.download() &&
        std::ranges::any_of(requirements, &Requirement::download)) {
        obstacles.emplace_back("Some models or datasets are not on this machine.",
                               "Add --download.");
    }

    // A device with no memory to spare is among the obstacles.
    const Result<engine::Speed> measured =
        attempt([&] { return engine::measureSpeed(choice.options); });
    const std::optional speed = measured.ok() ? std::optional(measured.value()) : std::nullopt;
    if (!arguments.json) {
        printPlan(requirements, outlookOf(choice, requirements, speed));
    } else if (runs) {
        printNote(outlookOf(choice, requirements, speed));
    } else {
        printJson(
            jsonOf(requirements, obstacles, speed ? Json(secondsFor(choice, *speed)) : Json()));
    }
    std::ranges::for_each(obstacles, printError);
    if (!obstacles.empty()) {
        throw Error("Nothing was downloaded or run.",
                    "Mend the causes above. --without leaves out a model or a dataset.");
    }
    if (!runs) {
        printNote("To start, add --out with a folder for the runs.");
        return;
    }
    {
        Meter meter;
        fetch(requirements, registry, hub,
              [&](const hub::Progress& progress) { meter.show(progress); }, {});
    }
    runAll(gridOf(choice).experiments(), {arguments.out, true, false, arguments.json},
           arguments.models, registry);
}

} // namespace

Command reproduceCommand() {
    const auto arguments = std::make_shared<ReproduceCommand>();
    return {"reproduce", "Run the paper's models on its datasets, and compare with its results",
            joined({{{"--out", "DIR", "The folder for the runs; without it, only the plan is shown",
                      &arguments->out},
                     {"--green-prompt", "F", "GREEN's utils.py, which holds its prompt",
                      &arguments->prompt},
                     {"--without", "A,B", "Leave out the models and datasets so named",
                      &arguments->without},
                     {"--limit", "N", "Only the first so many cases of each dataset",
                      &arguments->limit}},
                    arguments->models.engineOptions(),
                    {jsonOption(arguments->json)}}),
            [arguments](const Registry& registry) { reproduce(*arguments, registry); }};
}

} // namespace cebag::cli
