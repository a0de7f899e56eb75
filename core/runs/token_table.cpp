#include "core/runs/token_table.h"

#include "core/runs/csv.h"

namespace cebag {

std::string tokenTable(const Evidence& evidence, const std::string& model,
                       const std::string& question) {
    CsvWriter csv;
    for (const char* column : {"position", "id", "text", "logp", "logp_text", "gain", "entropy",
                               "scored", "stop_reason", "model", "question"}) {
        csv.text(column);
    }
    csv.endRow();
    int position = 0;
    for (const AnswerToken& token : evidence.tokens) {
        csv.number(++position).number(token.id).text(token.text);
        csv.number(token.logp).number(token.logpText);
        csv.number(static_cast<double>(token.logp) - token.logpText);
        csv.number(token.entropy).number(token.scored ? 1 : 0);
        csv.text(nameOf(evidence.stop)).text(model).text(question).endRow();
    }
    return csv.bytes();
}

} // namespace cebag
