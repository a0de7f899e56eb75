#include "core/exchange/completions.h"

#include "core/exchange/observation.h"
#include "core/identity/ids.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <format>
#include <ranges>

namespace cebag::exchange {

namespace {

using nlohmann::json;

constexpr std::array nestedFields{"choices", "response", "completion", "body",
                                  "request", "messages", "error",      "metadata"};
constexpr std::array idleFields{"usage",        "object", "created", "system_fingerprint",
                                "service_tier", "method", "url"};

/// Null if it has no such key.
const json& at(const json& value, const char* key) {
    static const json nothing;
    const auto found = value.find(key);
    return found == value.end() ? nothing : *found;
}

std::string textOf(const json& value) {
    if (value.is_string()) {
        return value.get<std::string>();
    }
    return value.is_null() || value.is_structured() ? "" : value.dump();
}

bool hasExactly(const Table& table, std::string_view header) {
    return std::ranges::count(table.headers, header) > 0;
}

json recordOf(const Table& table, const Row& row) {
    json record = json::object();
    for (std::size_t column = 0; column < table.headers.size(); ++column) {
        if (row[column].find_first_of("{[") == 0 &&
            std::ranges::count(nestedFields, table.headers[column]) > 0) {
            record[table.headers[column]] = json::parse(row[column], nullptr, false);
        }
    }
    return record;
}

/// Null if there is none. The choices of a multiple-choice question are not a completion's.
const json* completionIn(const json& record) {
    const json& response = at(record, "response");
    for (const json* place : {&record, &at(response, "body"), &response, &at(record, "completion"),
                              &at(record, "body")}) {
        const json& choices = at(*place, "choices");
        if (choices.is_array() && !choices.empty() &&
            (choices[0].contains("message") || choices[0].contains("finish_reason") ||
             choices[0].contains("logprobs"))) {
            return place;
        }
    }
    return nullptr;
}

/// A message's content is text, or a list of parts.
std::string contentOf(const json& message) {
    const json& content = at(message, "content");
    std::string text = textOf(content);
    for (const json& part : content) {
        if (const std::string more = textOf(at(part, "text")); !more.empty()) {
            text += (text.empty() ? "" : "\n") + more;
        }
    }
    return text;
}

void readRequest(const json& record, Cells& cells) {
    const json& request = at(record, "request");
    for (const json* place : {&record, &request, &at(request, "body"), &at(record, "body")}) {
        if (const json& prompt = at(*place, "prompt"); prompt.is_string()) {
            cells["prompt"] = textOf(prompt);
        }
        for (const json& message : at(*place, "messages")) {
            if (at(message, "role") != "user") {
                continue;
            }
            // Earlier turns are examples, which all cases may share.
            cells["prompt"] = contentOf(message);
            json images = json::array();
            for (const json& part : at(message, "content")) {
                const json& image = at(part, "image_url");
                if (const std::string url = textOf(image.is_object() ? at(image, "url") : image);
                    !url.empty()) {
                    images.push_back(digestOf(std::array{url}));
                }
            }
            cells["shown"] = images.dump();
        }
    }
}

struct Choice {
    std::string text;
    json tokens = json::array();
    std::vector<std::string> logp;
    std::string finish;
    bool isAnswer = false;
};

Choice choiceOf(const json& source) {
    const json& message = at(source, "message");
    const json& logprobs = at(source, "logprobs");
    Choice choice{.text = message.is_object() ? contentOf(message) : textOf(at(source, "text")),
                  .finish = textOf(at(source, "finish_reason"))};
    choice.isAnswer = choice.finish != "content_filter" &&
                      !(at(message, "content").is_null() && at(source, "text").is_null());
    for (const json& token : at(logprobs, "content")) {
        choice.tokens.push_back(textOf(at(token, "token")));
        choice.logp.push_back(textOf(at(token, "logprob")));
    }
    if (choice.logp.empty()) {
        std::ranges::transform(at(logprobs, "tokens"), std::back_inserter(choice.tokens), textOf);
        std::ranges::transform(at(logprobs, "token_logprobs"), std::back_inserter(choice.logp),
                               textOf);
    }
    return choice;
}

json meanLogpOf(const Choice& choice) {
    double sum = 0;
    for (const std::string& item : choice.logp) {
        sum += logProbabilityIn(item).value_or(NAN);
    }
    return sum / static_cast<double>(choice.logp.size()); // Printed as null if it is no number.
}

void readChoices(const json& completion, Cells& cells) {
    std::vector<const json*> choices;
    std::ranges::transform(at(completion, "choices"), std::back_inserter(choices),
                           [](const json& choice) { return &choice; });
    std::ranges::stable_sort(choices, {}, [](const json* choice) {
        const json& index = at(*choice, "index");
        return index.is_number() ? index.get<double>() : 0;
    });
    const Choice first = choiceOf(*choices.front());
    if (!first.isAnswer) {
        cells["fault"] = "The model gave no answer: it refused, was filtered or called a tool.";
        return;
    }
    cells["answer"] = first.text;
    cells["stop_reason"] = first.finish;
    cells["tokens"] = first.tokens.dump();
    cells["logp"] = json(first.logp).dump();
    json draws = json::array();
    json means = json::array();
    for (const json* source : choices | std::views::drop(1)) {
        const Choice draw = choiceOf(*source);
        draws.push_back(draw.isAnswer ? draw.text : "");
        means.push_back(meanLogpOf(draw));
    }
    cells["draws"] = draws.dump();
    cells["draw_mean_logp"] = means.dump();
}

/// The server's message may quote an address or a key, so it is only for the screen.
void readError(const json& record, Cells& cells) {
    const json& response = at(record, "response");
    const json& status = at(response, "status_code");
    cells["fault"] = status.is_number_integer() && status != 200
                         ? std::format("The request failed with status {}.", status.dump())
                         : "The request gave no answer.";
    for (const json* place : {&record, &response, &at(response, "body")}) {
        if (const std::string message = textOf(at(at(*place, "error"), "message"));
            !message.empty()) {
            cells["failure"] = message;
        }
    }
}

void addColumns(const json& metadata, Table& table, Row& row) {
    constexpr std::size_t mostColumns = 256;
    for (const auto& [key, value] : metadata.items()) {
        if (!hasExactly(table, key) && table.headers.size() < mostColumns) {
            table.headers.push_back(key);
        }
        const auto column =
            static_cast<std::size_t>(std::ranges::find(table.headers, key) - table.headers.begin());
        if (column < table.headers.size() && row[column].empty()) {
            row.cells.resize(std::max(row.cells.size(), column + 1));
            row.cells[column] = textOf(value);
        }
    }
}

void removeApiColumns(Table& table) {
    for (std::size_t column = table.headers.size(); column-- > 0;) {
        std::string& header = table.headers[column];
        const auto offset = static_cast<std::ptrdiff_t>(column);
        if (std::ranges::count(nestedFields, header) + std::ranges::count(idleFields, header) > 0) {
            table.headers.erase(table.headers.begin() + offset);
            for (Row& row : table.rows) {
                row.cells.resize(std::max(row.cells.size(), column + 1));
                row.cells.erase(row.cells.begin() + offset);
            }
        } else if (header == "id" && std::ranges::any_of(table.rows, [&](const Row& row) {
                       return row[column].find("cmpl-") != std::string_view::npos;
                   })) {
            header = "completion_id"; // Any id of the user's goes first.
        }
    }
}

} // namespace

bool holdsCompletions(const Table& table) {
    return std::ranges::any_of(table.rows, [&](const Row& row) {
        const json record = recordOf(table, row);
        return completionIn(record) != nullptr ||
               (hasExactly(table, "custom_id") &&
                (record.contains("body") || at(record, "error").is_object() ||
                 at(record, "response").contains("status_code")));
    });
}

std::vector<Cells> takeCompletions(Table& table, const std::stop_token& stop) {
    const bool hasReplies = hasExactly(table, "choices") || hasExactly(table, "response") ||
                            hasExactly(table, "completion") || hasExactly(table, "error");
    std::vector<Cells> rows;
    rows.reserve(table.rows.size());
    for (Row& row : table.rows) {
        throwIfStopped(stop);
        const json record = recordOf(table, row);
        Cells& cells = rows.emplace_back();
        readRequest(record, cells);
        if (const json* completion = completionIn(record)) {
            readChoices(*completion, cells);
            if (const json& model = at(*completion, "model"); model.is_string()) {
                cells["model"] = textOf(model);
            }
        } else if (hasReplies) {
            readError(record, cells);
        }
        for (const json* place : {&record, &at(record, "request"), &at(record, "body")}) {
            if (const json& metadata = at(*place, "metadata"); metadata.is_object()) {
                addColumns(metadata, table, row);
            }
        }
    }
    removeApiColumns(table);
    return rows;
}

} // namespace cebag::exchange
