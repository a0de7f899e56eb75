#pragma once

#include "core/domain/evidence.h"
#include "ui/figures/figure.h"
#include "ui/figures/grounds.h"
#include "ui/figures/profile_chart.h"
#include "ui/figures/token_cells.h"

#include <QImage>

namespace cebag::ui {

/// One answered case, as it goes into an export. No field may hold a file's name or path.
struct CaseSheet {
    QImage image; ///< Null if the user left it out.
    QString imageCaption;
    QString question;
    QString reference;          ///< Empty for none.
    QString answerWithoutImage; ///< Empty if it was not asked for.
    QString model;              ///< With its caveat.
    QString settings;
    Evidence evidence;
    Grounds grounds;
    QString risk;    ///< Empty without a risk model.
    Profile profile; ///< Empty unless the case is one of a sweep along a series.
    QList<MarkRow> marks;
};

/// The Inspect page on a white sheet. Call it on the UI thread, which charts need.
Figure caseFigure(const CaseSheet& sheet);

} // namespace cebag::ui
