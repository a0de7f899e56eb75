#pragma once

#include "core/engine/engine.h"
#include "core/extension/registry.h"
#include "core/identity/image_index.h"
#include "core/inference/model_source.h"
#include "core/library/index.h"

#include <functional>
#include <stop_token>
#include <string>

namespace cebag {

/// What setting up a run takes from the program that asks for it.
struct Workshop {
    Registry registry;
    ImageIndex index;
    /// From a folder or a hub id. It downloads only if the user has agreed to that.
    std::function<ModelSource(const std::string&)> findModel;
    /// Told how many images have been read, and of how many. It may be called from any thread.
    std::function<void(std::size_t, std::size_t)> onImagesRead;
    /// Told of each image that cannot be read. The error names a file, so it is for the screen.
    std::function<void(const Error&)> onUnreadable;
    std::stop_token stop;
    /// These three are for a library: where its sentence model runs, how far it has got, and each
    /// file that is left out.
    engine::Options options;
    std::function<void(const IndexProgress&)> onIndexed;
    std::function<void(const Error&)> onSkipped;
};

} // namespace cebag
