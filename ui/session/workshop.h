#pragma once

#include "core/experiment/workshop.h"
#include "core/hub/hub.h"

#include <QString>

namespace cebag::ui {

/// Those of these models that are on the hub and not on this machine.
std::vector<std::string> toBeFetched(std::vector<std::string> models, const hub::Settings& hub);

struct Supplies {
    Registry registry;
    hub::Settings hub;
    ImageIndex index;
    std::vector<std::string> downloads; ///< The models that the user has agreed to fetch.
    engine::Options options;
};

/// Tells `show`, from any thread, what it is doing and how far it has got, from 0 to 1.
Workshop workshopOf(const Supplies& supplies,
                    const std::function<void(const QString&, double)>& show,
                    const std::stop_token& stop);

} // namespace cebag::ui
