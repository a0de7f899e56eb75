#include "core/exchange/roles.h"

#include "core/report/csv_tables.h"
#include "core/tables/cells.h"
#include "core/tables/names.h"

#include <algorithm>
#include <format>

namespace cebag::exchange {

namespace {

const std::set<std::string>& answerHeaders() {
    static const std::set<std::string> headers{
        "answer",          "prediction",      "predictions", "pred",
        "predanswer",      "modelanswer",     "genanswer",   "generation",
        "generatedanswer", "predictedanswer", "response",    "modelresponse",
        "output",          "modeloutput",     "completion",  "candidate",
        "hypothesis"};
    return headers;
}

/// Its first header wins, and so on.
ColumnRole ranked(const char* name, std::initializer_list<const char*> headers) {
    ColumnRole role{name};
    role.headers.reserve(headers.size());
    for (const char* header : headers) {
        role.headers.push_back({header});
    }
    return role;
}

/// In our cases.csv, any other column is a detector, whatever it is called.
void keepOurOwnHeaders(std::vector<ColumnRole>& roles) {
    const std::vector<std::string> ours = caseColumns();
    for (ColumnRole& role : roles) {
        role.headers.clear();
        if (std::ranges::count(ours, role.name) > 0) {
            role.headers.push_back({plain(role.name)});
        }
    }
}

std::vector<ColumnRole> rolesOf(Kind kind) {
    std::vector<ColumnRole> roles{
        ranked("id", {"customid", "id", "qid", "questionid", "caseid", "sampleid", "imgidx",
                      "completionid"}),
        usualRole("question"),
        {"reference",
         {{"reference"},
          {"references", "ref", "refanswer", "referenceanswer", "groundtruth", "groundtruthanswer",
           "gt", "gtanswer", "gold", "goldanswer", "truth", "trueanswer", "correctanswer",
           "expected", "expectedanswer"}}},
        {"answer", {answerHeaders(), {"text"}}},
        {"label",
         {{"label", "hallucinated", "hallucination", "ishallucinated", "ishallucination"}}},
        {"correct", {{"correct", "iscorrect"}}},
        ranked("label_score", {"labelscore", "greenscore"}),
        usualRole("image"),
        usualRole("patient"),
        ranked("group", {"group", "groupid"}),
        ranked("closed", {"closed", "isclosed", "answertype"}),
        usualRole("type"),
        ranked("model", {"model", "modelname", "modelid"}),
        ranked("tokens", {"tokentext", "tokens"}),
        ranked("logp", {"logp", "tokenlogprobs", "logprobs", "logps"}),
        ranked("logp_text", {"logptext", "logprobstext", "textlogprobs", "logpnoimage"}),
        ranked("entropy", {"tokenentropy", "tokenentropies", "entropies", "entropy"}),
        ranked("draws", {"drawtext", "draws", "sampledanswers", "samples"}),
        ranked("draw_mean_logp", {"drawmeanlogp", "drawlogp", "drawlogprobs", "samplelogprobs"}),
        ranked("perturbed_draws", {"perturbedtext", "perturbeddraws", "perturbedsamples"}),
        ranked("perturbed_mean_logp", {"perturbedmeanlogp", "perturbedlogp", "perturbedlogprobs"}),
        ranked("stop_reason", {"stopreason", "finishreason"}),
        ranked("failure", {"failure", "error"}),
        ranked("label_note", {"labelnote", "greenanalysis"})};
    for (const char* name :
         {"token_id", "token_stop", "scored", "answer_cluster", "draw_cluster", "perturbed_cluster",
          "labeller", "labeller_label", "review", "own_id", "cebag_format"}) {
        roles.push_back({name, {{plain(name)}}});
    }
    // Elsewhere, a column of such a name is a score like any other.
    for (ColumnRole term :
         {ranked("sigma", {"sigmaonly", "sigma", "logprobstd", "stdlogprob", "logpstd", "std"}),
          ranked("gain", {"gain", "g", "totalgain", "evidencegain", "bayesiangain"}),
          ranked("e_only", {"eonly", "gainpertoken", "meangain", "avggain", "e", "evidence"}),
          ranked("length", {"length", "l", "ntokens", "numtokens", "seqlen"})}) {
        if (!isAuthors(kind)) {
            term.headers.clear();
        }
        roles.push_back(std::move(term));
    }
    if (kind == Kind::Plain) {
        roles.push_back(ranked("evidence", {"evidence"}));
        roles.push_back(ranked("spans", {"spans", "wrongspans"}));
    }
    if (kind == Kind::Cases) {
        keepOurOwnHeaders(roles);
    }
    return roles;
}

std::map<std::string, std::string> choicesFor(const Input& input, const ImportOptions& options) {
    std::map<std::string, std::string> chosen = options.columns;
    std::erase_if(chosen, [&](const auto& choice) {
        return !choice.second.empty() && columnsCalled(input.table, choice.second).empty();
    });
    if (input.kind == Kind::Completions) {
        chosen["answer"] = "";
    }
    if (isAuthors(input.kind) && !columnsCalled(input.table, "img_idx").empty()) {
        chosen.try_emplace("id", "img_idx");
    }
    if (input.kind == Kind::PerSample && !columnsCalled(input.table, "green_score").empty()) {
        chosen.try_emplace("label", ""); // Which way round theirs would be is not known.
    }
    return chosen;
}

/// A column `entropy` or `tokens` with one number in each row is no list, nor is `error` a message.
void releaseNumbers(Columns& columns, const Table& table, const ImportOptions& options) {
    for (const char* role :
         {"tokens", "logp", "logp_text", "entropy", "draws", "failure", "evidence", "spans"}) {
        const auto isOneValue = [&](const Row& row) {
            const std::string_view cell = row[columns[role]];
            return cell.find_first_of("[|") == std::string_view::npos;
        };
        if (columns.has(role) && !options.columns.contains(role) &&
            std::ranges::all_of(table.rows, isOneValue)) {
            if (const Numbers numbers = numbersIn(table, columns[role]);
                numbers.count > numbers.unread.size()) {
                columns.byRole.erase(role);
            }
        }
    }
}

} // namespace

ColumnFinder finderFor(Kind kind, std::map<std::string, std::string> chosen) {
    return {rolesOf(kind), std::move(chosen)};
}

bool namesAnswersOtherwise(const Input& input, const ImportOptions& options) {
    if (const auto choice = options.columns.find("answer"); choice != options.columns.end()) {
        return plain(choice->second) != "answer";
    }
    return input.kind == Kind::Completions ||
           std::ranges::any_of(input.table.headers, [](const std::string& header) {
               return plain(header) != "answer" && answerHeaders().contains(plain(header));
           });
}

Columns columnsOf(const Input& input, const ImportOptions& options, bool answerIsReference,
                  Notes& notes) {
    std::map<std::string, std::string> chosen = choicesFor(input, options);
    const Table& table = input.table;
    if (const std::vector<std::size_t> answer = columnsCalled(table, "answer");
        answerIsReference && answer.size() == 1 && !options.columns.contains("reference") &&
        finderFor(input.kind, chosen).candidates(table, "reference").empty()) {
        chosen["reference"] = table.headers[answer.front()];
        notes.add(std::format("In {}, '{}' is taken for the reference answer.", input.path.string(),
                              chosen["reference"]));
    }
    Columns columns = finderFor(input.kind, chosen).find(table, input.path.string());
    if (columns.doubt) {
        throw Error(*columns.doubt);
    }
    releaseNumbers(columns, table, options);
    return columns;
}

} // namespace cebag::exchange
