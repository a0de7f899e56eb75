#include "core/exchange/authors.h"

#include "core/exchange/score_columns.h"
#include "core/tables/cells.h"
#include "core/tables/names.h"

#include <QRegularExpression>

#include <algorithm>
#include <format>

namespace cebag::exchange {

namespace {

struct Prefix {
    std::string dataset;
    std::string mode;
    std::string model;
};

Prefix partsOf(const std::string& prefix) {
    static const QRegularExpression form("^(.+?)_(open|closed?|all)(?:_(.+))?$",
                                         QRegularExpression::CaseInsensitiveOption);
    const QRegularExpressionMatch match = form.match(QString::fromStdString(prefix));
    return {match.captured(1).toStdString(), match.captured(2).toLower().toStdString(),
            match.captured(3).toStdString()};
}

bool removeOnce(std::string& text, std::string_view part) {
    const std::size_t at = text.find(part);
    if (at != std::string::npos) {
        text.erase(at, part.size());
    }
    return at != std::string::npos;
}

/// Its three parts in any order and spelling, and nothing else.
bool spells(const std::string& setting, const std::string& prefix) {
    const Prefix parts = partsOf(prefix);
    std::string rest = plain(setting);
    return !rest.empty() && (rest == plain(prefix) ||
                             (removeOnce(rest, plain(parts.model)) &&
                              removeOnce(rest, plain(parts.dataset)) && rest == parts.mode));
}

/// Whichever way a table is laid out, a number's row and its header say these between them.
struct Figure {
    std::string setting;
    std::string detector;
    std::string metric; ///< "auc" or "aug".
    double value = 0;
};

/// Takes the metric and the detector that a text names, and returns the rest of it.
std::string readInto(Figure& figure, std::string_view text) {
    std::string rest = plain(text);
    for (const std::string_view metric : {"rocauc", "auroc", "auc", "aug"}) {
        if ((rest.starts_with(metric) || rest.ends_with(metric)) && removeOnce(rest, metric)) {
            figure.metric = metric == "aug" ? "aug" : "auc";
        }
    }
    if (std::string detector = builtInName(rest); !detector.empty()) {
        figure.detector = std::move(detector);
        return {};
    }
    return rest;
}

bool namesSetting(const std::string& header) {
    static const std::set<std::string> headers{"setting", "prefix", "config",  "dataset",
                                               "mode",    "model",  "modeltag"};
    return headers.contains(plain(header));
}

Figure contextOf(const Table& table, const Row& row, const std::vector<Numbers>& columns) {
    const bool named = std::ranges::any_of(table.headers, namesSetting);
    Figure context;
    std::string whole;
    for (std::size_t column = 0; column < columns.size(); ++column) {
        const std::string header = plain(table.headers[column]);
        if (header == "setting" || header == "prefix") {
            whole = row[column];
        }
        if (namesSetting(header) ||
            (columns[column].count == 0 && !readInto(context, row[column]).empty() && !named)) {
            context.setting.append(context.setting.empty() ? "" : " ").append(row[column]);
        }
    }
    if (!whole.empty()) {
        context.setting = whole;
    }
    return context;
}

std::vector<Figure> figuresIn(const Table& table) {
    std::vector<Numbers> columns;
    columns.reserve(table.headers.size());
    for (std::size_t column = 0; column < table.headers.size(); ++column) {
        columns.push_back(numbersIn(table, column));
    }
    std::vector<Figure> figures;
    for (std::size_t index = 0; index < table.rows.size(); ++index) {
        const Figure context = contextOf(table, table.rows[index], columns);
        for (std::size_t column = 0; column < columns.size(); ++column) {
            Figure figure = context;
            std::string rest = readInto(figure, table.headers[column]);
            if (figure.setting.empty()) {
                figure.setting = std::exchange(rest, {});
            }
            // What is left of "auc_low" or "best_lambda" shows it to be something else.
            const std::optional<double>& value = columns[column].values[index];
            if (value && (rest.empty() || rest == "value") && !figure.detector.empty() &&
                !figure.metric.empty()) {
                figure.value = *value;
                figures.push_back(std::move(figure));
            }
        }
    }
    return figures;
}

} // namespace

RunHeader headerOfPrefix(const std::string& prefix) {
    const Prefix parts = partsOf(prefix);
    RunHeader header{.mode = parts.mode == "close" ? "closed" : parts.mode, .model = parts.model};
    for (const char* name : {"VQA-RAD", "SLAKE", "PathVQA"}) {
        if (plain(name) == plain(parts.dataset)) {
            header.dataset = name;
        }
    }
    return header;
}

void addPublished(const Input& summary, const std::map<std::string, RunHeader*>& runs,
                  Notes& notes) {
    const std::string name = plain(summary.path.stem().string());
    if (name.starts_with("greenthreshold") || name.starts_with("computationaloverhead")) {
        return;
    }
    const std::vector<Figure> figures = figuresIn(summary.table);
    if (figures.empty()) {
        notes.add(std::format("{} is left out, as it names no known detector's AUC or AUG.",
                              summary.path.string()));
    }
    std::map<std::string, double> highest;
    for (const Figure& figure : figures) {
        highest[figure.metric] = std::max(highest[figure.metric], figure.value);
    }
    std::set<std::string> strays;
    for (const Figure& figure : figures) {
        const double value = figure.value / (highest[figure.metric] > 1 ? 100 : 1);
        const auto run = std::ranges::find_if(
            runs, [&](const auto& candidate) { return spells(figure.setting, candidate.first); });
        if (run == runs.end()) {
            strays.insert(figure.setting);
        } else if (value >= 0 && value <= 1) {
            Published& published = run->second->published[figure.detector];
            (figure.metric == "auc" ? published.auc : published.aug) = value;
        }
    }
    if (!strays.empty()) {
        notes.add(std::format("{} has figures for {}, but no file of cases is named so.",
                              summary.path.string(), quotedList({strays.begin(), strays.end()})));
    }
}

} // namespace cebag::exchange
