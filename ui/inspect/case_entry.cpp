#include "ui/inspect/case_entry.h"

#include "core/inference/model.h"
#include "core/stats/cebag.h"
#include "ui/figures/convert.h"

#include <QCoreApplication>
#include <QLocale>

#include <map>

namespace cebag::ui {

void Findings::record(const Result<Evidence>& outcome, const ModelInfo& by,
                      const Protocol& protocol) {
    if (!outcome.ok()) {
        failure = outcome.error();
        return;
    }
    model = by.label;
    settings = std::string(nameOf(by.options.precision)) + ", protocol " + describe(protocol);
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

std::vector<EntryPointer> entriesOf(const Dataset& dataset) {
    std::map<std::pair<std::string, std::string>, QString> collections;
    std::vector<EntryPointer> entries;
    for (const Case& source : dataset.cases) {
        QString& collection = collections[{source.split, source.language}];
        if (collection.isEmpty()) {
            const QLocale::Language language = QLocale::codeToLanguage(qString(source.language));
            QStringList parts{
                qString(dataset.name),
                source.split.empty() ? QString()
                                     : QCoreApplication::translate("CaseEntry", "%1 split")
                                           .arg(qString(source.split)),
                source.language.empty() ? QString() : QLocale::languageToString(language)};
            parts.removeAll(QString());
            collection = parts.join(", ");
        }
        entries.push_back(std::make_shared<CaseEntry>(collection, source));
    }
    return entries;
}

} // namespace cebag::ui
