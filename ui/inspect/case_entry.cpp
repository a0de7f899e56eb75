#include "ui/inspect/case_entry.h"

#include "core/inference/model.h"
#include "core/stats/cebag.h"
#include "ui/figures/convert.h"

#include <QCoreApplication>
#include <QLocale>

#include <algorithm>
#include <cmath>
#include <map>

namespace cebag::ui {

bool isMeasured(const Evidence& evidence) {
    return !evidence.tokens.empty() &&
           std::ranges::none_of(evidence.tokens, [](const AnswerToken& token) {
               return std::isnan(token.logp) || std::isnan(token.logpText);
           });
}

std::string settingsLine(std::string_view precision, const std::string& protocol) {
    return std::string(precision) + ", protocol " + protocol;
}

void Findings::record(const Result<Evidence>& outcome, const ModelInfo& by,
                      const Protocol& protocol) {
    if (!outcome.ok()) {
        failure = outcome.error();
        return;
    }
    model = by.label;
    settings = settingsLine(nameOf(by.options.precision), describe(protocol));
    failure.reset();
    if (outcome.value().stop == StopReason::Given) {
        edited = outcome.value();
        return;
    }
    own = outcome.value();
    const Result<Cebag> terms = cebagOf(*own);
    score = terms.ok() ? std::optional(terms.value().score) : std::nullopt;
}

QString ownCollection() {
    return QCoreApplication::translate("CaseEntry", "Your questions");
}

QString collectionOf(const QString& dataset, const std::string& split,
                     const std::string& language) {
    QStringList parts{dataset};
    if (!split.empty()) {
        parts << QCoreApplication::translate("CaseEntry", "%1 split").arg(qString(split));
    }
    if (!language.empty()) {
        parts << QLocale::languageToString(QLocale::codeToLanguage(qString(language)));
    }
    return parts.join(", ");
}

std::vector<EntryPointer> entriesOf(const Dataset& dataset, const std::string& name) {
    std::map<std::pair<std::string, std::string>, QString> collections;
    std::vector<EntryPointer> entries;
    for (const Case& source : dataset.cases) {
        QString& collection = collections[{source.split, source.language}];
        if (collection.isEmpty()) {
            collection = collectionOf(qString(name), source.split, source.language);
        }
        entries.push_back(std::make_shared<CaseEntry>(collection, source));
    }
    return entries;
}

} // namespace cebag::ui
