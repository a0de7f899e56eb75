#include "app/cli/audit_record.h"
#include "app/cli/import_options.h"
#include "app/cli/method_options.h"
#include "app/cli/terminal.h"
#include "core/documents/document.h"
#include "core/experiment/auditor.h"
#include "core/experiment/start.h"
#include "core/files/save.h"
#include "core/text/unicode.h"

#include <format>
#include <iostream>

namespace cebag::cli {

namespace {

struct AuditCommand {
    std::string path;
    std::string columns;
    std::string question;
    std::optional<std::string> answer;
    std::string evidence;
    std::vector<std::string> reports;
    Methods methods{.detectors = {auditDetector}, .labeller = noLabeller};
    bool words = false;
    bool again = false;
    ModelOptions models;
    std::string out;
    bool quote = false;
    bool json = false;
};

void exportAudits(std::span<const AuditedAnswer> answers, const Passages& passages,
                  const AuditCommand& arguments) {
    if (!arguments.out.empty()) {
        saveFile(arguments.out, auditReportOf(answers, arguments.quote ? passages : Passages()));
        printNote("The report is in " + arguments.out);
    }
}

void auditOne(const AuditCommand& arguments, const Workshop& workshop) {
    AuditQuery query{arguments.question, arguments.answer.value_or(""),
                     withReports(arguments.evidence,
                                 std::vector<std::filesystem::path>(arguments.reports.begin(),
                                                                    arguments.reports.end()))};
    const Methods& methods = arguments.methods;
    Auditor auditor(workshop.registry, auditHelpersOf(methods.nli, methods.embedder, workshop),
                    arguments.models.engine());
    auditor.openLibrary(methods.library == noLibrary ? "" : methods.library, workshop);
    if (arguments.words || !methods.span.empty()) {
        auditor.useSpanDetector(methods.span, workshop);
    }
    Passages passages;
    std::vector answers{auditor.audit(query, passages, {})};
    Json record = recordOf(answers.front(), passages);
    if (arguments.again) {
        const Query grounded = auditor.grounded(query, {});
        query.answer = arguments.models.load(workshop.registry, [](const ModelSource&) {})
                           ->ask(grounded, keepingToEvidence(arguments.models.protocol()), {}, {})
                           .answer;
        answers.push_back(auditor.audit(query, passages, {}));
        answers.back().id = "Answered again";
        record["answered_again"] = recordOf(answers.back(), passages);
        record["answered_again"].erase("id");
        record["answered_again"]["answer"] = query.answer;
    }
    exportAudits(answers, passages, arguments);
    if (arguments.json) {
        printJson(record);
        return;
    }
    for (const AuditedAnswer& one : answers) {
        if (!one.id.empty()) {
            std::cout << std::format("\n{}: {}\n", one.id, printable(one.answer));
        }
        printAudit(one, passages);
    }
}

void auditAll(const AuditCommand& arguments, const Workshop& workshop) {
    const auto [file, ownIds] = openRunOrTable(arguments.path, arguments.columns, workshop);
    Methods methods = arguments.methods;
    if (arguments.words) {
        methods.detectors.emplace_back(spanDetector);
    }
    finish(*labelRun(file, methods, arguments.models.engine(), workshop));
    std::vector<AuditedAnswer> answers;
    std::ranges::transform(file->copy().trials, std::back_inserter(answers), auditedOf);
    const Passages passages = passagesOf(answers, workshop.index);
    exportAudits(answers, passages, arguments);
    AuditTally tally;
    Json records = Json::array();
    for (AuditedAnswer& one : answers) {
        tally.add(one.audit);
        one.id = ownIds.contains(one.id) ? ownIds.at(one.id) : one.id;
        records.push_back(recordOf(one, passages));
    }
    if (arguments.json) {
        printJson({{"records", records}, {"summary", jsonOf(tally)}});
        return;
    }
    std::ranges::stable_sort(answers, std::greater(),
                             [](const AuditedAnswer& one) { return priorityOf(one.audit); });
    for (const AuditedAnswer& one : answers) {
        std::cout << std::format("{}\t{}\t{}\n", printable(one.id), headlineOf(one.audit),
                                 printable(one.audit.reason));
    }
    std::cout << '\n';
    printTally(tally);
}

void runAudit(const AuditCommand& arguments, const Registry& registry) {
    const bool single = arguments.answer || arguments.again || !arguments.reports.empty() ||
                        !(arguments.question + arguments.evidence).empty();
    if (arguments.path.empty() ? !arguments.answer : single) {
        throw UsageError(
            "It is not clear what to audit.",
            "Give --answer, with any question and evidence, or else only a run or a table.");
    }
    if (arguments.again == arguments.models.model().empty()) {
        throw UsageError("--answer-again and --model go together.", "Give both, or neither.");
    }
    if (const std::string kind =
            caseFolded(std::filesystem::path(arguments.out).extension().string());
        !arguments.out.empty() && kind != ".html" && kind != ".htm") {
        throw UsageError("The report is a page of HTML.", "Give --out a name that ends in .html.");
    }
    const Workshop workshop = workshopOf(registry, arguments.models);
    single ? auditOne(arguments, workshop) : auditAll(arguments, workshop);
}

} // namespace

Command auditCommand() {
    const auto arguments = std::make_shared<AuditCommand>();
    std::vector<Option> models = arguments->models.options();
    for (Option& option : models) {
        option.required = false; // Only answering again takes a model.
    }
    Methods& methods = arguments->methods;
    return {
        "audit", "Check an answer's claims against the case's report and your library",
        joined(
            {{{"PATH", "RUN|TABLE", "A table has question and answer, and may have evidence",
               &arguments->path},
              {"--columns", "ROLE=HEADER,...", "Which column of a table is which",
               &arguments->columns},
              {"--question", "Q", "What was asked, if anything", &arguments->question},
              {"--answer", "TEXT", "The answer, or a draft report", &arguments->answer},
              {"--evidence", "TEXT", "The case's report", &arguments->evidence},
              {"--report", "F", "The same from DICOM, PDF or text", &arguments->reports},
              libraryOption(methods.library),
              nliOption(methods.nli),
              embedderOption(methods.embedder),
              {"--words", "", "Also mark doubtful words, with the span detector",
               &arguments->words},
              spanOption(methods.span),
              {"--answer-again", "",
               "Have --model answer from the evidence only, and audit that too", &arguments->again},
              {"--out", "F.html", "Write a report", &arguments->out},
              {"--quote", "", "Put passages and file names in it, which may identify a patient",
               &arguments->quote}},
             models,
             {jsonOption(arguments->json)}}),
        [arguments](const Registry& registry) { runAudit(*arguments, registry); }};
}

} // namespace cebag::cli
