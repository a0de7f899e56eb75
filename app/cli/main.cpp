#include "app/cli/command.h"
#include "app/cli/terminal.h"
#include "app/outside_plugins.h"
#include "app/startup.h"

#include <QApplication>

#include <CLI/CLI.hpp>

#include <iostream>

namespace cebag::cli {

namespace {

enum ExitStatus { Done = 0, Failed = 1, BadUsage = 2 };

void declare(CLI::App& parser, const Option& option) {
    CLI::Option* declared = std::visit(
        [&]<typename T>(T* target) {
            if constexpr (std::is_same_v<T, bool>) {
                return parser.add_flag(option.name, *target, option.help);
            } else if constexpr (std::is_same_v<T, std::optional<std::string>>) {
                // The parser would read an empty text as no value.
                return parser.add_option_function<std::string>(
                    option.name, [target](const std::string& text) { *target = text; },
                    option.help);
            } else {
                return parser.add_option(option.name, *target, option.help);
            }
        },
        option.target);
    declared->required(option.required)->type_name(option.valueName);
    if (std::holds_alternative<Option::Count*>(option.target)) {
        declared->check(CLI::Range(1, 1'000'000).description(""));
    }
    if (!option.choices.empty()) {
        declared->check(CLI::IsMember(option.choices));
    }
}

Registry plugins() {
    Registry all = withOutsidePlugins(builtInPlugins());
    for (const auto& [file, refusal] : all.outside) {
        if (!refusal.empty()) {
            printNote(refusal);
        }
    }
    return all;
}

int run(int argc, char** argv) {
    const std::vector commands{
        askCommand(),         evaluateCommand(), reproduceCommand(), importCommand(),
        labelCommand(),       reportCommand(),   riskFitCommand(),   riskApplyCommand(),
        riskMetricsCommand(), auditCommand(),    libraryCommand(),   trainCommand(),
        mergeCommand(),       submitCommand(),   datasetCommand(),   studyCommand(),
        renderCommand(),      pullCommand(),     doctorCommand()};
    CLI::App parser(
        "Scores how suspect a vision-language model's answer is. For research use only.", "cebag");
    parser.set_version_flag("--version", programVersion());
    parser.require_subcommand(1);
    CLI::App* risk = nullptr;
    const Command* chosen = &commands.front();
    for (const Command& command : commands) {
        const std::size_t gap = command.name.find(' ');
        if (gap != std::string::npos && risk == nullptr) {
            risk = parser.add_subcommand("risk", "Fit, apply and measure calibrated risks")
                       ->require_subcommand(1);
        }
        CLI::App* subcommand = (gap == std::string::npos ? &parser : risk)
                                   ->add_subcommand(command.name.substr(gap + 1), command.summary);
        subcommand->callback([&] { chosen = &command; });
        for (const Option& option : command.options) {
            declare(*subcommand, option);
        }
    }
    try {
        parser.parse(argc, parser.ensure_utf8(argv));
    } catch (const CLI::ParseError& error) {
        return parser.exit(error) == 0 ? Done : BadUsage;
    }
    const Command& command = *chosen;
    // Qt gets no arguments, so that it takes none of ours for its own.
    int programOnly = 1;
    if (command.draws) {
        qputenv("QT_QPA_PLATFORM", "offscreen");
        const Application<QApplication> application(programOnly, argv);
        command.run(plugins());
    } else {
        const Application<QCoreApplication> application(programOnly, argv);
        command.run(plugins());
    }
    if (!std::cout.flush()) {
        throw Error("The output could not be written.", "Check the free space where it goes.");
    }
    return Done;
}

} // namespace

} // namespace cebag::cli

int main(int argc, char** argv) {
    using namespace cebag;
    try {
        return cli::run(argc, argv);
    } catch (const cli::UsageError& error) {
        cli::printError(error);
        return cli::BadUsage;
    } catch (...) {
        cli::printError(currentError());
        return cli::Failed;
    }
}
