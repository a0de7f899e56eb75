#pragma once

#include "core/experiment/experiment.h"

#include <QString>

#include <memory>

namespace cebag::ui {

/// A dataset that the window has read.
struct OpenDataset {
    QString title; ///< That of a user's table is its file's name.
    DatasetChoice choice;
    std::shared_ptr<const Dataset> cases; ///< Of every split.
};

} // namespace cebag::ui
