#include "core/exchange/score_columns.h"

#include "core/exchange/roles.h"
#include "core/stats/lambda.h"
#include "core/tables/cells.h"
#include "core/tables/names.h"

#include <QRegularExpression>

#include <algorithm>
#include <cmath>
#include <format>

namespace cebag::exchange {

namespace {

using Values = std::vector<std::optional<double>>;

/// Whether one of the words of "PatientAge" or "study_date" is among these.
bool hasWord(const std::string& header, const QRegularExpression& words) {
    static const QRegularExpression hump("(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|[^A-Za-z]+");
    return std::ranges::any_of(
        QString::fromStdString(header).split(hump),
        [&](const QString& word) { return words.match(word.toLower()).hasMatch(); });
}

/// An age, a date or a record's number must not reach a run, and from there an export.
bool looksLikeScore(const std::string& header, const Values& values) {
    static const QRegularExpression scoreWords(
        "score|^prob|entropy|uncertain|confiden|suspic|halluc|perplex|^rank$|^risk$");
    static const QRegularExpression otherWords(
        "patient|subject|accession|birth|mrn|timestamp|^(u?ids?|age|dob|date|datetime|year|month|"
        "day|time|created|seconds|latency|study|series|instance|visit|encounter|exam|record|row|"
        "index|idx|number|no|nr|frame|frames|slice|window|level|zip|postcode|phone|ssn|nhs|sex|"
        "gender|weight|height|width|bmi|lat|lon|latitude|longitude|site|room|bed|seed|fold|split|"
        "unnamed|column|temperature)$");
    std::set<double> distinct;
    std::size_t count = 0;
    for (const std::optional<double>& value : values) {
        if (value) {
            distinct.insert(*value);
            ++count;
        }
    }
    const double lowest = *distinct.begin();
    const double highest = *distinct.rbegin();
    const bool whole = std::ranges::all_of(distinct, [](double x) { return x == std::trunc(x); });
    // Years, and dates as spreadsheets and programs count them, lie above these.
    if (whole ? highest >= 1900 : lowest >= 10'000) {
        return false;
    }
    const bool numbersTheRows = whole && count > 2 && distinct.size() == count && lowest >= 0 &&
                                lowest <= 2 && highest - lowest + 1 == static_cast<double>(count);
    return hasWord(header, scoreWords) || !(hasWord(header, otherWords) || numbersTheRows);
}

void addDetector(Sheet& sheet, const std::string& name, const Values& values) {
    if (std::ranges::count(sheet.detectors, name) > 0) {
        throw Error(std::format("Two columns of {} are the score '{}'.", sheet.path.string(), name),
                    "Rename one, or name the one you mean with --scores.");
    }
    sheet.detectors.push_back(name);
    for (std::size_t index = 0; index < values.size(); ++index) {
        const std::optional<double>& value = values[index];
        sheet.entries[index].scores[name] = value && std::isfinite(*value)
                                                ? Score{value}
                                                : Score{{}, "The file gives it no such score."};
    }
}

Values combined(const Values& left, const Values& right, double (*combine)(double, double)) {
    Values values;
    std::ranges::transform(left, right, std::back_inserter(values), [&](auto one, auto other) {
        return one && other ? std::optional(combine(*one, *other)) : std::nullopt;
    });
    return values;
}

/// Empty unless it is clear: a gain may be the sum G, or already per token.
Values evidenceTerms(const Table& table, const Columns& columns, const ImportOptions& options) {
    if (columns.has("e_only")) {
        const Values values = numbersIn(table, columns["e_only"]).values;
        const bool mayBeSigned =
            options.columns.contains("e_only") ||
            plain(table.headers[columns["e_only"]]).find("gain") != std::string::npos;
        if (mayBeSigned ||
            std::ranges::none_of(values, [](auto value) { return value.value_or(0) < 0; })) {
            return combined(values, values, [](double value, double) { return std::abs(value); });
        }
    }
    if (!columns.has("gain") || !columns.has("length")) {
        return {};
    }
    return combined(
        numbersIn(table, columns["gain"]).values, numbersIn(table, columns["length"]).values,
        [](double gain, double length) { return length >= 1 ? std::abs(gain) / length : NAN; });
}

void addTerms(Sheet& sheet, const Table& table, const Columns& columns,
              const ImportOptions& options, Notes& notes) {
    const Values sigma = numbersIn(table, columns["sigma"]).values;
    const Values evidence = evidenceTerms(table, columns, options);
    if (columns.has("sigma") && !evidence.empty() &&
        std::ranges::count(sheet.detectors, "cebag") == 0) {
        addDetector(sheet, "cebag", combined(sigma, evidence, [](double spread, double shift) {
                        return tunedCebag(spread, shift, 1);
                    }));
        notes.add(
            columns.has("e_only")
                ? std::format("CEBaG is computed with '{}' as E.", table.headers[columns["e_only"]])
                : std::format("CEBaG is computed with '{}' as G, the sum over '{}' tokens.",
                              table.headers[columns["gain"]], table.headers[columns["length"]]));
    }
    if (columns.has("sigma")) {
        addDetector(sheet, "sigma_only", sigma);
    }
    if (!evidence.empty()) {
        addDetector(sheet, "e_only", evidence);
    } else if (columns.has("gain") || columns.has("e_only")) {
        const std::string& header = table.headers[std::min(columns["gain"], columns["e_only"])];
        notes.add(std::format("It is unclear whether '{0}' is the gain of a whole answer or of a "
                              "token, so neither E nor CEBaG is computed from it. Say which, with "
                              "--columns e_only={0} or --columns gain={0},length=HEADER.",
                              header));
    }
    if (columns.has("length")) {
        addDetector(sheet, "length", numbersIn(table, columns["length"]).values);
    }
}

/// Which of the columns without a role are scores.
class Sieve {
public:
    Sieve(const Sheet& sheet, const Table& table, const ImportOptions& options)
        : sheet_(&sheet),
          table_(&table),
          usual_(finderFor(Kind::Plain, {})),
          choosing_(!options.scores.empty()) {
        for (const std::string& header : options.scores) {
            std::ranges::copy(columnsCalled(table, header), std::inserter(chosen_, chosen_.end()));
        }
    }

    bool takes(std::size_t column, const Numbers& numbers) const {
        const std::string& header = table_->headers[column];
        const bool isBuiltIn = !builtInName(header).empty();
        if (chosen_.contains(column) && numbers.count == 0) {
            throw Error(std::format("The column '{}' of {} holds no numbers.", header,
                                    sheet_->path.string()),
                        "Write them without thousands separators, or leave it out of --scores.");
        }
        if (choosing_ || numbers.count == 0 || numbers.count < numbers.unread.size()) {
            return chosen_.contains(column);
        }
        // GREEN's counts of errors are the label itself.
        if (isBuiltIn || sheet_->kind == Kind::Green || sheet_->kind == Kind::PerSample) {
            return isBuiltIn;
        }
        return isAmongOurDetectors(column) ||
               ((!usual_.knows(header) || plain(header) == "entropy") &&
                looksLikeScore(header, numbers.values));
    }

private:
    bool isAmongOurDetectors(std::size_t column) const {
        const std::vector<std::size_t> before = columnsCalled(*table_, "label_score");
        const std::vector<std::size_t> after = columnsCalled(*table_, "group");
        return sheet_->kind == Kind::Cases && !before.empty() && !after.empty() &&
               before.front() < column && column < after.front();
    }

    const Sheet* sheet_;
    const Table* table_;
    ColumnFinder usual_;
    bool choosing_;
    std::set<std::size_t> chosen_;
};

void takeColumn(Sheet& sheet, const std::string& header, Numbers numbers, Notes& notes) {
    const std::string builtIn = builtInName(header);
    if (builtIn == "radflag" && isAuthors(sheet.kind)) {
        // Theirs is a confidence.
        numbers.values = combined(numbers.values, numbers.values,
                                  [](double share, double) { return 1 - share; });
    }
    addDetector(sheet, builtIn.empty() ? header : builtIn, numbers.values);
    for (const std::size_t index : numbers.unread) {
        notes.addCase(std::format("no score, as what is under '{}' is no plain number.", header),
                      sheet.entries[index].name());
    }
}

} // namespace

std::string builtInName(std::string_view header) {
    static const std::map<std::string, std::string> names = [] {
        std::map<std::string, std::string> all{
            {"cebg", "cebag"}, {"cebgpp", "cebag"}, {"cebgtuned", "cebag_tuned"}};
        for (const char* name : {"cebag", "sigma_only", "e_only", "cebag_tuned", "avg_prob",
                                 "max_prob", "avg_ent", "max_ent", "length", "se", "radflag",
                                 "vase", "disagreement", "cluster_entropy", "ungrounded"}) {
            all[plain(name)] = name;
        }
        return all;
    }();
    const auto found = names.find(plain(header));
    return found == names.end() ? "" : found->second;
}

void addScores(Sheet& sheet, const Table& table, const Columns& columns,
               const ImportOptions& options, Notes& notes) {
    const Sieve sieve(sheet, table, options);
    std::vector<std::string> taken;
    std::vector<std::string> left;
    for (std::size_t column = 0; column < table.headers.size(); ++column) {
        if (std::ranges::any_of(columns.byRole,
                                [&](auto& role) { return role.second == column; })) {
            continue;
        }
        throwIfStopped(options.stop);
        const std::string& header = table.headers[column];
        if (Numbers numbers = numbersIn(table, column); sieve.takes(column, numbers)) {
            takeColumn(sheet, header, std::move(numbers), notes);
            if (builtInName(header).empty() || (!isAuthors(sheet.kind) && !isOurs(sheet.kind))) {
                taken.push_back(header);
            }
        } else if (numbers.count + numbers.unread.size() > 0 && sheet.kind != Kind::Green) {
            left.push_back(header);
        }
    }
    addTerms(sheet, table, columns, options, notes);
    if (!taken.empty()) {
        notes.add(std::format("Taken as detectors, with higher for more suspect: {}.",
                              quotedList(taken)));
    }
    if (!left.empty()) {
        notes.add(std::format("Columns left out: {}. --scores names those that are detectors, and "
                              "--columns gives the others a role.",
                              quotedList(left)));
    }
}

} // namespace cebag::exchange
