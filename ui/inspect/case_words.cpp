#include "ui/inspect/case_words.h"

#include "core/identity/ids.h"
#include "ui/viewer/display.h"

#include <algorithm>

namespace cebag::ui {

namespace {

struct CaseWords {
    Q_DECLARE_TR_FUNCTIONS(CaseWords)
};

/// Empty unless one of them was chosen.
QString windowsOf(const Sources& images) {
    QStringList windows;
    for (const Source& image : images) {
        windows << (image->window ? describe(*image->window) : CaseWords::tr("its own"));
    }
    windows.removeDuplicates();
    const bool chosen =
        std::ranges::any_of(images, [](const Source& image) { return image->window.has_value(); });
    return chosen ? windows.join("; ") : QString();
}

std::optional<Studies::Place> placeOf(const Case& source, const Studies& studies) {
    return source.images.size() == 1 ? studies.placeOf(source.images.front()) : std::nullopt;
}

} // namespace

QString scopeOf(const Case& source, const Studies& studies,
                const std::optional<WindowSetting>& onShow) {
    if (source.images.empty()) {
        return CaseWords::tr("The model read the evidence on the left, and saw no image.");
    }
    QStringList sentences;
    if (source.id.empty()) {
        sentences << studies.coverageOf(source.images);
    }
    if (studies.spansPatients(source.images)) {
        sentences << CaseWords::tr("They are of different patients.");
    }
    if (const QString windows = windowsOf(source.images); !windows.isEmpty()) {
        sentences << CaseWords::tr("Its window: %1.").arg(windows);
    } else if (onShow) {
        sentences << CaseWords::tr("It did not get your window.");
    }
    return sentences.join(' ');
}

QString distinctionOf(const Case& source, const Studies& studies) {
    QStringList parts;
    if (const std::optional<Studies::Place> place = placeOf(source, studies)) {
        if (place->series->number) {
            parts << CaseWords::tr("Series %1").arg(*place->series->number);
        }
        if (place->series->slices.size() > 1) {
            parts << CaseWords::tr("slice %1").arg(place->slice + 1);
        }
    } else if (source.images.size() > 1) {
        parts << CaseWords::tr("%1 images").arg(source.images.size());
    }
    parts << windowsOf(source.images);
    parts.removeAll(QString());
    return parts.join(", ");
}

std::vector<AskedQuestion> ownQuestionsIn(const std::vector<EntryPointer>& entries,
                                          const Studies& studies) {
    std::vector<AskedQuestion> questions;
    for (const EntryPointer& entry : entries) {
        const Case& source = entry->source;
        if (source.question.empty() || (source.images.empty() && source.passage.empty()) ||
            !(isTyped(source) || isCaseId(source.ownId))) {
            continue;
        }
        AskedQuestion& asked = questions.emplace_back(source, entry->imageIds);
        if (const std::optional<Studies::Place> place = placeOf(source, studies)) {
            asked.placeInSeries = place->slice + 1;
        }
        if (const Findings& findings = entry->findings; findings.own) {
            asked.answer = {findings.own->answer, findings.score, findings.model,
                            findings.settings};
        }
    }
    return questions;
}

} // namespace cebag::ui
