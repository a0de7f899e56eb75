#pragma once

#include "core/domain/case.h"

#include <QCoreApplication>
#include <QString>

namespace cebag::ui {

/// What the second pass over an answer leaves out: the image, or a text case's evidence.
class Grounds {
    Q_DECLARE_TR_FUNCTIONS(Grounds)

public:
    Grounds() = default;
    explicit Grounds(const Case& source)
        : isText_(source.images.empty() && !source.passage.empty()) {}

    /// Whichever of two wordings fits.
    QString say(const QString& ofImage, const QString& ofEvidence) const {
        return isText_ ? ofEvidence : ofImage;
    }

    QString with() const { return say(tr("With image"), tr("With evidence")); }
    QString without() const { return say(tr("Without image"), tr("Without evidence")); }
    QString gain() const { return say(tr("Image gain"), tr("Evidence gain")); }
    QString withNone() const { return say(tr("With no image"), tr("With no evidence")); }

private:
    bool isText_ = false;
};

} // namespace cebag::ui
